"""Doctests. Their expected output stays in the judge, wherever their examples run."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from doctest import Example

# NumPy 2 shows True as np.True_ and 1.5 as np.float64(1.5); tests are often older or newer.
_NUMPY_SCALAR = re.compile(r"np\.(True|False)_|np\.(?:float|u?int|str_)\d*\(('[^']*'|[^()]*)\)")


@cache
def examples(source: str) -> Sequence["Example"]:
    import doctest  # slow, and a course with no doctest never needs it

    found = doctest.DocTestParser().get_examples(source)
    return [example for example in found if not example.options.get(doctest.SKIP)]


def satisfies(example: "Example", printed: str, raised: str | None) -> bool:
    import doctest

    flags = sum(flag for flag, on in example.options.items() if on)
    if raised is None:
        want, got = (
            example.want,
            printed if printed.endswith("\n") or not printed else printed + "\n",
        )
    elif example.exc_msg is None:
        return False
    elif flags & doctest.IGNORE_EXCEPTION_DETAIL:
        want, got = _exception_name(example.exc_msg), _exception_name(raised)
    else:
        want, got = example.exc_msg, raised
    matches = doctest.OutputChecker().check_output
    return matches(want, got, flags) or matches(_plain(want), _plain(got), flags)


def _exception_name(line: str) -> str:
    return line.partition(":")[0].strip().rpartition(".")[2]


def _plain(text: str) -> str:
    return _NUMPY_SCALAR.sub(lambda match: match[1] or match[2], text)
