"""Count words and bigrams, and keep those whose counts depend on the class.

A term is a 64-bit key: a word in the low half and, for a bigram, one more than the word a window
earlier in the high half. No bigram can be taken for a word or for another bigram.

Terms are numbered from 1 in a hash table with linear probing. Number 0 marks an empty slot, and
collects the terms that a fixed vocabulary lacks, so that counting needs no branch for them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtri

from tsclab.models.kernels import kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio: the high bits of a key's product with it are well spread."""

NO_TERMS = np.empty(0, np.uint64)


@dataclass(frozen=True)
class Vocabulary:
    """The terms that one window size contributes.

    Attributes
    ----------
    mask : int
        The bits of a word that its alphabet uses.
    lag : int
        The offset between the words of a bigram, or 0 for no bigrams.
    terms : (n_terms,) array
    """

    mask: int
    lag: int
    terms: np.ndarray

    def count(self, words: np.ndarray) -> csr_array:
        """The (n_cases, n_terms) bag of `words`."""
        _, *entries = _count(words, self.mask, self.lag, self.terms, False)
        return _bag(entries, np.ones(len(self.terms), bool))


def learn_vocabulary(
    words: np.ndarray, y: np.ndarray, mask: int, lag: int, p_threshold: float
) -> tuple[Vocabulary, csr_array]:
    """The terms with a chi-squared p-value of at most `p_threshold`, and their bag."""
    terms, *entries = _count(words, mask, lag, NO_TERMS, True)
    shares = np.bincount(y) / len(y)
    keep = _chi_squared(*entries, len(terms), y, shares) >= chdtri(len(shares) - 1, p_threshold)
    return Vocabulary(mask, lag, terms[keep]), _bag(entries, keep)


def _bag(entries: list[np.ndarray], keep: np.ndarray) -> csr_array:
    """The columns to `keep`, in the narrowest types: the bags are most of a large fit's memory."""
    starts, columns, counts = _select(*entries, keep)
    counts = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return csr_array((counts, columns.copy(), starts), (len(starts) - 1, np.count_nonzero(keep)))


@kernel
def _count(
    words: np.ndarray, mask: int, lag: int, known: np.ndarray, learn: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The terms, then sparse rows: where each case starts, term numbers and their counts."""
    n_cases, n_words = words.shape
    keys = np.empty(n_words + (max(n_words - lag, 0) if lag else 0), np.uint64)
    most_terms = n_cases * len(keys) if learn else len(known)
    # Room for the worst case is reserved, but only the pages that are written take up memory.
    terms, tally = np.empty(most_terms + 1, np.uint64), np.empty(most_terms + 1, np.uint32)
    numbers = np.empty(n_cases * len(keys) + 1, np.uint32)
    counts, starts = np.empty_like(numbers), np.zeros(n_cases + 1, np.int64)
    n_terms = len(known)
    terms[0] = 0
    for index in range(n_terms):
        terms[index + 1] = known[index]
    table = np.empty(0, np.uint32)
    for case in range(n_cases):
        room = min(n_terms + len(keys), most_terms)
        if len(table) <= 3 * room:
            table = _hash_table(terms[: n_terms + 1], 6 * room)
            tally[: len(table) // 3 + 1] = 0
        _keys(words[case], mask, lag, keys)
        start = starts[case]
        n_terms, n_seen = _tally(keys, table, terms, n_terms, learn, tally, numbers[start:])
        starts[case + 1] = start + n_seen
        seen, seen_counts = numbers[start:], counts[start:]
        for index in range(n_seen):
            seen_counts[index] = tally[seen[index]]
            tally[seen[index]] = 0
    return terms[1 : n_terms + 1], starts, numbers, counts


@kernel
def _keys(words: np.ndarray, mask: int, lag: int, keys: np.ndarray) -> None:
    for t in range(len(words)):
        keys[t] = words[t] & mask
    later, bigrams = words[lag:], keys[len(words) :]
    for t in range(len(bigrams)):
        bigrams[t] = ((words[t] & mask) + 1) << 32 | later[t] & mask


@kernel
def _hash_table(terms: np.ndarray, least_size: int) -> np.ndarray:
    size = 1024
    while size < least_size:
        size *= 2
    table = np.zeros(size, np.uint32)
    for number in range(1, len(terms)):
        table[_find(terms[number], table, terms)] = number
    return table


@kernel
def _find(key: np.uint64, table: np.ndarray, terms: np.ndarray) -> np.uint64:
    """The slot that holds the number of `key`, or the empty one where it belongs."""
    size = np.uint64(len(table))
    slot = (key * GOLDEN >> np.uint64(32)) * size >> np.uint64(32)
    while (table[slot] != 0) & (terms[table[slot]] != key):
        slot = (slot + np.uint64(1)) & (size - np.uint64(1))
    return slot


@kernel
def _tally(
    keys: np.ndarray,
    table: np.ndarray,
    terms: np.ndarray,
    n_terms: int,
    learn: bool,
    tally: np.ndarray,
    seen: np.ndarray,
) -> tuple[int, int]:
    """Add one case's keys to `tally`, and list each number in `seen` when it is first met."""
    n_seen = 0
    for index in range(len(keys)):
        slot = _find(keys[index], table, terms)
        if learn and table[slot] == 0:
            n_terms += 1
            table[slot], terms[n_terms] = n_terms, keys[index]
        number = table[slot]
        count = tally[number]
        tally[number] = count + 1
        seen[np.uint64(n_seen)] = number
        n_seen += count == 0
    return n_terms, n_seen


@kernel
def _chi_squared(
    starts: np.ndarray,
    numbers: np.ndarray,
    counts: np.ndarray,
    n_terms: int,
    y: np.ndarray,
    shares: np.ndarray,
) -> np.ndarray:
    """Each term's statistic, against counts in proportion to the classes' `shares` of cases.

    The classes take turns, so that memory does not grow with their number.
    """
    observed, totals, squares = np.zeros(n_terms + 1), np.zeros(n_terms + 1), np.zeros(n_terms + 1)
    for label in range(len(shares)):
        for case in range(len(y)):
            if y[case] == label:
                for entry in range(np.uint64(starts[case]), np.uint64(starts[case + 1])):
                    observed[numbers[entry]] += counts[entry]
        for number in range(n_terms + 1):
            totals[number] += observed[number]
            squares[number] += observed[number] ** 2 / shares[label]
            observed[number] = 0.0
    for number in range(n_terms + 1):
        squares[number] = max(squares[number] / totals[number] - totals[number], 0.0)
    return squares[1:]


@kernel
def _select(
    starts: np.ndarray, numbers: np.ndarray, counts: np.ndarray, keep: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Sparse rows with only the terms to `keep`, numbered from 0. Overwrites its input."""
    columns, n_columns = np.empty(len(keep) + 1, np.int32), 0
    columns[0] = -1
    for index in range(len(keep)):
        columns[index + 1] = n_columns if keep[index] else -1
        n_columns += keep[index]
    new_starts, n_kept = np.zeros(len(starts), np.int32), 0
    for case in range(len(starts) - 1):
        for entry in range(np.uint64(starts[case]), np.uint64(starts[case + 1])):
            column = columns[numbers[entry]]
            numbers[np.uint64(n_kept)], counts[np.uint64(n_kept)] = column, counts[entry]
            n_kept += column >= 0
        new_starts[case + 1] = n_kept
    return new_starts, numbers[:n_kept].view(np.int32), counts[:n_kept]
