"""Text from people, models and pages, as HTML that runs nothing and loads nothing."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Past this, text is shown as it was written: parsing is what makes a page slow.
MAX_MARKDOWN = 200_000
_REMEMBERED = 32_000
_TAGS = {
    *("p", "br", "hr", "blockquote", "pre", "code", "em", "strong", "s", "a"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li"),
    *("table", "thead", "tbody", "tr", "th", "td"),
}


def markdown(text: str) -> SafeString:
    if len(text) > MAX_MARKDOWN:
        return format_html('<pre tabindex="0">{}</pre>', text)
    return _remembered(text) if len(text) <= _REMEMBERED else _render(text)


def _render(text: str) -> SafeString:
    import nh3

    # The parser already escapes HTML. The sanitiser is the second lock, and vets each link.
    return mark_safe(
        nh3.clean(
            _parser().render(text),
            tags=_TAGS,
            attributes={"a": {"href"}, "ol": {"start"}, "*": set()},
            # Either may scroll sideways, which a keyboard can only do once it has the focus.
            set_tag_attribute_values={"pre": {"tabindex": "0"}, "table": {"tabindex": "0"}},
            url_schemes={"http", "https", "mailto"},
            link_rel="noopener noreferrer nofollow",
        )
    )


# A live page renders the same messages on every refresh.
_remembered = lru_cache(maxsize=100)(_render)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.enable(["table", "strikethrough"]).add_render_rule("image", _image_as_link)
    return parser


def _image_as_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """Loading an image would tell its host that the owner is reading, and could carry data out."""
    image = tokens[index]
    return (
        f'<a href="{escape(image.attrs["src"])}">{escape(image.content or image.attrs["src"])}</a>'
    )
