"""Markdown and maths as HTML that can neither run nor load anything."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import unescape
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_MARKDOWN = 20_000  # characters; longer text is shown as it was typed
LONGEST_FORMULA = 2000

_HTML = (
    "a|b|blockquote|br|caption|center|code|dd|del|div|dl|dt|em|font|h1|h2|h3|h4|h5|h6|hr|i|kbd|li|"
    "mark|ol|p|pre|s|small|span|strong|sub|sup|table|tbody|td|tfoot|th|thead|tr|u|ul"
)
_MATHML = (
    "math|menclose|mfrac|mi|mn|mo|mover|mpadded|mroot|mrow|mspace|msqrt|mstyle|msub|msubsup|msup|"
    "mtable|mtd|mtext|mtr|munder|munderover"
)
_MATH_ATTRIBUTES = "accent|display|displaystyle|fence|form|linethickness|mathvariant|stretchy"
_OTHER_MARKUP = re.compile(rf"<(?!/?({_HTML})( [\w-]+=[^<>]*)? ?/?>)", re.IGNORECASE)
_OTTER_MARKER = re.compile(r"<!-- (BEGIN|END) QUESTION -->")
_MACRO = re.compile(r"\\(def|let|(re)?new|provide|Declare)")  # they can expand without bound
_EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[\w+/=]*")

_CLEANER = nh3.Cleaner(
    tags={*_HTML.split("|"), *_MATHML.split("|"), "img"},
    attributes={
        "*": {"title", "colspan", "rowspan", "start", *_MATH_ATTRIBUTES.split("|")},
        "img": {"src", "alt"},
    },
    attribute_filter=lambda _, name, value: (
        None if name == "src" and not _EMBEDDED_IMAGE.fullmatch(value) else value
    ),
    url_schemes={"data"},
    link_rel=None,
)


def clean(html: str) -> Markup:
    """Only text, its structure and embedded images: no style, link, script or address."""
    return Markup(_CLEANER.clean(html))


def render(markdown: str, attachments: Mapping[str, str] | None = None) -> Markup:
    """`attachments` gives the data address of each image that is pasted in the cell."""
    if len(markdown) > LONGEST_MARKDOWN:
        return Markup("<pre>{}</pre>").format(markdown)
    return _render(markdown, attachments) if attachments else _render_text(markdown)


@lru_cache(maxsize=512)  # every student has the same prompts and handout cells
def _render_text(markdown: str) -> Markup:
    return _render(markdown, {})


def _render(markdown: str, attachments: Mapping[str, str]) -> Markup:
    return clean(_PARSER.render(_OTTER_MARKER.sub("", markdown), {"attachments": attachments}))


def _formula(latex: str, display: str) -> str:
    if len(latex) <= LONGEST_FORMULA and not _MACRO.search(latex):
        try:
            tree = convert_to_element(latex, display=display)
            for element in tree.iter():  # its text holds character references
                element.text = element.text and unescape(element.text)
            return tostring(tree, encoding="unicode")
        except Exception:  # its errors for bad LaTeX share no base class
            pass
    return f"<code>{escape(latex)}</code>"


def _html(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    """The cleaner would drop `<name>` or a comment unseen, so these are shown as typed."""
    return _OTHER_MARKUP.sub("&lt;", tokens[index].content)


def _link(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    return f'<a title="{escape(tokens[index].attrs["href"])}">'


def _image(_: Any, tokens: Sequence[Token], index: int, __: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    address = str(token.attrs["src"])
    source = env["attachments"].get(_PARSER.normalizeLinkText(address), address)
    if _EMBEDDED_IMAGE.fullmatch(source):
        return f'<img src="{source}" alt="{escape(token.content)}">'
    where = "see the whole notebook" if address.startswith("attachment:") else "not loaded"
    return f'<mark title="{escape(address)}">Image, {where}: {escape(token.content)}</mark>'


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.disable("reference")  # `[1]: a source` would vanish
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # $5 and $10 are money
        double_inline=True,
        renderer=lambda latex, how: _formula(latex, "block" if how["display_mode"] else "inline"),
    )
    parser.use(amsmath_plugin, renderer=lambda latex: _formula(latex, "block"))
    parser.add_render_rule("html_block", _html)
    parser.add_render_rule("html_inline", _html)
    parser.add_render_rule("link_open", _link)
    parser.add_render_rule("image", _image)
    return parser


_PARSER = _parser()
