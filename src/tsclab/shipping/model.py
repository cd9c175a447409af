"""A model that is fitted, calibrated and ready for new cases."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tsclab.data.conform import LengthPolicy
from tsclab.data.files import Reading
from tsclab.data.files.schema import rate_text
from tsclab.errors import InputError
from tsclab.evaluation.decision import balanced_labels
from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.shipping.calibration import Recalibration, as_probabilities
from tsclab.shipping.file.container import read_file, write_file
from tsclab.shipping.inputs import Inputs
from tsclab.shipping.predictions import Predictions

BATCH_VALUES = 2**20
"""Cases are predicted in batches of about this many values, since their features are far larger."""

SAVE_WITH_PICKLE = (
    "Only built-in models can be saved as a model file. Save an outside estimator from Python, "
    'with pickle.dump(model, open("model.pickle", "xb")), where model is what tsclab.fit or '
    "best_model returns. Open such a file only if you trust it, with the same library versions."
)


@dataclass(frozen=True, eq=False, repr=False)
class FittedModel:
    """A classifier that `fit`, `load_model` or `Results.best_model` returns.

    Wherever it takes `X`, that may be series as `compare` takes them, a `Dataset`, or a source
    with reading options. A source is read as the training data was, and needs no labels.

    Attributes
    ----------
    name : str
        The built-in model's name, or an outside estimator's class.
    classes_ : ndarray
        The training labels, in the order of the probabilities.
    class_counts : ndarray
        The training cases of each class.
    balanced : bool
        Whether it predicts as if all classes were equally frequent.
    calibration_note : str
        How its probabilities were calibrated.
    weights : dict or None
        For a model that combines others, each one's share.
    """

    name: str
    built_in: bool
    classes_: np.ndarray
    class_counts: np.ndarray
    balanced: bool
    inputs: Inputs
    unequal_lengths: LengthPolicy
    algorithm: Algorithm
    fitted: Any
    recalibration: Recalibration | None
    calibration_note: str
    weights: dict[str, float] | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters of the estimator that was fitted."""
        setting = self.algorithm.settings[0]
        return setting.get_params() if hasattr(setting, "get_params") else dict(vars(setting))

    @property
    def estimator_(self) -> Any:
        """The fitted outside estimator. It knows each class by its position in `classes_`."""
        if self.built_in:
            raise AttributeError("Only an outside estimator is kept as one. See `parameters`.")
        return self.fitted.estimators[0]

    def predict(self, X: Any, **reading: Any) -> np.ndarray:
        """The class of each case. It warns of cases that lie far outside the training data."""
        return _warned(self.classify(X, **reading)).predicted

    def predict_proba(self, X: Any, **reading: Any) -> np.ndarray:
        """The (n_cases, n_classes) calibrated probabilities. It warns as `predict` does."""
        return _warned(self.classify(X, **reading)).probabilities

    def classify(self, X: Any, **reading: Any) -> Predictions:
        """Each case's ids, class and probabilities, and whether it is unusual.

        Raises
        ------
        InputError
            If a channel is missing, or a series is under half as long as any in training.
        """
        return self.classify_read(self.inputs.read(X, reading))

    def score(self, X: Any, y: Any = None, **reading: Any) -> float:
        """The accuracy on `X`, whose labels are `y` or its own."""
        cases = self.inputs.read(X, reading, labelled=y is None)
        truth = cases.about.y if y is None else np.ravel(y)
        if truth is None or len(truth) != len(cases.X):
            raise InputError(f"A score needs a label for each of the {len(cases.X):,} cases.")
        predicted = _warned(self.classify_read(cases)).predicted
        return float(np.mean(self.codes(predicted) == self.codes(truth)))

    def save(self, path: str | Path) -> None:
        """Write a model file for `load_model`. An existing file is never overwritten."""
        if not self.built_in:
            raise InputError(SAVE_WITH_PICKLE)
        write_file(self, Path(path).expanduser())

    def codes(self, labels: np.ndarray) -> np.ndarray:
        """Each label's position in `classes_`, or -1. The number 1 is the label "1" or "1.0"."""
        ours, theirs = self.classes_, np.asarray(labels)
        by_text = pd.Index(ours.astype(str)).get_indexer(theirs.astype(str))
        numbers = pd.Index(pd.to_numeric(ours, errors="coerce"))
        if numbers.hasnans or not numbers.is_unique:
            return by_text
        return np.maximum(by_text, numbers.get_indexer(pd.to_numeric(theirs, errors="coerce")))

    def classify_read(self, cases: Reading) -> Predictions:
        """As `classify`, for cases that `inputs` has read."""
        size = max(1, BATCH_VALUES // (self.inputs.n_channels * self.inputs.longest))
        batches = [self._answer(cases.X[i : i + size]) for i in range(0, len(cases.X), size)]
        labels, probabilities, unusual = map(np.concatenate, zip(*batches, strict=True))
        predicted, notes = self.classes_[labels], tuple(dict.fromkeys(cases.notes))
        return Predictions(_ids(cases), self.classes_, predicted, probabilities, unusual, notes)

    def _answer(self, X: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The class is decided before calibration, and so exactly as a study decides it."""
        algorithm, clock = self.algorithm, Clock(1)
        prepared = algorithm.prepare(algorithm.conform(X, self.unequal_lengths), clock)
        [prediction] = algorithm.predict(self.fitted, prepared, np.arange(len(X)), clock)
        labels, shares = prediction.labels, as_probabilities(prediction, len(self.classes_))
        if self.balanced:
            labels = balanced_labels(shares, self.class_counts)
        if self.recalibration is not None:
            shares = self.recalibration(shares)
        return labels, shares, self.inputs.unusual(X)

    def __repr__(self) -> str:
        inputs, n_channels = self.inputs, self.inputs.n_channels
        lengths = " to ".join(f"{n:,}" for n in sorted({inputs.shortest, inputs.longest}))
        names = f" ({', '.join(inputs.channels)})" if 0 < len(inputs.channels) <= 12 else ""
        lines = [
            f"{self.name}, fitted on {self.class_counts.sum():,} cases of {len(self.classes_):,} "
            f"classes. It takes {n_channels:,} channel{'s' * (n_channels > 1)}{names} of {lengths} "
            f"points{f' at {rate_text(inputs.rate)}' if inputs.rate else ''}.",
            self.calibration_note,
        ]
        if self.weights:
            ranked = sorted(self.weights.items(), key=lambda item: -item[1])
            lines.append(f"Weights: {', '.join(f'{name} {w:.2f}' for name, w in ranked)}.")
        if self.balanced:
            lines.append("It predicts as if all classes were equally frequent.")
        return "\n".join(lines)


def load_model(path: str | Path) -> FittedModel:
    """Open a model file. It holds only data, and nothing in it is run.

    Raises
    ------
    InputError
        If it is no model file, is damaged or too large, or needs a later tsclab.
    """
    model = read_file(Path(path).expanduser())
    if not isinstance(model, FittedModel):
        raise InputError(f"{path} holds no model.")
    return model


def _ids(cases: Reading) -> pd.DataFrame:
    """The source's own. Cases that have none are numbered, and a lone recording is named."""
    ids = cases.about.ids or {"case": 1 + np.arange(len(cases.X))}
    if cases.places is not None and next(iter(ids)) == "start":
        ids = {"recording": cases.places.recording} | ids
    return pd.DataFrame(ids)


def _warned(predictions: Predictions) -> Predictions:
    if warning := predictions.warning():
        warnings.warn(warning, stacklevel=3)
    return predictions
