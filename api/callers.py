"""Who is asking, and what they may do."""

from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from core.models import Scope, Token
from core.phrases import phrase
from core.problems import Forbidden, Refused


@dataclass(frozen=True)
class Caller:
    token: Token
    actor: str
    # The folder under which it may name this machine's files. With None, it may name none.
    files: Path | None = None

    @classmethod
    def of(cls, token: Token) -> "Caller":
        return cls(token, token.actor, Path("/") if token.allows(Scope.OWNER) else None)

    @property
    def is_owner(self) -> bool:
        return self.token.allows(Scope.OWNER)

    def require(self, scope: str) -> None:
        if not self.token.allows(scope):
            reason = phrase(
                "This needs the %(scope)s scope, and you have: %(has)s. Ask the owner to do it, "
                "or for a token with that scope.",
                scope=str(scope),
                has=list(self.token.scopes),
            )
            raise Forbidden("scope_needed", reason, scope=str(scope))

    def local_path(self, name: str) -> Path:
        if self.files is None:
            reason = phrase(
                "%(name)s is not a web address, and you may not name files on the server. Send "
                "the file's content, or start `boss mcp` with --files FOLDER.",
                name=name[:200],
            )
            raise Forbidden("no_server_files", reason)
        try:
            path = (self.files / name).resolve(strict=True)
        except (OSError, RuntimeError):
            path = None
        # One answer for all three, which tells nothing of what lies outside the folder.
        if not path or not path.is_relative_to(self.files) or _is_own(path):
            reason = phrase(
                "%(name)s is not a file that you may use. Give the full path of one that exists, "
                "inside the allowed folder and outside the data folder.",
                name=name[:200],
            )
            raise Refused("bad_path", reason)
        return path


def _is_own(path: Path) -> bool:
    return path.is_relative_to(settings.BOSS_HOME.resolve())
