"""Markdown and saved HTML as Jupyter shows them, but unable to run or load anything."""

import re
from collections.abc import Sequence
from functools import lru_cache
from html import unescape
from typing import Any
from urllib.parse import quote, unquote

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape

from autograder.web.maths import around_formulas

LONGEST_MARKDOWN = 50_000  # characters; longer text is shown as it was typed
MOST_PICTURE_BYTES = 50 * 2**20  # in one cell, which may show one picture many times

Pictures = tuple[tuple[str, str], ...]  # an address in the text, and its `data:` address

_TAGS = (
    "a|b|big|blockquote|br|caption|center|cite|code|dd|del|details|div|dl|dt|em|figcaption|figure|"
    "font|h1|h2|h3|h4|h5|h6|hr|i|img|ins|kbd|li|mark|ol|p|pre|q|s|small|span|strike|strong|sub|"
    "summary|sup|table|tbody|td|tfoot|th|thead|tr|tt|u|ul"
)
_STYLES = "background-color color font-style font-weight text-align text-decoration"
_OTHER_MARKUP = re.compile(rf"<(?!/?({_TAGS})(\s+[\w-]+\s*=[^<>]*)?\s*/?>)", re.IGNORECASE)
_OTTER_MARKER = re.compile(r"<!-- (BEGIN|END) QUESTION -->")
_EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpe?g|gif|webp|svg\+xml);base64,[\w+/=\s]*")
_IMAGE = re.compile(
    r"""(<img\b[^<>]*?\ssrc\s*=\s*)("[^"<>]*"|'[^'<>]*'|[^\s<>]+)([^<>]*>)?""", re.IGNORECASE
)

_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split("|")),
    attributes={
        "*": {"title", "colspan", "rowspan", "start", "align", "style"},
        "img": {"src", "alt", "width"},
        "font": {"color"},
    },
    allowed_classes={"span": {"maths"}, "table": {"dataframe"}},
    filter_style_properties=set(_STYLES.split()),
    attribute_filter=lambda _, name, value: (
        None if name == "src" and not _EMBEDDED_IMAGE.fullmatch(value) else value
    ),
    url_schemes={"data"},
    link_rel=None,
)


def clean(html: str, pictures: Pictures = ()) -> Markup:
    """Only text, its structure, its colour and embedded images: no link, script or address."""
    known, room = dict(pictures), MOST_PICTURE_BYTES

    def embedded(image: re.Match[str]) -> str:
        nonlocal room
        address = unquote(unescape(image[2].strip("\"'")))
        source = known.get(address, address)
        if (room := room - len(source)) < 0:
            return "<mark>A picture that there is no room for</mark>"
        if _EMBEDDED_IMAGE.fullmatch(source):
            return f'{image[1]}"{source}"{image[3] or ""}'
        return f"<mark>A picture that is not in the hand-in: {escape(address[:200])}</mark>"

    return Markup(_CLEANER.clean(_IMAGE.sub(embedded, html)))


def render(markdown: str, pictures: Pictures = ()) -> Markup:
    if len(markdown) > LONGEST_MARKDOWN:
        images = "".join(f'<img src="{quote(address)}">' for address, _ in pictures)
        return clean(f"<pre>{escape(markdown)}</pre>{images}", pictures)
    return clean(_html_of(markdown), pictures)


@lru_cache(maxsize=512)  # every student has the same prompts and handout cells
def _html_of(markdown: str) -> str:
    return around_formulas(_OTTER_MARKER.sub("", markdown), _PARSER.render)


def _html(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """The cleaner would drop `<name>` or a comment unseen, so these are shown as typed."""
    return _OTHER_MARKUP.sub("&lt;", tokens[index].content)


def _link(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return f'<a title="{escape(tokens[index].attrs["href"])}">'


def _definition(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """Markdown takes a footnote such as `[1]: Jurafsky` for a link's address, and would hide it."""
    meta = tokens[index].meta
    return f"<p>{escape('[{label}]: {url} {title}'.format(**meta)[:300].strip())}</p>"


def _parser() -> MarkdownIt:
    options = {"maxNesting": 40, "inline_definitions": True}
    parser = MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    parser.add_render_rule("html_block", _html)
    parser.add_render_rule("html_inline", _html)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("definition", _definition)
    return parser


_PARSER = _parser()
