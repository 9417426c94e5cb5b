def nested_loops(text, low=1, high=2):
    grams = []
    for n in range(low, high + 1):
        end = n
        while end <= len(text):
            grams.append(text[end - n : end])
            end += 1
    return grams


def zipped_shifts(text, low=1, high=2):
    shifts = ([text[k:] for k in range(n)] for n in range(low, high + 1))
    return ["".join(chars) for shifted in shifts for chars in zip(*shifted, strict=False)]


def recursive_tuple(text, low=1, high=2):
    def from_length(n):
        pieces = (text[i : i + n] for i in range(len(text)))
        return () if n > high else (*(p for p in pieces if len(p) == n), *from_length(n + 1))

    return from_length(low)
