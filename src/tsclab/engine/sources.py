"""What the store keeps of the user's data, so that results can be told in the user's terms."""

import numpy as np

from tsclab.data.corruptions.combined import channel_sd
from tsclab.data.dataset import Dataset
from tsclab.engine.plan import Plan
from tsclab.evaluation.units import timelines, windows_end_to_end
from tsclab.results.records import Example, SourceRecord

_EXAMPLE_CLASSES, _EXAMPLES_PER_CLASS, _EXAMPLE_VALUES = 12, 3, 200_000


def source_records(plan: Plan) -> dict[str, SourceRecord]:
    """A record for each source that was read. That of a study's only file has examples."""
    keys = list(dict.fromkeys(d.source.key for d in plan.datasets if not d.source.generated))
    records = {key: _record(plan.files.data[key]) for key in keys}
    if keys and len({dataset.source.sample for dataset in plan.datasets}) == 1:
        data = plan.files.data[keys[0]]
        records[keys[0]].update({"examples": _examples(data), "sd": channel_sd(data.X).tolist()})
    return records


def _record(data: Dataset) -> SourceRecord:
    n_cases, subjects = len(data.y), data.subjects
    names, codes = np.unique([] if subjects is None else subjects, return_inverse=True)
    known = timelines(data, np.arange(n_cases))
    return {
        "channels": list(data.channels),
        "rate": data.rate,
        "ids": None if data.ids is None else list(map(str, data.ids)),
        "subject_noun": "recording" if data.groups is None else "subject",
        "subject_names": list(map(str, names)),
        "subjects": None if subjects is None else codes.tolist(),
        "is_windowed": data.places is not None,
        "redundancy": float(n_cases / min(map(windows_end_to_end, known), default=n_cases)),
    }


def _examples(data: Dataset) -> list[Example]:
    """Evenly spaced cases of each class, taken a class at a time for as long as there is room."""
    labels = np.unique(data.y)[:_EXAMPLE_CLASSES]
    by_class = [np.flatnonzero(data.y == label) for label in labels]
    places = (np.arange(_EXAMPLES_PER_CLASS) + 0.5) / _EXAMPLES_PER_CLASS
    spaced = (int(rows[int(at * len(rows))]) for at in places for rows in by_class)
    cases = list(dict.fromkeys(spaced))
    fits = np.cumsum([data.X[case].size for case in cases]) <= _EXAMPLE_VALUES
    return [
        {"case": case, "label": str(data.y[case]), "values": data.X[case].tolist()}
        for case in cases[: fits.sum()]
    ]
