"""The `expect` vocabulary. The planner is taught it from these descriptions."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
    model_validator,
)

from verifiers.jsonschemas import compile_schema
from verifiers.web.expectation import SiteExpectation


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("blank text is found everywhere; remove it")
    return text


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _with_defaults(table_schema: dict[str, Any]) -> dict[str, Any]:
    from verifiers.tables.schema_model import TableSchema  # Slow to define, and seldom needed.

    return TableSchema.model_validate(table_schema).model_dump()


def _not_a_switch(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a number, not true or false")
    if isinstance(value, str) and not value.strip().isdecimal():
        raise ValueError("write a whole number, without separators")
    return value


Count = Annotated[int, Field(ge=0), BeforeValidator(_not_a_switch)]
Texts = Annotated[list[Annotated[str, AfterValidator(_not_blank)]], BeforeValidator(_as_list)]
Patterns = Annotated[
    list[Annotated[str, Field(max_length=2000), AfterValidator(_compiles)]],
    BeforeValidator(_as_list),
]


def _key(description: str, **constraints: Any) -> Any:
    return Field(default=None, description=description, **constraints)


class Expectation(BaseModel):
    """What code must find in a deliverable. Give only the keys that the criterion needs."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    min_words: Count | None = _key("Text: fewest words. A Chinese character counts as one.")
    max_words: Count | None = _key("Text: most words.")
    min_characters: Count | None = _key("Text: fewest characters, spaces included.")
    max_characters: Count | None = _key("Text: most characters.")
    contains: Texts | None = _key("Text: exact phrases that must all occur, in any case.")
    not_contains: Texts | None = _key("Text: phrases that must not occur.")
    matches: Patterns | None = _key("Text: regular expressions that must all match somewhere.")
    not_matches: Patterns | None = _key("Text: regular expressions that must not match.")
    headings: Texts | None = _key("Markdown, docx: headings that must be present.")
    min_items: Count | None = _key("Fewest top-level list items, or elements of a JSON array.")
    max_items: Count | None = _key("Most top-level list items, or elements of a JSON array.")
    no_placeholders: bool | None = _key("Text: no TODO, lorem ipsum or [insert …] is left.")
    no_repeats: bool | None = _key("Text: no long sentence occurs twice.")
    min_citations: Count | None = _key("Report with sources: fewest quoted citations.")
    max_source_age_days: Count | None = _key("Report with sources: oldest snapshot, in days.")

    json_schema: dict[str, Any] | bool | None = _key("JSON: a JSON Schema with no remote $ref.")

    table_schema: dict[str, Any] | None = _key(
        'Table: a Frictionless Table Schema, {"fields": [{"name", "type", "constraints"}]}. '
        'Add "fieldsMatch": "subset" to allow other columns.'
    )
    min_rows: Count | None = _key("Table: fewest rows, not counting the header.")
    max_rows: Count | None = _key("Table: most rows.")
    min_columns: Count | None = _key("Table: fewest columns.")
    max_columns: Count | None = _key("Table: most columns.")
    columns: Texts | None = _key("Table: column names that must be present.")
    no_empty_cells: bool | None = _key("Table: every cell has a value.")
    no_duplicate_rows: bool | None = _key("Table: no two rows are the same.")

    min_pages: Count | None = _key("PDF: fewest pages.")
    max_pages: Count | None = _key("PDF: most pages.")
    no_active_content: bool | None = _key("PDF, docx, xlsx: no macro, script or embedded program.")
    min_width: Count | None = _key("Image: least width in pixels.")
    max_width: Count | None = _key("Image: greatest width.")
    min_height: Count | None = _key("Image: least height.")
    max_height: Count | None = _key("Image: greatest height.")

    required_paths: Texts | None = _key("ZIP, code change: globs that must each match a path.")
    forbidden_paths: Texts | None = _key("ZIP, code change: globs that no path may match.")
    package: str | None = _key("APK: the package name.")
    version_name: str | None = _key("APK: the version name.")
    min_version_code: Count | None = _key("APK: the lowest version code.")
    signature_schemes: (
        Annotated[list[Literal["v1", "v2", "v3"]], BeforeValidator(_as_list)] | None
    ) = _key("APK: signature schemes that must be present. They are not verified.")
    min_tests: Count | None = _key("JUnit log: fewest tests that ran.")
    max_skipped: Count | None = _key("JUnit log: most skipped tests.")

    site: SiteExpectation | None = _key("Site or API: what the live address must show and do.")

    mime: str | None = _key("Any file: its real MIME type.")
    sha256: str | None = _key("Any file: its SHA-256.", pattern="^[0-9a-fA-F]{64}$")
    min_bytes: Count | None = _key("Any file: least size.")
    max_bytes: Count | None = _key("Any file: greatest size.")

    encoding: str | None = _key("Read text in this encoding instead of detecting it.")
    delimiter: str | None = _key("Read CSV with this separator.", pattern=r"^[\t -!#-~]$")
    sheet: str | None = _key("Read this sheet of a workbook.")
    header_row: Count | None = _key("Read a table's header from this row; 0 if it has none.")
    footer_rows: Count | None = _key("Leave out this many rows of totals or notes at the end.")

    def asked(self) -> dict[str, Any]:
        """The keys that ask for something, as JSON values. Empty when nothing is asked."""
        given = self.model_dump(mode="json", exclude_none=True, exclude_unset=True, by_alias=True)
        if self.table_schema is not None:
            given["table_schema"] = _with_defaults(self.table_schema)
        return {
            key: value
            for key, value in given.items()
            if key == "json_schema" or (value is not False and value != [])
        }

    @field_validator("json_schema")
    @classmethod
    def _usable_json_schema(cls, schema: dict[str, Any] | bool | None) -> object:
        if schema is not None:
            compile_schema(schema)
        return schema

    @field_validator("table_schema")
    @classmethod
    def _usable_table_schema(cls, schema: dict[str, Any] | None) -> object:
        # Kept as plain data: the standard is known to models, and would double their prompt.
        if schema is not None:
            _with_defaults(schema)
        return schema

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            "a".encode(name)
        except (LookupError, UnicodeError):
            raise ValueError(f"unknown encoding {name!r}; try utf-8, gb18030 or cp1252") from None
        return codecs.lookup(name).name

    @field_validator("sha256", "mime")
    @classmethod
    def _lower_case(cls, text: str | None) -> str | None:
        return text and text.lower()

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        for key in self.model_fields_set:
            least, most = getattr(self, key), getattr(self, f"max_{key[4:]}", None)
            if key.startswith("min_") and None not in (least, most) and least > most:
                raise ValueError(f"{key} ({least}) is more than max_{key[4:]} ({most})")
        for needed in self.contains or []:
            for banned in self.not_contains or []:
                if banned.casefold() in needed.casefold():
                    raise ValueError(f"contains {needed!r} contradicts not_contains {banned!r}")
        for needs, bans in (("matches", "not_matches"), ("required_paths", "forbidden_paths")):
            if both := set(getattr(self, needs) or []) & set(getattr(self, bans) or []):
                raise ValueError(f"{min(both)!r} is in both {needs} and {bans}")
        return self
