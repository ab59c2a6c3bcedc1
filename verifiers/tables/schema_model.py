"""The Frictionless Table Schema, checked before use: a misspelt rule must not pass in silence."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
# Version 2 of the standard also allows {"value": …, "label": …}.
Values = Annotated[
    list[Any],
    BeforeValidator(
        lambda v: (
            [x.get("value") if isinstance(x, dict) else x for x in v] if type(v) is list else v
        )
    ),
]
Bound = int | float | str
_ORDERED: dict[str, Any] = {
    **dict.fromkeys(("integer", "number", "year"), float),
    "date": date.fromisoformat,
    "time": time.fromisoformat,
    "datetime": datetime.fromisoformat,
    "yearmonth": lambda text: date.fromisoformat(f"{text}-01"),
}


class Constraints(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    required: bool = False
    unique: bool = False
    minimum: Bound | None = None
    maximum: Bound | None = None
    exclusiveMinimum: Bound | None = None
    exclusiveMaximum: Bound | None = None
    minLength: int | None = Field(None, ge=0)
    maxLength: int | None = Field(None, ge=0)
    pattern: str | None = Field(None, max_length=2000)
    enum: list[Any] | None = Field(None, min_length=1)


class Described(BaseModel):
    """The standard allows any extra property, so only what looks like a slip is refused."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    @model_validator(mode="after")
    def _no_slips(self) -> Self:
        for key in self.model_extra or {}:
            if key in Constraints.model_fields:
                raise ValueError(f"{key!r} belongs inside a field's 'constraints'")
            if close := get_close_matches(key, type(self).model_fields, 1, 0.75):
                raise ValueError(f"unknown key {key!r}; did you mean {close[0]!r}?")
        return self


class Column(Described):
    name: str = Field(min_length=1)
    type: Literal[
        "string", "integer", "number", "boolean", "date", "time", "datetime", "year", "yearmonth",
        "duration", "object", "array", "list", "geopoint", "geojson", "any",
    ] = "string"  # fmt: skip
    format: str = "default"
    constraints: Constraints = Field(default_factory=Constraints)
    missingValues: Values | None = None
    categories: Values | None = None
    categoriesOrdered: bool = False
    trueValues: list[str] = ["true", "True", "TRUE", "1"]
    falseValues: list[str] = ["false", "False", "FALSE", "0"]
    decimalChar: str | None = Field(None, min_length=1, max_length=1)
    groupChar: str | None = Field(None, max_length=1)
    bareNumber: bool = True

    @model_validator(mode="after")
    def _rules_fit(self) -> Self:
        rules = self.constraints
        try:
            re.compile(rules.pattern or "")
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"the pattern is not a regular expression: {error}") from None
        low = [self._bound(b) for b in (rules.minimum, rules.exclusiveMinimum) if b is not None]
        high = [self._bound(b) for b in (rules.maximum, rules.exclusiveMaximum) if b is not None]
        if low and high and max(low) > min(high):
            raise ValueError("the minimum is more than the maximum")
        if rules.maxLength is not None and (rules.minLength or 0) > rules.maxLength:
            raise ValueError("minLength is more than maxLength")
        if self.decimalChar and self.decimalChar == self.groupChar:
            raise ValueError("decimalChar and groupChar are the same")
        return self

    def _bound(self, bound: Bound) -> Any:
        if self.type not in _ORDERED:
            raise ValueError(f"a field of type {self.type} has no minimum or maximum")
        try:
            if "%" in self.format:
                with suppress(ValueError):
                    bound = self._in_iso(datetime.strptime(str(bound), self.format))  # noqa: DTZ007
            value = _ORDERED[self.type](str(bound))
        except ValueError:
            raise ValueError(f"the bound {bound!r} is not a valid {self.type}") from None
        return value.replace(tzinfo=None) if isinstance(value, datetime | time) else value

    def _in_iso(self, moment: datetime) -> str:
        return str({"date": moment.date(), "time": moment.time()}.get(self.type, moment))


class Reference(BaseModel):
    model_config = ConfigDict(defer_build=True)

    resource: str = ""
    fields: Names


class ForeignKey(BaseModel):
    model_config = ConfigDict(defer_build=True)

    fields: Names
    reference: Reference


class TableSchema(Described):
    fields: list[Column] = Field(min_length=1)
    fieldsMatch: Literal["exact", "equal", "subset", "superset", "partial"] = "equal"
    missingValues: Values = [""]
    primaryKey: Names = []
    uniqueKeys: list[Names] = []
    foreignKeys: list[ForeignKey] = []

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [column.name for column in self.fields]
        if len(set(names)) < len(names):
            raise ValueError("two fields have the same name")
        keys = [self.primaryKey, *self.uniqueKeys, *(key.fields for key in self.foreignKeys)]
        for key in self.foreignKeys:
            keys += [] if key.reference.resource else [key.reference.fields]
            if len(key.fields) != len(key.reference.fields):
                raise ValueError("a foreign key and its reference differ in length")
        if unknown := [name for key in keys for name in key if name not in names]:
            raise ValueError(f"the key {unknown[0]!r} is not one of the fields")
        return self
