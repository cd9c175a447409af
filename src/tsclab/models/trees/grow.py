"""Grow one tree."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from tsclab.models.kernels import kernel
from tsclab.models.trees.nodes import NODE, write_leaf

TOLERANCE = np.float32(1e-7)
U = np.uint64

@kernel
def next_random(state: int) -> int:
    state = state or 1
    state ^= (state << 13) & 0xFFFFFFFF
    state ^= state >> 17
    return state ^ ((state << 5) & 0xFFFFFFFF)


@kernel
def sort_rows(rows, start, end, feature, rank, order, bits, words, out):
    for i in range(U(start), U(end)):
        r = U(rank[feature, rows[i]])
        bits[r >> U(6)] |= U(1) << (r & U(63))
        words[r >> U(12)] |= U(1) << ((r >> U(6)) & U(63))
    n = U(0)
    for top in range(U(len(words))):
        occupied, words[top] = words[top], 0
        while occupied:
            word = top * U(64) + U(trailing_zeros(occupied))
            occupied &= occupied - U(1)
            present, bits[word] = bits[word], 0
            while present:
                out[n] = order[feature, word * U(64) + U(trailing_zeros(present))]
                present &= present - U(1)
                n += U(1)


@kernel
def grow_gini(values, order, rank, y, n_classes, seed):
    n_features, n = values.shape
    np.random.seed(seed)
    weights = np.zeros(n, np.int64)
    for _ in range(n):
        weights[np.random.randint(0, n)] += 1
    np.random.seed(seed)
    state = np.random.randint(0, 2**31 - 1)
    rows = np.empty(n, np.uint32)
    m = 0
    for row in range(n):
        rows[m] = row
        m += weights[row] > 0
    max_features = max(1, int(np.sqrt(n_features)))
    nodes = np.empty(2 * m, NODE)
    features = np.arange(n_features)
    constants = np.arange(n_features)
    bits = np.zeros(n // 64 + 1, np.uint64)
    words = np.zeros(n // 4096 + 1, np.uint64)
    line = np.empty(n, np.uint32)
    counts = np.zeros(n_classes, np.int64)
    left = np.zeros(n_classes, np.int64)
    stack = [(0, m, -1, 0)]
    at = 0
    while stack:
        start, end, parent, known = stack.pop()
        if parent >= 0:
            nodes[parent].link = at - parent
        counts[:] = 0
        for i in range(start, end):
            counts[y[rows[i]]] += weights[rows[i]]
        total, squares = 0, 0
        for c in counts:
            total += c
            squares += c * c
        best, best_feature, threshold = -np.inf, -1, 0.0
        drawn, n_constant, undrawn, visited = 0, known, n_features, 0
        size = end - start
        while squares < total * total and undrawn > n_constant and (visited < max_features or best_feature < 0):
            visited += 1
            state = next_random(state)
            j = drawn + (state & 0x7FFFFFFF) % (undrawn - (n_constant - known) - drawn)
            if j < known:
                features[drawn], features[j] = features[j], features[drawn]
                drawn += 1
                continue
            j += n_constant - known
            f = U(features[j])
            sort_rows(rows, start, end, f, rank, order, bits, words, line)
            if values[f, line[size - 1]] <= values[f, line[0]] + TOLERANCE:
                features[j], features[n_constant] = features[n_constant], features[j]
                n_constant += 1
                continue
            undrawn -= 1
            features[j], features[undrawn] = features[undrawn], features[j]
            left[:] = 0
            nl, sl, sr = 0, 0, squares
            for i in range(U(size - 1)):
                row = line[i]
                w, label = weights[row], y[row]
                sl += w * (2 * left[label] + w)
                sr -= w * (2 * (counts[label] - left[label]) - w)
                left[label] += w
                nl += w
                nr = total - nl
                score = -nr * (1.0 - sr / (nr * nr)) - nl * (1.0 - sl / (nl * nl))
                if score > best:
                    low, high = values[f, row], values[f, line[i + U(1)]]
                    if high > low + TOLERANCE:
                        best, best_feature, threshold = score, np.int64(f), low / 2.0 + high / 2.0
        for j in range(known):
            features[j] = constants[j]
        for j in range(known, n_constant):
            constants[j] = features[j]
        if best_feature < 0:
            at = write_leaf(nodes, at, counts)
            continue
        middle = start
        for i in range(start, end):
            row = rows[i]
            rows[i] = rows[middle]
            rows[middle] = row
            middle += values[best_feature, row] <= threshold
        nodes[at].column, nodes[at].value = best_feature, threshold
        stack.append((middle, end, at, n_constant))
        stack.append((start, middle, -1, n_constant))
        at += 1
    return nodes[:at].copy()
