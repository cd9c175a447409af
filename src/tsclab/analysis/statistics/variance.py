"""Sums of squares of categorical factors, for a design of any shape."""

from enum import StrEnum
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import cg, lsqr

from tsclab.analysis.levels import combination

NEGLIGIBLE = 1e-7
COLUMNS = ["term", "kind", "share"]


class Term(StrEnum):
    """What a share of the variance belongs to."""

    MAIN = "main"
    PAIR = "interaction"
    RESIDUAL = "residual"


def decompose(design: pd.DataFrame, score: pd.Series) -> pd.DataFrame:
    """Split the variance of `score` among the columns of `design` and their pairs.

    A term's share is what it adds to a least-squares fit: first the factors, then the pairs. Of
    each, those with the source enter first, so that a factor that only some sources have gets no
    credit for how sources differ. Off a full grid the order within a stage matters, so each stage
    runs forwards and backwards, and the two are averaged.
    """
    centred = (score - score.mean()).to_numpy()
    if design.empty or np.ptp(centred) < 1e-12:
        return pd.DataFrame(columns=COLUMNS)
    centred = centred / np.linalg.norm(centred)
    factors = list(design)
    design = pd.DataFrame({f: pd.factorize(design[f], use_na_sentinel=False)[0] for f in factors})
    stages = [
        [term for term in combinations(factors, size) if ("source" in term) == of_source]
        for size in (1, 2)
        for of_source in (True, False)
    ]
    fit = _LeastSquares(design, [term for stage in stages for term in stage], centred)

    rows = []
    entered: list[tuple[str, ...]] = []
    for stage in stages:
        shares = (fit.gains(entered, stage) + fit.gains(entered, stage[::-1])[::-1]) / 2
        rows += [
            (" \N{MULTIPLICATION SIGN} ".join(term), Term.PAIR if term[1:] else Term.MAIN, share)
            for term, share in zip(stage, shares, strict=True)
        ]
        entered += stage
    cell = combination(design, factors).to_numpy()
    between_cells = (np.bincount(cell, centred) ** 2 / np.bincount(cell)).sum()
    rows.append(("higher order", Term.RESIDUAL, between_cells - fit.explained(entered)))
    rows.append(("replicates", Term.RESIDUAL, 1 - between_cells))

    table = pd.DataFrame(rows, columns=COLUMNS)
    table = table[(table["kind"] == Term.MAIN) | (table["share"] > NEGLIGIBLE)]
    table["share"] = table["share"].clip(lower=0)
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def two_way_fit(
    first: np.ndarray, second: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A number per code of `first` and of `second`, whose sums fit `values` by least squares.

    Those of `second` average 0, so on a full grid those of `first` are its plain means.
    """
    a, b = _indicators(first), _indicators(second)
    # Starting from the plain means, a fit with nothing to link two parts leaves them as they are.
    start = np.concatenate([a.T @ values, np.zeros(b.shape[1])])
    fitted = lsqr(sparse.hstack([a, b]), values, x0=start, atol=1e-12, btol=1e-12)[0]
    by_first = fitted[: a.shape[1]] / np.sqrt(np.bincount(first))
    by_second = fitted[a.shape[1] :] / np.sqrt(np.bincount(second))
    return by_first + by_second.mean(), by_second - by_second.mean()


class _LeastSquares:
    """Fits of `target` on the indicators of any of `terms`, from one sparse Gram matrix."""

    def __init__(
        self, design: pd.DataFrame, terms: list[tuple[str, ...]], target: np.ndarray
    ) -> None:
        blocks = [_indicators(combination(design, list(term)).to_numpy()) for term in terms]
        edges = np.cumsum([block.shape[1] for block in blocks])
        self.columns = dict(zip(terms, np.split(np.arange(edges[-1]), edges[:-1]), strict=True))
        indicators = sparse.hstack(blocks, format="csr")
        # Indicators are collinear. A trace of ridge makes the system definite.
        self.gram = (indicators.T @ indicators + 1e-10 * sparse.eye_array(edges[-1])).tocsr()
        self.moments = indicators.T @ target

    def explained(self, terms: list[tuple[str, ...]]) -> float:
        """The sum of squares that `terms` explain together."""
        if not terms:
            return 0.0
        columns = np.concatenate([self.columns[term] for term in terms])
        moments = self.moments[columns]
        return float(moments @ cg(self.gram[columns][:, columns], moments, rtol=0, atol=1e-8)[0])

    def gains(self, entered: list[tuple[str, ...]], terms: list[tuple[str, ...]]) -> np.ndarray:
        """What each of `terms` adds, in turn, to those that have `entered`."""
        return np.diff([self.explained(entered + terms[:n]) for n in range(len(terms) + 1)])


def _indicators(codes: np.ndarray) -> sparse.csr_array:
    """A column of unit length per code."""
    heights = np.bincount(codes)[codes] ** -0.5
    return sparse.csr_array((heights, codes, np.arange(len(codes) + 1)))
