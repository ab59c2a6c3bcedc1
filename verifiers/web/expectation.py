"""What a site or an API is expected to do: the `site` key of an expectation."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

MAX_STEPS = 50

Phrase = Annotated[str, Field(pattern=r"\S")]
HttpStatus = Annotated[int, Field(ge=100, le=599)]
JsonPointer = Annotated[str, Field(pattern=r"^(/.*)?$")]


class Step(BaseModel):
    """One thing done on the page. No step names a URL: those come only from the owner."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    action: Literal["click", "fill", "select", "press", "wait_for"]
    selector: Phrase = Field(description="A CSS selector, or text=Words for visible text")
    value: str | None = Field(
        None, description="The text to fill, option to select or key to press"
    )

    @model_validator(mode="after")
    def _value_fits_the_action(self) -> Self:
        if (self.action in ("fill", "select", "press")) != (self.value is not None):
            need = "needs a" if self.value is None else "takes no"
            raise ValueError(f"a {self.action} step {need} value")
        return self


class SiteExpectation(BaseModel):
    """Steps run first. The title, text, selectors and address are judged on the page they leave."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    status: HttpStatus | None = Field(None, description="After redirects. Any 2xx when omitted")
    https: bool = Field(False, description="Must be served over HTTPS with a valid certificate")
    min_certificate_days: int | None = Field(None, ge=0, description="Days before it expires")
    headers: dict[Phrase, str] = Field({}, description="Header name to text that it contains")
    json_values: dict[JsonPointer, JsonValue] = Field(
        {}, description='For an API: JSON Pointer to its exact value, such as {"/status": "ok"}'
    )
    steps: list[Step] = Field([], max_length=MAX_STEPS)
    url_contains: Phrase | None = Field(None, description="Part of the address it ends at")
    title: Phrase | None = Field(None, description="Text in the page's title")
    text: list[Phrase] = Field([], description="Phrases visible on the page")
    selectors: list[Phrase] = Field([], description="Each must match a visible element")
    absent_selectors: list[Phrase] = Field([], description="None may match a visible element")
