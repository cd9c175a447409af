"""Other compiled libraries' versions of the built-in models, as estimators on 3-D arrays.

Where a library's transform is used, it is followed by the ridge that aeon uses.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


class WithRidge:
    """`learn(X, y)` returns the function that gives features."""

    def __init__(self, learn: Callable[..., Any], scaler: Any = None) -> None:
        self.learn = learn
        self.ridge = make_pipeline(
            scaler or StandardScaler(), RidgeClassifierCV(np.logspace(-3, 3, 10))
        )

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.features = self.learn(X, y)
        self.ridge.fit(self.features(X), y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.ridge.predict(self.features(X))


class Nearest:
    """`distances(test, train)` gives a matrix for series of one channel."""

    def __init__(self, distances: Callable[..., Any]) -> None:
        self.distances = distances

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.X, self.y = X.squeeze(1), y
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.y[np.argmin(self.distances(X.squeeze(1), self.X), axis=1)]


def sktime_cython(model: str, random_state: int) -> WithRidge:
    from sktime_cython.transformations import rocket

    def learn(X: np.ndarray, y: np.ndarray) -> Any:
        if model == "minirocket":
            drawn = rocket.rocket_fit(X.astype(np.float32), random_state=random_state)
            return lambda X: rocket.rocket_transform(X.astype(np.float32), drawn)
        drawn = rocket.multirocket_fit(X.astype(np.float32), 10_000, random_state=random_state)
        return lambda X: rocket.multirocket_transform(X.astype(np.float32), drawn)

    return WithRidge(learn)


def wildboar(model: str, random_state: int) -> WithRidge:
    from sklearn.utils import check_array
    from wildboar import transform
    from wildboar.datasets.preprocess import SparseScaler
    from wildboar.utils import validation

    # wildboar 1.2 passes an argument by a name that scikit-learn has since changed.
    validation.sklearn_check_array = lambda *arguments, force_all_finite=True, **others: (
        check_array(*arguments, ensure_all_finite=force_all_finite, **others)
    )
    drawn = {
        "rocket": transform.RocketTransform(10_000),
        "hydra": transform.HydraTransform(),
        "rdst": transform.DilatedShapeletTransform(10_000, metric="manhattan", shapelet_size=[11]),
    }[model].set_params(random_state=random_state)

    def learn(X: np.ndarray, y: np.ndarray) -> Any:
        return drawn.fit(X, np.unique(y, return_inverse=True)[1]).transform

    return WithRidge(learn, SparseScaler() if model == "hydra" else None)


def dtaidistance(model: str, random_state: int) -> Nearest:
    from dtaidistance import dtw

    def distances(test: np.ndarray, train: np.ndarray) -> np.ndarray:
        block = (0, len(test)), (len(test), len(test) + len(train))
        both = np.concatenate([test, train])
        found = dtw.distance_matrix_fast(
            both, block, compact=True, parallel=False, use_pruning=True
        )
        return np.reshape(found, (len(test), len(train)))

    return Nearest(distances)


def tsdistances(model: str, random_state: int) -> Nearest:
    from tsdistances import dtw_distance

    return Nearest(lambda test, train: dtw_distance(test, train, par=False))


PEERS: dict[str, tuple[Callable[[str, int], Any], list[str]]] = {
    "sktime_cython": (sktime_cython, ["minirocket", "multirocket"]),
    "wildboar": (wildboar, ["rocket", "hydra", "rdst"]),
    "dtaidistance": (dtaidistance, ["dtw"]),
    "tsdistances": (tsdistances, ["dtw"]),
}
"""By the name that each is imported under: what makes its estimators, and for which models."""
