"""The terms that say what a text is about, without the words that suit any subject."""

import re
from functools import lru_cache

from memory.retrieval.terms import terms_of

_OF_DEBATE = """
    accept agree answer argument assume audit case claim concern conclusion convince disagree
    estimate evidence example figure flaw object objection oppose point position propose proposal
    prove question raise reason recommend refute resolve round seat suggest support view vote
    withdraw wording builder engineer auditor assessor opponent r1 r2 r3 r4 r5 r6
    建构者 工程师 审计员 评估员 反方 席位
    同意 支持 反对 异议 结论 观点 立场 认为 问题 理由 证据 回应 撤回 解决 措辞 方案 建议 本轮
    上一轮 维持 接受 成立 假设 估计 证明
"""
_OF_ANYTHING = """
    actually against almost already alone always another anything around away back bad become
    best better big cannot change come current day different easy either else enough even ever
    every expect fail failure fall far fast few find fine first fix full get give go good great
    half hard help high hold hour however important instead keep know large last later least less
    let like likely little long look low main make many matter may mean might minute month much
    must near need neither never new next no nobody none nor not nothing now number off often old
    one out over own part people per perhaps put quick rather real really remain right risk run
    said same say second see set several show simple simply since slow small something soon stand
    start stay still sure take thing think third though time today try turn under unchanged unless
    until up use usual want way week well whatever whether whole within without work worth wrong
    year yes yet two three four five six ten hundred thousand
    仍然 应该 应当 可以 需要 必须 因为 所以 但是 如果 没有 已经 一个 当前 目前 改变 保持 我们
    他们 还是 不是 就是 而且 只是 以及 或者 是否 比较 非常 可能 现在 时候 时间 办法 风险 最好
    至少 一定 任何 同时 重要 情况 不要 容易 这个 这些 一次 一年 每年 每月 每天 大约 超过
"""
_COMMON = f"{_OF_DEBATE} {_OF_ANYTHING}"
_COMMON_TERMS = frozenset(terms_of(_COMMON))
# Cut out whole, or a Chinese word would live on in the pairs that straddle its edges.
_COMMON_CHINESE = re.compile("|".join(word for word in _COMMON.split() if not word.isascii()))


@lru_cache(maxsize=128)
def subject_terms(text: str) -> frozenset[str]:
    terms = terms_of(_COMMON_CHINESE.sub(" ", text))
    return frozenset(term for term in terms if len(term) > 1) - _COMMON_TERMS
