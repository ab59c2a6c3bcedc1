"""The little that retrieval knows of English and Chinese."""

import re

_STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by
    can could d did didn do does doesn doing don done during each for from had has have having he
    her here hers herself him himself his how i if in into is isn it its itself just kind kinds ll
    m me more most my myself of on once only or other our ours re s she should so some such t than
    that the their theirs them themselves then there these they this those through to too us ve
    very was we were what when where which while who whom whose why will with would you your yours
    yourself
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
STOP_CHARACTERS = frozenset(
    "的了吗呢吧啊呀嘛哦是我你您他她它们在和与也就都还又这那哪什么怎个些有不很把被给着过请"
)

# The stemmer only strips endings. Each group is a base form, then its irregular forms.
_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn,
    drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
    fight fought, find found, fly flew flown, forget forgot forgotten, get got gotten,
    give gave given, go went gone goes, grow grew grown, hear heard, hold held, keep kept,
    know knew known, lead led, leave left, lend lent, lose lost, make made, meet met, pay paid,
    ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, shoot shot,
    sing sang sung, sit sat, sleep slept, speak spoke spoken, spend spent, steal stole stolen,
    swim swam, take took taken, teach taught, tell told, think thought, throw threw thrown,
    wear wore worn, win won, write wrote written
"""
BASE_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms
}

ASKS_WHEN = re.compile(
    r"\b(when|how long|(what|which) (day|date|week|month|year))\b"
    r"|什么时候|何时|哪一?[天年]|几[月号]|多久",
    re.IGNORECASE,
)
TELLS_WHEN = re.compile(
    r"\b(yesterday|today|tomorrow|tonight|ago|last|next|recently|since|week(end)?s?|months?|years?"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|morning|night)\b"
    r"|[昨今明前后][天晚年]|[上下这本]个?[周月]|周[末一二三四五六日]"
    r"|星期|去年|最近|[月年][底初前]|\d+ ?[月号]",
    re.IGNORECASE,
)
