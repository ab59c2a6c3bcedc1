"""Required and forbidden paths, for the entries of an archive and the files of a commit."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from verifiers.reading import KeyCheck
from verifiers.report import Finding, excerpt, finding


def matching(paths: Sequence[str], glob: str) -> list[str]:
    """`*` crosses folders. A folder stands for all that it holds, and `**/` for any or none."""
    glob = glob.replace("\\", "/").removeprefix("./").strip("/")
    forms = {glob, glob.replace("**/", "")}
    forms |= {f"{form}/*" for form in forms}
    return [path for path in paths if path == glob or any(fnmatchcase(path, f) for f in forms)]


def path_checks(paths: Sequence[str]) -> dict[str, KeyCheck]:
    def required(globs: list[str]) -> Iterator[Finding]:
        for glob in globs:
            if not matching(paths, glob):
                yield finding("No path matches “%(glob)s”.", code="path-missing", glob=glob)

    def forbidden(globs: list[str]) -> Iterator[Finding]:
        for glob in globs:
            # As in .gitignore, a bare name such as `.env` is forbidden in every folder.
            anywhere = glob if "/" in glob.rstrip("/") else f"**/{glob}"
            if found := matching(paths, anywhere):
                yield finding(
                    "“%(glob)s” is forbidden, and matches: %(paths)s",
                    code="path-forbidden",
                    glob=glob,
                    paths=excerpt(", ".join(found[:20]), 400),
                )

    return {"required_paths": required, "forbidden_paths": forbidden}
