"""Count words and bigrams, and keep those whose counts depend on the class.

A term is a 64-bit key: a word in the low half and, for a bigram, one more than the word a window
earlier in the high half. No bigram can be taken for a word or for another bigram.

Terms are numbered from 1 in a hash table with linear probing. Number 0 marks an empty slot, and
collects the terms that a fixed vocabulary lacks, so that counting needs no branch for them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from tsclab.models.kernels import kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2^64 over the golden ratio: the high bits of a key's product with it are well spread."""

NO_TERMS = np.empty(0, np.uint64)


class Bag(NamedTuple):
    """The training cases' counts as sparse columns: where each term starts, cases and counts.

    Bags are most of a large fit's memory, so they keep the narrowest types that hold them.
    """

    starts: np.ndarray
    cases: np.ndarray
    counts: np.ndarray

    def widened(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The three arrays in one set of types, so that a kernel is compiled only once."""
        return self.starts, self.cases.astype(np.uint32), self.counts.astype(np.uint32)

    def weights(self, combinations: np.ndarray) -> np.ndarray:
        """The (n_terms, n_problems) sums of counts, weighted by a row for each case."""
        return _weighted_sums(*self.widened(), combinations)


class Vocabulary(NamedTuple):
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

    def scores(self, words: np.ndarray, weights: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The product of the counts of `words` with each matrix of `weights`, a row per term."""
        _, *rows = _count(words, self.mask, self.lag, self.terms, False)
        return [_weighted_sums(*rows, np.vstack([np.zeros(w.shape[1]), w])) for w in weights]


def learn_vocabulary(
    words: np.ndarray, y: np.ndarray, mask: int, lag: int, p_threshold: float
) -> tuple[Vocabulary, Bag]:
    """The terms with a chi-squared p-value of at most `p_threshold`, and their bag."""
    terms, *rows = _count(words, mask, lag, NO_TERMS, True)
    shares = np.bincount(y) / len(y)
    keep = _chi_squared(*rows, len(terms), y, shares) >= chdtri(len(shares) - 1, p_threshold)
    starts, *entries = _kept_columns(*rows, keep)
    narrow = (array.astype(np.min_scalar_type(array.max(initial=0))) for array in entries)
    return Vocabulary(mask, lag, terms[keep]), Bag(starts, *narrow)


@kernel
def _count(
    words: np.ndarray, mask: int, lag: int, known: np.ndarray, learn: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The terms, then sparse rows: where each case starts, term numbers and their counts."""
    n_cases, n_words = words.shape
    keys = np.empty(n_words + (max(n_words - lag, 0) if lag else 0), np.uint64)
    most_terms = n_cases * len(keys) if learn else len(known)
    # Room for the worst case, of which only the pages that are written take up memory. As one
    # block it is recycled by the allocator, where several would be handed back to the system.
    room = np.empty((5, 2 * (max(most_terms, n_cases * len(keys)) // 2 + 1)), np.uint32)
    terms, tally, numbers, counts = room[:2].ravel().view(np.uint64), room[2], room[3], room[4]
    starts = np.zeros(n_cases + 1, np.uint64)
    n_terms = len(known)
    for index in range(n_terms):
        terms[index + 1] = known[index]
    table = np.empty(0, np.uint32)
    for case in range(n_cases):
        needed = min(n_terms + len(keys), most_terms)
        if len(table) <= 3 * needed:
            table = _hash_table(terms[: n_terms + 1], 6 * needed)
            tally[: len(table) // 3 + 1] = 0
        _keys(words[case], mask, lag, keys)
        start = starts[case]
        n_terms, n_seen = _tally(keys, table, terms, n_terms, learn, tally, numbers[start:])
        starts[case + 1] = start + np.uint64(n_seen)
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
    size = 2**15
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
    terms[0] = key  # an empty slot now matches too, so one predictable test ends the search
    while terms[table[slot]] != key:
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
        number = table[slot]
        if learn and number == 0:
            n_terms += 1
            table[slot] = number = np.uint32(n_terms)
            terms[number] = keys[index]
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
                for entry in range(starts[case], starts[case + 1]):
                    observed[numbers[entry]] += counts[entry]
        for number in range(n_terms + 1):
            totals[number] += observed[number]
            squares[number] += observed[number] ** 2 / shares[label]
            observed[number] = 0.0
    for number in range(n_terms + 1):
        squares[number] = max(squares[number] / totals[number] - totals[number], 0.0)
    return squares[1:]


@kernel
def _kept_columns(
    starts: np.ndarray, numbers: np.ndarray, counts: np.ndarray, keep: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Turn sparse rows into the sparse columns of the terms to `keep`.

    The entries of the other terms all land on one spare place at the end, which saves a branch.
    """
    places, strides = np.zeros(len(keep) + 1, np.uint64), np.zeros(len(keep) + 1, np.uint8)
    for entry in range(starts[-1]):
        places[numbers[entry]] += np.uint64(1)
    term_starts, n_kept = np.zeros(len(keep) + 1, np.uint64), 0
    for index in range(len(keep)):
        term_starts[n_kept + 1] = term_starts[n_kept] + places[index + 1]
        places[index + 1], strides[index + 1] = term_starts[n_kept], keep[index]
        n_kept += keep[index]
    spare = term_starts[n_kept]
    for number in range(len(places)):
        places[number] = places[number] if strides[number] else spare
    cases = np.empty(np.int64(spare) + 1, np.uint32)
    term_counts = np.empty_like(cases)
    for case in range(len(starts) - 1):
        for entry in range(starts[case], starts[case + 1]):
            number = numbers[entry]
            place = places[number]
            cases[place], term_counts[place] = case, counts[entry]
            places[number] = place + strides[number]
    return term_starts[: n_kept + 1].copy(), cases[:-1], term_counts[:-1]


@kernel
def _weighted_sums(
    starts: np.ndarray, indices: np.ndarray, counts: np.ndarray, dense: np.ndarray
) -> np.ndarray:
    """The product of sparse rows with a dense matrix."""
    sums = np.empty((len(starts) - 1, dense.shape[1]))
    for row in range(len(sums)):
        for column in range(dense.shape[1]):
            total = 0.0
            for entry in range(starts[row], starts[row + 1]):
                total += counts[entry] * dense[indices[entry], column]
            sums[row, column] = total
    return sums
