"""The day, month or year that a query names."""

import calendar
import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_NAMES = (
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "一 二 三 四 五 六 七 八 九 十 十一 十二",
)
_MONTHS = {name: number for names in _NAMES for number, name in enumerate(names.split(), 1)}
_MONTH = (
    # "May" is also a verb, so it counts only beside a number or after a preposition.
    r"(?P<month>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?|(?<=in |of |\d\d )may|may(?=,? \d))\b"
)
_HAN_MONTH = "十[一二]?|[一二三四五六七八九]"
_DAY = r"(?P<day>\d\d?)(st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(19|20)\d\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?<!\d){_YEAR}[-/](?P<month>\d\d?)([-/](?P<day>\d\d?))?(?!\d)",
        rf"({_YEAR} ?年 ?)?(?P<month>\d\d?|{_HAN_MONTH}) ?月( ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (of )?(?P<month>may\b|{_MONTH.replace('?P<month>', '')})(,? ?{_YEAR})?",
        rf"\b{_MONTH}\.?( {_DAY})?(,? ?{_YEAR})?",
        rf"(\b(in|during|of) |(?=\d{{4}} ?年)){_YEAR}(?!\d)",
    )
]
# People tell of a thing in the days after it happened.
_TOLD_WITHIN_DAYS = 7


@dataclass(frozen=True)
class Period:
    year: int | None
    month: int | None
    day: int | None

    def closeness(self, days: NDArray[np.int32]) -> NDArray[np.float32]:
        """For days since 1970: 1 inside the period, a half just around it, else 0."""
        span = np.array([days.min(), days.max()], "datetime64[D]").astype("datetime64[Y]")
        first_year, last_year = span.astype(int) + 1970
        years = [self.year] if self.year else range(max(first_year, last_year - 30), last_year + 1)
        closeness = np.zeros(len(days), np.float32)
        for year in years:
            first, last = self._bounds(year)
            closeness[(days >= first - 1) & (days <= last + _TOLD_WITHIN_DAYS)] = 0.5
            closeness[(days >= first) & (days <= last + 1)] = 1
        return closeness

    def _bounds(self, year: int) -> tuple[int, int]:
        last_month = self.month or 12
        last_day = self.day or calendar.monthrange(year, last_month)[1]
        first = calendar.timegm((year, self.month or 1, self.day or 1, 0, 0, 0))
        return first // 86400, calendar.timegm((year, last_month, last_day, 0, 0, 0)) // 86400


def period_in(query: str) -> Period | None:
    for form in _FORMS:
        if match := form.search(query):
            year, month, day = (
                _number(match.groupdict().get(part)) for part in Period.__match_args__
            )
            if (month or 1) <= 12 and (day or 1) <= 31:
                return Period(year, month, day)
    return None


def _number(written: str | None) -> int | None:
    if not written:
        return None
    return int(written) if written.isdigit() else _MONTHS[written[:3].lower()]
