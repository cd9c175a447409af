"""A few lines on what a dataset holds, so that a misreading is seen before anything runs."""

from textwrap import wrap

import numpy as np

from tsclab.data.dataset import Dataset
from tsclab.data.files.inference.labels import WAYS_TO_LABEL
from tsclab.data.files.reading import Reading, check_classes
from tsclab.data.files.schema import rate_text
from tsclab.data.files.tables.cells import counted
from tsclab.errors import InputError

MOST_CLASSES = 20
MOST_SHOWN = 4


def overview(data: Dataset) -> str:
    """Describe the cases, channels, lengths, gaps, classes, groups and split, as plain text.

    The reader's ``notes`` are not included.
    """
    n_cases, n_channels, longest = data.shape
    shortest = data.lengths.min()
    length = (
        f"length {longest:,}" if shortest == longest else f"lengths {shortest:,} to {longest:,}"
    )
    length += f" at {rate_text(data.rate)}" if data.rate else ""
    if isinstance(data.X, np.ndarray):
        gaps = np.isnan(data.X).sum(axis=(1, 2))
    else:
        gaps = np.array([np.isnan(case).sum() for case in data.X])
    in_cases = counted(np.count_nonzero(gaps), "case")
    classes = [f"{label} ({n:,})" for label, n in data.class_counts.items()]
    more = f", and {len(classes) - MOST_CLASSES:,} more" if len(classes) > MOST_CLASSES else ""
    lines = [
        f"{data.name}: {counted(n_cases, 'case')}, {counted(n_channels, 'channel')}, {length}, "
        + (f"{counted(gaps.sum(), 'gap')} in {in_cases}" if gaps.any() else "no gaps"),
    ]
    if list(data.class_counts) != [""]:
        lines.append(f"{counted(len(classes), 'class')}: {', '.join(classes[:MOST_CLASSES])}{more}")
    if data.places is not None:
        lines.append(f"Windows of {counted(len(set(data.places.recording)), 'recording')}")
    if data.groups is not None:
        sizes = np.unique(data.groups, return_counts=True)[1]
        fewest = f"{sizes.min():,} to " if sizes.min() < sizes.max() else ""
        lines.append(f"{counted(len(sizes), 'group')} of {fewest}{counted(sizes.max(), 'case')}")
    if data.is_test is not None:
        n_test = data.is_test.sum()
        lines.append(f"Given split: {n_cases - n_test:,} for training, {n_test:,} for testing")
    return "\n".join(lines)


def describe(reading: Reading) -> str:
    """The overview, the schema, the notes and the first values of a few cases."""
    data = reading.as_it_is()
    notes = list(data.notes)
    try:
        notes += (
            check_classes(data)
            if reading.about.y is not None
            else [f"It is unlabelled. {WAYS_TO_LABEL}"]
        )
    except InputError as error:
        notes.append(str(error))
    parts = {
        "Schema": str(reading.schema).splitlines(),
        "Notes": [line for note in notes for line in wrap(note, 78, subsequent_indent="  ")],
        "Preview": _preview(data),
    }
    sections = ("\n  ".join([title, *lines]) for title, lines in parts.items() if lines)
    return "\n\n".join([overview(data), *sections])


def _preview(data: Dataset) -> list[str]:
    """The first case of each of the first classes."""
    lines = []
    names = data.channels or [f"channel {i + 1}" for i in range(data.shape[1])]
    width = max(map(len, names[:MOST_SHOWN]))
    for case in np.sort(np.unique(data.y, return_index=True)[1])[:3]:
        about = {"id": data.ids, "label": data.y, "group": data.groups}
        known = {name: str(values[case]) for name, values in about.items() if values is not None}
        lines.append(", ".join(f"{name} {value}" for name, value in known.items() if value))
        for name, values in zip(names[:MOST_SHOWN], data.X[case], strict=False):
            shown = "".join(f"{value:>10.4g}" for value in values[:5])
            lines.append(f"  {name:<{width}}{shown}{' ...' * (len(values) > 5)}")
        if len(names) > MOST_SHOWN:
            lines.append(f"  and {counted(len(names) - MOST_SHOWN, 'more channel')}")
    return lines
