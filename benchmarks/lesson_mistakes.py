"""Fifty mistakes in the lesson's functions that its catalogue does not list.

Each is one slip in a right answer, and the answers are written differently from the reference and
from the catalogue's alternatives. They are model-written, and were fixed before the search was.
"""

RIGHT = {
    "sigmoid": """\
def sigmoid(z):
    z = np.clip(z, -500, 500)
    power = np.exp(-z)
    probability = 1 / (1 + power)
    return probability
""",
    "loss": """\
def loss(y_true, y_prob):
    eps = 1e-12
    total = 0
    for i in range(len(y_true)):
        p = min(max(y_prob[i], eps), 1 - eps)
        if y_true[i] == 1:
            total += -np.log(p)
        else:
            total += -np.log(1 - p)
    return total / len(y_true)
""",
    "gradient": """\
def gradient(X, y, w, b):
    n = X.shape[0]
    z = np.dot(X, w) + b
    p = sigmoid(z)
    diff = p - y
    dw = np.dot(X.T, diff) / n
    db = np.sum(diff) / n
    return dw, db
""",
    "train": """\
def train(X, y, lr=0.1, epochs=100, batch_size=None, seed=0):
    rng = np.random.default_rng(seed)
    n = len(y)
    w = np.zeros(X.shape[1])
    b = 0.0
    if batch_size is None:
        batch_size = n
    for epoch in range(epochs):
        order = rng.permutation(n)
        for start in range(0, n, batch_size):
            idx = order[start:start + batch_size]
            dw, db = gradient(X[idx], y[idx], w, b)
            w = w - lr * dw
            b = b - lr * db
    return w, b
""",
    "nb_scores": """\
def nb_scores(docs, labels, query):
    vocab = set()
    for doc in docs:
        vocab.update(doc)
    scores = []
    for c in [0, 1]:
        tokens = []
        for doc, label in zip(docs, labels):
            if label == c:
                tokens.extend(doc)
        counts = Counter(tokens)
        score = math.log(labels.count(c) / len(labels))
        for word in query:
            prob = (counts[word] + 1) / (len(tokens) + len(vocab))
            score += math.log(prob)
        scores.append(round(score, 3))
    return scores
""",
    "evaluate": """\
def evaluate(y_true, y_pred, average="binary"):
    y_true = np.array(y_true)
    y_pred = np.array(y_pred)
    accuracy = np.mean(y_true == y_pred)
    if average == "micro":
        return {"accuracy": accuracy, "precision": accuracy, "recall": accuracy, "f1": accuracy}
    classes = [1] if average == "binary" else np.union1d(y_true, y_pred)
    ps, rs, fs = [], [], []
    for c in classes:
        tp = np.sum((y_pred == c) & (y_true == c))
        fp = np.sum((y_pred == c) & (y_true != c))
        fn = np.sum((y_pred != c) & (y_true == c))
        p = tp / (tp + fp) if tp + fp > 0 else 0
        r = tp / (tp + fn) if tp + fn > 0 else 0
        ps.append(p)
        rs.append(r)
        fs.append(2 * p * r / (p + r) if p + r > 0 else 0)
    result = {"accuracy": accuracy, "precision": np.mean(ps), "recall": np.mean(rs)}
    result["f1"] = np.mean(fs)
    return result
""",
}

# For each question: the mistake, the right text and the wrong text that replaces it.
SLIPS = {
    "sigmoid": [
        ("rounded to two places", "return probability", "return np.round(probability, 2)"),
        ("no return", "return probability", "print(probability)"),
        ("clipped too tightly", "-500, 500", "-5, 5"),
        ("a power of two", "np.exp(-z)", "2.0 ** (-z)"),
        ("the wrong variable returned", "return probability", "return power"),
        ("floor division", "1 / (1", "1 // (1"),
    ],
    "loss": [
        ("only the last term kept", "total += -np.log(p)", "total = -np.log(p)"),
        ("the first example skipped", "range(len(y_true))", "range(1, len(y_true))"),
        ("return inside the loop", "    return total", "        return total"),
        ("divided by n + 1", "/ len(y_true)", "/ (len(y_true) + 1)"),
        ("the classes swapped", "== 1", "== 0"),
        ("one minus the log", "np.log(1 - p)", "(1 - np.log(p))"),
        ("the total starts at one", "total = 0", "total = 1"),
        ("min and max swapped", "min(max(", "max(min("),
    ],
    "gradient": [
        ("the pair swapped", "return dw, db", "return db, dw"),
        ("the bias subtracted", "w) + b", "w) - b"),
        ("no transpose", "X.T", "X"),
        ("absolute errors", "p - y", "np.abs(p - y)"),
        ("db from the predictions", "np.sum(diff)", "np.sum(p)"),
        ("a factor of two", "p - y", "2 * (p - y)"),
        ("db not summed", "np.sum(diff) / n", "diff / n"),
        ("only dw returned", "return dw, db", "return dw"),
    ],
    "train": [
        ("one epoch too many", "range(epochs)", "range(epochs + 1)"),
        ("weights start at one", "np.zeros", "np.ones"),
        ("the bias starts at one", "b = 0.0", "b = 1.0"),
        ("the bias goes uphill", "b - lr", "b + lr"),
        ("return after one epoch", "    return w, b", "        return w, b"),
        ("the slice ends at the size", "start:start + batch_size", "start:batch_size"),
        ("batches overlap", "range(0, n, batch_size)", "range(0, n)"),
        ("the weights are replaced", "w = w - lr * dw", "w = -lr * dw"),
        ("a weight for each row", "X.shape[1]", "X.shape[0]"),
        ("a fixed number of epochs", "range(epochs)", "range(100)"),
    ],
    "nb_scores": [
        ("only the last word counted", "            score += math", "        score += math"),
        ("rounded to two places", "score, 3", "score, 2"),
        ("rounded at each step", "math.log(prob)", "round(math.log(prob), 2)"),
        ("logarithms to base ten", "math.log(prob)", "math.log10(prob)"),
        ("documents as the total", "len(tokens) +", "len(docs) +"),
        ("only the last document", "tokens.extend(doc)", "tokens = list(doc)"),
        ("tokens never reset", "    for c in [0, 1]:\n        tokens = []",
         "    tokens = []\n    for c in [0, 1]:"),
        ("probabilities added", "math.log(prob)", "prob"),
        ("brackets missing", "(counts[word] + 1)", "counts[word] + 1"),
    ],
    "evaluate": [
        ("the key F1", '"f1"', '"F1"'),
        ("accuracy in percent", "y_true == y_pred)", "y_true == y_pred) * 100"),
        ("accuracy as a count", "np.mean(y_true ==", "np.sum(y_true =="),
        ("true negatives as misses", "(y_pred != c) & (y_true == c)",
         "(y_pred != c) & (y_true != c)"),
        ("or for and", "(y_pred == c) & (y_true == c)", "(y_pred == c) | (y_true == c)"),
        ("class 0 as the positive", "[1] if", "[0] if"),
        ("an empty precision is one", "tp + fp > 0 else 0", "tp + fp > 0 else 1"),
        ("macro recall summed", "np.mean(rs)", "np.sum(rs)"),
        ("everything rounded", "return result",
         "return {key: round(value, 2) for key, value in result.items()}"),
    ],
}  # fmt: skip
