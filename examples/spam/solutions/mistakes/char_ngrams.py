def stops_before_high(text, low=1, high=2):
    """The longest n-grams are missing. Does your range of lengths include its upper end?"""
    return [text[i : i + n] for n in range(low, high) for i in range(len(text) - n + 1)]


def misses_the_last(text, low=1, high=2):
    """Each length is one n-gram short, at the end of the text. How many windows of n fit?"""
    return [text[i : i + n] for n in range(low, high + 1) for i in range(len(text) - n)]


def runs_off_the_end(text, low=1, high=2):
    """Some pieces are shorter than n. A slice past the end of a string is cut without an error."""
    return [text[i : i + n] for n in range(low, high + 1) for i in range(len(text))]


def ignores_low(text, low=1, high=2):
    """You return single characters even when the shortest length asked for is greater."""
    return [text[i : i + n] for n in range(1, high + 1) for i in range(len(text) - n + 1)]


def never_overlaps(text, low=1, high=2):
    """Your pieces lie end to end. Neighbouring n-grams should overlap."""
    return [text[i : i + n] for n in range(low, high + 1) for i in range(0, len(text) - n + 1, n)]


def position_first(text, low=1, high=2):
    """The n-grams are right but their order is not. Which of your two loops is the outer one?"""
    lengths = range(low, high + 1)
    return [text[i : i + n] for i in range(len(text)) for n in lengths if i + n <= len(text)]


def drops_repeats(text, low=1, high=2):
    """An n-gram that occurs twice is listed once, so it can no longer be counted."""
    grams = [text[i : i + n] for n in range(low, high + 1) for i in range(len(text) - n + 1)]
    return list(dict.fromkeys(grams))


def lowers_the_case(text, low=1, high=2):
    """Latin letters come back changed. Take the text exactly as it is given."""
    text = text.lower()
    return [text[i : i + n] for n in range(low, high + 1) for i in range(len(text) - n + 1)]


def removes_spaces(text, low=1, high=2):
    """Spaces have gone missing. Here a space is a character like any other."""
    text = text.replace(" ", "")
    return [text[i : i + n] for n in range(low, high + 1) for i in range(len(text) - n + 1)]
