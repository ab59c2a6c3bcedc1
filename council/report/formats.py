"""The report as Markdown, HTML and JSON, in the question's language."""

import json
from dataclasses import dataclass
from functools import cache

from django.conf import settings
from django.utils import translation
from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from core.phrases import phrase
from core.problems import Conflict
from core.prompts import LOCALES
from council.models import Council
from council.report import markup
from council.report.contents import Json, contents


@dataclass(frozen=True)
class Report:
    data: Json

    @classmethod
    def of(cls, council: Council) -> "Report":
        if council.status == Council.Status.SITTING:
            raise Conflict(
                "no_report", phrase("The council has not ended, so it has no report yet.")
            )
        with translation.override(LOCALES[council.language]):
            return cls(contents(council))

    def markdown(self) -> str:
        template = _templates().get_template(f"report.{self.data['language']}.md.j2")
        return template.render(self.data).strip() + "\n"

    def html(self) -> str:
        body = markup.MARKDOWN.render(self.markdown())
        page = _templates().get_template("report.html")
        return page.render(self.data, body=body, locale=LOCALES[self.data["language"]])

    def json(self) -> str:
        return json.dumps(self.data, ensure_ascii=False, indent=2) + "\n"

    def files(self) -> dict[str, str]:
        return {
            "report.md": self.markdown(),
            "report.html": self.html(),
            "report.json": self.json(),
        }


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(settings.BOSS_ASSETS / "templates" / "council"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "inline": markup.inline,
        "verbatim": markup.verbatim,
        "link": markup.link,
    }
    return environment
