"""Finding the formulas in Markdown.

As in Jupyter, they are taken out before the Markdown is read, so that a `|`, `_` or `\\\\` in one
means what it does in LaTeX. MathJax sets them in the browser.
"""

import re
from collections.abc import Callable, Iterator

from markupsafe import escape

# A formula ends with its paragraph at the latest. A dollar sign within braces does not end it.
_BRACED = r"\{(?:[^{}\n]|\{[^{}\n]{0,200}+\}){0,200}+\}"
_BODY = rf"(?>\\[^\n]|{_BRACED}|[^\n]|\n(?![ \t]*\n)){{1,3000}}?"
_PIECE = re.compile(
    rf"""
      ^[ \t]*(?P<fence>`{{3,}}+|~{{3,}}+)[^`\n]*\n [\s\S]*? (?:^[ \t]*(?P=fence)|\Z)
    | (?<![`\\])(?P<ticks>`++) [^\n]+? (?<!`)(?P=ticks)(?!`)
    | (?P<dollar>\\\\?\$)
    | \$\d[^$\\\n]*[\s/(\u2013-]\$(?=\d)  # the "$5 and $" of "$5 and $10" is money
    | \\\\\( (?P<inline>{_BODY}) \\\\\)
    | \\\\\[ (?P<display>{_BODY}) \\\\\]
    | (?P<formula>
          \$\$ {_BODY} \$\$
        | \$(?!\$) {_BODY} \$
        | \\begin\{{(?P<name>[A-Za-z]+\*?)\}} {_BODY} \\end\{{(?P=name)\}}
      )
    """,
    re.VERBOSE | re.MULTILINE,
)
_OPEN, _CLOSE = "\ue000", "\ue001"  # private-use characters, which Markdown leaves alone
_PLACE = re.compile(rf"{_OPEN}(\d+){_CLOSE}")


def formulas(markdown: str) -> Iterator[str]:
    return filter(None, map(_formula, _PIECE.finditer(markdown)))


def around_formulas(markdown: str, to_html: Callable[[str], str]) -> str:
    """The HTML of the text, with each formula as it was typed, in an element of class `maths`."""
    kept: list[str] = []

    def take(piece: re.Match[str]) -> str:
        if piece["dollar"]:
            kept.append("$")
        elif formula := _formula(piece):
            kept.append(f"<span class=maths>{escape(formula)}</span>")
        else:
            return piece[0]
        return f"{_OPEN}{len(kept) - 1}{_CLOSE}"

    html = to_html(_PIECE.sub(take, markdown.replace(_OPEN, "")))
    # A character reference can also spell a place, with a number that was never given out.
    places = {str(number): each for number, each in enumerate(kept)}
    return _PLACE.sub(lambda place: places.get(place[1], ""), html)


def _formula(piece: re.Match[str]) -> str | None:
    if piece["inline"]:
        return rf"\({piece['inline']}\)"
    return rf"\[{piece['display']}\]" if piece["display"] else piece["formula"]
