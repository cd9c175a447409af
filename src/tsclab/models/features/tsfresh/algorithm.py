"""tsfresh's features, an optional relevance filter, and a random forest.

Christ, Braun, Neuffer and Kempa-Liehr (2018), "Time Series FeatuRe Extraction on basis of Scalable
Hypothesis tests (tsfresh - A Python package)", Neurocomputing 307.
"""

from dataclasses import dataclass

import numpy as np

from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.features.tsfresh.selection import Imputer, relevant_columns
from tsclab.models.prediction import Prediction
from tsclab.models.scaling import Scaling
from tsclab.models.trees.forest import Forest, grow_forest
from tsclab.models.trees.grow import first_draw

Features = dict[str, np.ndarray]
"""Per calculator, its (n_cases, n_channels, n_columns) values."""


@dataclass(frozen=True)
class Pipeline:
    """What one setting has learnt from a training fold."""

    impute: Imputer
    columns: np.ndarray
    scaling: Scaling
    forest: Forest

    def probabilities(self, table: np.ndarray) -> np.ndarray:
        table = self.impute(table)[:, self.columns]
        return self.forest.probabilities(self.scaling(table))


class TSFreshAlgorithm(Algorithm[Features, list[Pipeline]]):
    """Each calculator runs once per dataset, whichever settings use it."""

    holds_gil = True

    def draw(self, clock: Clock) -> None:
        from tsclab.models.features.tsfresh.library import feature_set

        self.calculators = [feature_set(s.default_fc_parameters) for s in self.settings]

    def prepare(self, X: np.ndarray, clock: Clock) -> Features:
        from tsclab.models.features.tsfresh.extraction import extract

        needed = {name: p for calculators in self.calculators for name, p in calculators.items()}
        features = {}
        for name, parameters in needed.items():
            with clock.charge(i for i, used in enumerate(self.calculators) if name in used):
                features[name] = extract(name, parameters, X, self.n_threads)
        return features

    def join(self, parts: list[Features]) -> Features:
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def fit(
        self, prepared: Features, rows: np.ndarray, y: np.ndarray, clock: Clock
    ) -> list[Pipeline]:
        pipelines = []
        for i in range(len(self.settings)):
            with clock.charge([i]):
                pipelines.append(self._fit_setting(i, prepared, rows, y))
        return pipelines

    def predict(
        self, fitted: list[Pipeline], prepared: Features, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        predictions = []
        for i, pipeline in enumerate(fitted):
            with clock.charge([i]):
                scores = pipeline.probabilities(self.table(i, prepared, rows))
                predictions.append(Prediction.from_probabilities(scores))
        return predictions

    def table(self, setting: int, prepared: Features, rows: np.ndarray) -> np.ndarray:
        """A setting's features in aeon's column order, which sorts channel numbers as text."""
        table = np.concatenate([prepared[name][rows] for name in self.calculators[setting]], axis=2)
        return table[:, sorted(range(self.n_channels), key=str)].reshape(len(rows), -1)

    def _fit_setting(self, i: int, prepared: Features, rows: np.ndarray, y: np.ndarray) -> Pipeline:
        setting, table = self.settings[i], self.table(i, prepared, rows)
        impute = Imputer.fit(table)
        table = impute(table)
        columns = np.arange(table.shape[1])
        if setting.relevant_feature_extractor and len(relevant := relevant_columns(table, y)):
            columns = relevant
        table = table[:, columns]
        scaling = Scaling.none()
        if setting.rescale:
            extents = np.concatenate(
                [prepared[end][rows] for end in ("minimum", "maximum")], axis=2
            )
            scaling = Scaling.of_features(table, extents)
        table = scaling(table)
        forest = grow_forest(table, y, setting.n_estimators, first_draw(self.seed), self.n_threads)
        return Pipeline(impute, columns, scaling, forest)
