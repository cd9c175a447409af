"""A few lines on what a dataset holds, so that a misreading is seen before anything runs."""

import numpy as np

from tsclab.data.dataset import Dataset

MOST_CLASSES = 20


def overview(data: Dataset) -> str:
    """Describe the cases, channels, lengths, gaps, classes, groups and split, as plain text.

    The reader's ``notes`` are not included.
    """
    n_cases, n_channels, longest = data.shape
    shortest = data.lengths.min()
    length = (
        f"length {longest:,}" if shortest == longest else f"lengths {shortest:,} to {longest:,}"
    )
    gaps = np.array([np.isnan(case).sum() for case in data.X])
    in_cases = _count(np.count_nonzero(gaps), "case")
    classes = [f"{label} ({n:,})" for label, n in data.class_counts.items()]
    more = f", and {len(classes) - MOST_CLASSES:,} more" if len(classes) > MOST_CLASSES else ""
    lines = [
        f"{data.name}: {_count(n_cases, 'case')}, {_count(n_channels, 'channel')}, {length}, "
        + (f"{_count(gaps.sum(), 'gap')} in {in_cases}" if gaps.any() else "no gaps"),
        f"{len(classes):,} classes: {', '.join(classes[:MOST_CLASSES])}{more}",
    ]
    if data.groups is not None:
        sizes = np.unique(data.groups, return_counts=True)[1]
        fewest = f"{sizes.min():,} to " if sizes.min() < sizes.max() else ""
        lines.append(f"{_count(len(sizes), 'group')} of {fewest}{_count(sizes.max(), 'case')}")
    if data.is_test is not None:
        n_test = data.is_test.sum()
        lines.append(f"Given split: {n_cases - n_test:,} for training, {n_test:,} for testing")
    return "\n".join(lines)


def _count(n: int | np.integer, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
