"""Sources come only from the owner: attached, listed, or found by code in the owner's own text."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path, PurePath
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from conversations.models import Source
from core import audit, blobs
from core.db import write
from core.models import DataClass
from core.phrases import phrase
from core.problems import Refused
from core.texts import storable
from sandbox.errors import FetchError

MAX_SOURCES = 200
SOURCE_ID = r"^\w[\w.-]{0,63}$"
STORED_PREFIX = "source:"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://")
# A URL in prose ends at a space, a quote, Chinese punctuation or the next URL. Chinese text follows
# it with no space, so Chinese is part of it only where a path segment or a value begins with it.
_URL_IN_TEXT = re.compile(
    r"https?://(?:(?!\]\(|[,;]https?://)[!#-;=?-_a-~\u00a1-\u1fff]"
    r"|(?<=[/=#(_-])[\u3400-\u9fff]+)+"
)

Sources = dict[str, Source]


def stage_sources(listed: Mapping[str, str], *, folder: Path | None) -> Sources:
    """Unsaved sources, with their files already stored. Slow: call it outside write().

    A value is a URL, `source:ID` for one that was uploaded, or a path from `folder`.
    With no folder, the caller may not name this machine's files.
    """
    if len(listed) > MAX_SOURCES:
        raise Refused(
            "too_many_sources",
            phrase("A plan can have at most %(limit)s sources. Split it.", limit=MAX_SOURCES),
        )
    if bad := next((key for key in listed if not re.fullmatch(SOURCE_ID, key)), None):
        raise Refused(
            "bad_source",
            phrase(
                "The source id %(id)s must be letters, digits, . _ or -.", id=storable(bad[:80])
            ),
        )
    return {key: _stage(storable(value).strip(), folder) for key, value in listed.items()}


def stage_upload(name: str, chunks: Iterable[bytes], data_class: str = "internal") -> Source:
    blob = blobs.put(chunks, "long-term")
    return _file_source(PurePath(storable(name)).name, blob, data_class)


def numbered(values: Iterable[str], taken: Iterable[str] = ()) -> dict[str, str]:
    """Ids s1, s2, … for sources that were listed without one."""
    used, listed = set(taken), {}
    number = 0
    for value in dict.fromkeys(values):
        while (key := f"s{(number := number + 1)}") in used:
            pass
        listed[key] = value
    return listed


def with_urls_in(text: str, sources: Sources) -> Sources:
    """The sources, and every other web address that the owner wrote in the text."""
    known = {source.location for source in sources.values()}
    urls = [url for url in map(_trim, _URL_IN_TEXT.findall(text)) if not _why_not_a_url(url)]
    found = numbered((url for url in urls if url not in known), sources)
    return {**sources, **stage_sources(found, folder=None)}


def without_queries(text: str, sources: Sources) -> str:
    """For a model: a source's address gives way to its id and label, if it may carry a key."""
    for key, source in sorted(sources.items(), key=lambda each: -len(each[1].location)):
        if source.kind == Source.Kind.URL and urlsplit(source.location).query:
            text = text.replace(source.location, f"{source.label} ({key})")
    return text


@write()
def save_sources(topic_id: str, sources: Mapping[str, Source], *, actor: str) -> dict[str, str]:
    """Store those that are new, and return each source's record id under its own id."""
    new = [source for source in sources.values() if source._state.adding]
    for source in new:
        source.topic_id = topic_id
        audit.record("source.added", source.id, actor=actor, topic=topic_id, sha256=source.sha256)
    Source.objects.bulk_create(new)
    return {key: source.id for key, source in sources.items()}


def load_sources(record_ids: Mapping[str, str]) -> Sources:
    found = Source.objects.in_bulk(record_ids.values())
    return {key: found[record_id] for key, record_id in record_ids.items()}


def _stage(value: str, folder: Path | None) -> Source:
    if value.startswith(STORED_PREFIX):
        return Source.find(value.removeprefix(STORED_PREFIX))
    if _SCHEME.match(value):
        return _url_source(value)
    if folder is None:
        raise Refused(
            "bad_source",
            phrase("The source %(value)s is not a web address. Upload files.", value=value[:200]),
        )
    try:
        return _local_source((folder / Path(value).expanduser()).resolve(strict=True))
    except (OSError, RuntimeError) as error:
        reason = phrase(
            "The source %(value)s cannot be read (%(cause)s). Give a file, a git repository, "
            "or an address that starts with https://.",
            value=value[:200],
            cause=getattr(error, "strerror", None) or str(error),
        )
        raise Refused("bad_source", reason) from error


def _local_source(path: Path) -> Source:
    if path.is_relative_to(settings.BOSS_HOME / "keys"):
        raise PermissionError(_("it is one of the product's own keys"))
    if (path / ".git").exists() or (path / "HEAD").is_file():
        return Source(kind=Source.Kind.REPOSITORY, label=path.name, location=str(path))
    if not path.is_file():
        raise OSError(_("it is not a regular file"))
    return _file_source(path.name, blobs.put_file(path, "long-term"), DataClass.INTERNAL)


def _file_source(name: str, blob: blobs.Blob, data_class: str) -> Source:
    return Source(
        kind=Source.Kind.FILE,
        label=name[-255:],
        sha256=blob.sha256,
        size=blob.size,
        data_class=data_class,
    )


def _url_source(url: str) -> Source:
    if why := _why_not_a_url(url):
        reason = phrase("The source %(url)s was refused: %(why)s", url=url[:200], why=why)
        raise Refused("bad_source", reason)
    # The label reaches models, so it leaves out the query, where keys and tokens travel.
    parts = urlsplit(url)
    label = f"{parts.hostname}{parts.path.rstrip('/')}"[:255]
    return Source(kind=Source.Kind.URL, label=label, location=url)


def _why_not_a_url(text: str) -> str | None:
    from sandbox.fetch import check_url  # The HTTP client is slow to import.

    try:
        check_url(text)
    except FetchError as error:
        return str(error)
    return None


def _trim(url: str) -> str:
    url = url.rstrip(".,;:!?'*]")
    return _trim(url[:-1]) if url.endswith(")") and url.count(")") > url.count("(") else url
