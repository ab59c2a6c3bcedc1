"""Finding credentials, internal addresses and host paths in text, and leaving the rest alone.

Every pattern is linear in the text, and runs only when one of its cheap cues is present.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

Kind = Literal["SECRET", "ADDRESS", "PATH"]


@dataclass(frozen=True)
class _Rule:
    kind: Kind
    # Lower-case text that every match contains one of.
    cues: tuple[str, ...]
    # Group 1 is the part to hide.
    pattern: re.Pattern[str]
    accepts: Callable[[str], object] = bool


def _rule(kind: Kind, cues: str, pattern: str, accepts: Callable[[str], object] = bool) -> _Rule:
    # ASCII, so that a word ends where Chinese begins.
    return _Rule(kind, tuple(cues.split()), re.compile(pattern, re.ASCII), accepts)


# A variable, a template's slot, or what a manual prints where the value goes.
_STAND_IN = re.compile(
    r"[<{\[]|[$%][{(]|\$([A-Z_\d]+|[a-z_]+)$|%\w+%?$|\W*$|(?i:x{3,}|your[-_ ]|"
    r"(none|null|true|false|pass|password|secret|token|string|required|optional|example)$)"
)
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(\.[A-Za-z_]\w*)+$|[A-Za-z_/-]+[.:!?]?$")


def _is_value(text: str) -> bool:
    return not _STAND_IN.match(text)


def _is_literal(text: str) -> bool:
    """Unquoted, `password = read_password()` is code and `token: 4096` a count."""
    return _is_value(text) and not _CODE.match(text)


def _is_random(text: str) -> bool:
    return _is_value(text) and bool(re.search(r"\d|[a-z][A-Z]\w*[a-z][A-Z]", text))


# What people say about a password, where its value could stand.
_SAID_OF_ONE = re.compile(
    r"(?i:[a-z-]{2,}(?:ed|[ai]ble|ly|ful|less|ive|ous|ial|ary|ent|ant|ical)|best|better"
    r"|wrong|right|(?:in)?correct|(?:in)?valid|weak(?:er)?|strong(?:er)?|long(?:er)?|short(?:er)?"
    r"|empty|blank|missing|working|pending|failing|expiring|(?:un)?safe|(?:in)?secure|fine|good"
    r"|okay|same|known|unknown|hidden|shown|forgotten|stolen|given|written|lost|gone|kept|unset"
    r"|reset|unique|random|simple|complex|easy|hard|private|public|default|mandatory|optional"
    r"|here|there|below|above|this|that|what|where|mine|yours|ours|enough|ready|also|still|just"
    r"|never|always|something|anything|nothing|everything|manager|hash|sha-?\d+|argon2\w*"
    r"|pbkdf2\S*|bcrypt|base64\w*|(?:plain|clear)-?text|1password|\d+-[a-z]+)$"
)


def _is_told(text: str) -> bool:
    """In a sentence: "my password is swordfish", but not "my password is weak"."""
    described = _SAID_OF_ONE.match(text) or re.search(r"[(\[]|://", text)
    return _is_value(text) and not described


_PASSWORD = r"(?i:password|passwd|passphrase|\bpwd(?=[:：])|[_-]pwd|[_-]pass|密码|口令)"
_NAMES = (
    rf"(?:{_PASSWORD}|(?i:secret|token|credentials?|密钥|令牌"
    r"|(?:api|access|secret|private|auth|account|license)[_ -]?key))"
)
# These names are too common to be cues, so their rules share this one quick search instead.
_NAME_CUES = ""
_MAY_ASSIGN = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|key|密码|口令|密钥|令牌)"
    r"""(?:[\\"'* ]{0,11}(?:[:=：是为]|is\b)|(?:(?<=-password)|(?<=-token)|(?<=-key)) )"""
)
_EQUALS = r"""\\?["'*]{0,2} {0,8}(?:=>|:=|[:=：])\*{0,2}[ \t]{0,8}"""
_IS = r"(?: is:? | ?[是为][:：]? ?)"
_ASSIGNED = f"{_NAMES}(?:{_EQUALS}|{_IS})"
_BARE = r"[!#-&(*+\--:<-\[\]-_a-~]"  # Printable, except quotes, backslash, comma, ; and ).
# A sentence that tells a password: whose it is, the telling verb, and the value.
_WHOSE = r"(?i:(?:\b(?:my|our|the|his|her|their)|'s) (?:[\w'-]{1,30} ){0,3}|^(?!a )[\w-]{0,30} ?)"
_SPOKEN = r"(?i:\b(?:password|passphrase|passcode))"
_FOR_WHAT = r"(?: (?:for|of|on|to|at)(?: \S{1,40}){1,4}?)?"
_TELLS = r"(?: (?:is|was)(?: now| still)?:?|:|'s) "
_WORD = rf"({_BARE}{{4,100}}?)"
_CLAUSE_ENDS = r"(?=[.!?]?(?:[,;)\r\n]|[^\x00-\x7f]|\Z)|[.!?] | (?:and|but|so|if|please|-) )"
_WITH_DIGIT = rf"(?={_BARE}{{0,99}}\d)({_BARE}{{4,100}})(?<![.:?])"
_CHINESE_TELLS = r"(?:[就还也都]?是|为|[改换设](?:置)?[成为]了?)"
_URL_PASSWORD = r"(?![<{]|\$\{|(?i:pass|password)@)[^\s/]{1,200}"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1?\d?\d)"
_PRIVATE_NET = (
    rf"(?:10\.{_OCTET}|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01])"
    r"|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))"
)
_ROOTS = r"home|Users|root|mnt|media|srv|opt|data|share|Volumes|volume\d+|var/(?:lib|www|services)"
# Chinese prose puts no space after a path, so a Chinese name counts only where it clearly ends.
_NAME = r"(?:[\w.@+~\u4e00-\u9fff-]{1,80}(?=[/\\])|[\w@+~\u4e00-\u9fff-]{1,80}\.\w+|[\w.@+~-]*\w)"

_RULES = [
    _rule(
        "SECRET",
        "private",
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S])*+-----END [A-Z ]{0,40}-----|(?:\s++[\w+/=]{16,}+)*+))",
    ),
    _rule(
        "SECRET",
        "sk- sk_ rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xox hf_ npm_ pypi- gsk_ xai-",
        r"(?<![\w-])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_"
        r"|npm_|pypi-|gsk_|xai-)[\w-]{16,})",
        _is_random,
    ),
    _rule("SECRET", "akia asia aiza", r"\b((?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35})"),
    _rule("SECRET", "boss_", r"(?<![\w-])(boss_[\w-]{43})(?![\w-])", _is_random),
    _rule("SECRET", "eyj", r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)"),
    _rule("SECRET", "bearer", r"\b(?i:bearer) +([\w.~+/=-]{11,}[\w=])", _is_random),
    _rule("SECRET", "authorization", r"(?i:authorization\W{1,4}(?:basic|token) +)([\w+/=-]{8,})"),
    _rule("SECRET", "hooks.slack.com", r"hooks\.slack\.com/services/([\w/]{20,})"),
    # A connection string goes whole. In a web address, only the credentials do.
    _rule(
        "SECRET",
        "://",
        rf"(?<![\w+])((?!https?:)[a-z][\w+]{{1,30}}://[^\s:/@]{{0,200}}:{_URL_PASSWORD}@"
        r"[\w.:,/?=&%+\[\]-]*[\w/])",
    ),
    _rule("SECRET", "://", rf"https?://([^\s:/@]{{1,200}}:{_URL_PASSWORD})@"),
    _rule(
        "SECRET", _NAME_CUES, rf"""{_ASSIGNED}\\?["'`“]([^\s"'`”\\]{{4,400}})[\\"'`”]""", _is_value
    ),
    _rule("SECRET", _NAME_CUES, rf"""{_PASSWORD} ?= ?["']([^\n"']{{4,100}})["']""", _is_value),
    _rule(
        "SECRET",
        _NAME_CUES,
        rf"(?:{_NAMES}(?:{_EQUALS}|{_IS}(?=[!-~]{{12}}))|{_PASSWORD}{_IS}"
        rf"|--(?:password|token|api-key) )({_BARE}{{6,400}})(?<![.:])",
        _is_literal,
    ),
    # One word that ends the line is a value, unless it is capitalised as a type is.
    _rule(
        "SECRET", _NAME_CUES, rf"{_PASSWORD}[:：] ?([a-z][a-zA-Z]{{5,100}})(?=\r?\n|\Z)", _is_value
    ),
    _rule(
        "SECRET",
        "password passphrase passcode",
        rf"(?m){_WHOSE}{_SPOKEN}{_FOR_WHAT}{_TELLS}{_WORD}{_CLAUSE_ENDS}",
        _is_told,
    ),
    _rule(
        "SECRET",
        "password passphrase passcode",
        rf"{_SPOKEN}{_FOR_WHAT}(?:{_TELLS}| to | (?=\S{{6}})){_WITH_DIGIT}",
        _is_told,
    ),
    _rule(
        "SECRET",
        "password passphrase passcode",
        rf"(?i:\b(?:changed|I(?:'ve| have| just)? (?:re)?set) (?:[\w'-]{{1,30}} ){{1,3}})"
        rf"{_SPOKEN} to {_WORD}{_CLAUSE_ENDS}",
        _is_told,
    ),
    _rule(
        "SECRET",
        _NAME_CUES,
        rf"{_NAMES}{_IS}(?=\w{{8}})(?=\d{{0,99}}[A-Za-z]){_WITH_DIGIT}",
        _is_told,
    ),
    _rule("SECRET", "pin", rf"\b(?:PIN|[Pp]in)(?: code| number)?{_TELLS}(\d{{4,8}})\b"),
    _rule(
        "SECRET",
        "密码 口令",
        rf"(?:密码|口令) ?(?:{_CHINESE_TELLS}[:：]?|[:：]) ?[“「]?{_WORD}"
        r"(?=[.!?]?(?:[,;)\s]|[^\x00-\x7f]|\Z))",
        _is_told,
    ),
    _rule("SECRET", "密码 口令", rf"(?:密码|口令) ?{_WITH_DIGIT}", _is_told),
    # Chinese characters are a password where they are quoted, or run on into digits.
    _rule(
        "SECRET",
        "密码 口令",
        rf"(?:密码|口令)(?:{_CHINESE_TELLS}[:：]?|[:：]) ?[“「]?"
        r"((?<=[“「])[^”」\n]{2,40}(?=[”」])"
        r"|[\u4e00-\u9fff]{1,8}\d{3,20}(?=[，。；！\s]|\Z))",
        _is_value,
    ),
    _rule(
        "SECRET",
        "sshpass mysql mariadb curl",
        r"(?:\bsshpass -p ?|\b(?:mysql|mariadb)\w{0,8}(?: \S{1,80}){0,8}? -p"
        r"|\bcurl(?: \S{1,200}){0,8}? (?:-u|--user) ['\"]?[\w.@-]{1,80}:)"
        rf"['\"]?({_BARE}{{4,100}})",
        _is_value,
    ),
    # In an environment file or a query, even a plain word is the value.
    _rule(
        "SECRET",
        "password= passwd= pwd= secret= token= _key=",
        rf"(?:PASSWORD|PASSWD|SECRET|TOKEN|API_KEY|(?i:[;?&-](?:password|pwd)))=({_BARE}{{4,400}})",
        _is_value,
    ),
    _rule(
        "ADDRESS",
        "://",
        r"(?<![\w+])((?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|rediss?|amqps?)://"
        r"[\w.:,/-]*\w)(?![\w:]*[@$<{])",
    ),
    _rule(
        "ADDRESS",
        "10. 192.168. 169.254. 172. 100.",
        rf"(?<![\w.])({_PRIVATE_NET}\.{_OCTET}\.{_OCTET})(?!\w|\.\d)",
    ),
    _rule(
        "ADDRESS", "fc fd fe80", r"(?<![\w:])((?i:f[cd][\da-f]{2}|fe80)(?::[\da-fA-F]{0,4}){2,7})"
    ),
    _rule(
        "ADDRESS",
        ".local .lan .internal .corp .intranet .home.arpa .ts.net",
        r"(?<![\w.-])((?!(?:self|this|threading|settings|env)\.)(?:[a-zA-Z\d-]{1,63}\.){1,8}"
        r"(?:local|lan|internal|corp|intranet|home\.arpa|ts\.net))(?![\w(-]|\.\w)",
    ),
    _rule(
        "PATH",
        "/home/ /users/ /root/ /mnt/ /media/ /srv/ /opt/ /data/ /share/ /volume /var/",
        rf"(?:(?<![\w./~)}}\]-])|(?<=file://)|(?<=\\n))(/(?:{_ROOTS})(?:/{_NAME})+)",
    ),
    _rule("PATH", ":\\", rf"(?<!\w)([C-Z]:(?:\\{{1,2}}(?![nt]\b){_NAME})+)"),
]


def find_sensitive(text: str) -> Iterator[tuple[int, int, Kind]]:
    """The start, end and kind of each find. They may overlap."""
    lowered = text.lower()
    may_assign = _MAY_ASSIGN.search(lowered)
    for rule in _RULES:
        if any(cue in lowered for cue in rule.cues) if rule.cues else may_assign:
            for match in rule.pattern.finditer(text):
                if rule.accepts(match[1]):
                    yield match.start(1), match.end(1), rule.kind
