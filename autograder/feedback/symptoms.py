"""What can be said of a lost question from its verdicts and outputs alone, with no search.

These are our own sentences, since the outputs may come from hidden inputs.
"""

from autograder.model.result import Verdict

BY_VERDICT = {
    Verdict.UNDEFINED: "Your notebook does not define what this question asks for. "
    "Check its name, and that its cell runs without an error.",
    Verdict.TIMED_OUT: "Your code ran out of time. Look for a loop that never ends, or work that "
    "is repeated for each item.",
    Verdict.OVER_LIMIT: "Your code went over a limit on memory, disk or processes.",
    Verdict.CRASHED: "Your code ended the Python process.",
}
RAISES = "Your code raises an error for some inputs."
STUB = "Your function is still the stub that was handed out."
NO_RESULT = "Your function returns nothing. Is `return` missing?"
SOMETIMES_NO_RESULT = "For some inputs your code returns None where it should return a value."
PLACEHOLDER = "The answer is still a placeholder."
NOT_FINITE = "Your code gives NaN or infinity for some inputs that have a finite answer."
CHANGES_ARGUMENTS = "Your function changes the arguments that it is given."
WRONG_FORM = "For some inputs the result has the wrong shape, length or type."

ERRORS = frozenset({*BY_VERDICT.values(), RAISES, STUB})  # the others describe outputs
