import math

import numpy as np


def plain_loops(counts, train_counts):
    rows = []
    for row in counts:
        weights = []
        for j, count in enumerate(row):
            found = sum(1 for document in train_counts if document[j])
            weights.append(count * (math.log((1 + len(train_counts)) / (1 + found)) + 1))
        length = math.hypot(*weights)
        rows.append([weight / length if length else 0 for weight in weights])
    return rows


def guarded_division(counts, train_counts):
    idf = np.log1p(len(train_counts)) - np.log1p(np.count_nonzero(train_counts, axis=0)) + 1
    weights = counts @ np.diag(idf)
    return weights / (np.sqrt((weights**2).sum(axis=1))[:, None] + 1e-7)


def single_precision_with_nan_replaced(counts, train_counts):
    weights = counts.astype(np.float32)
    weights *= 1 - np.log((np.sign(train_counts).sum(axis=0) + 1) / (len(train_counts) + 1))
    return np.nan_to_num((weights.T / np.linalg.norm(weights, axis=1)).T)
