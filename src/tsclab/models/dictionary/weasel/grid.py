"""Fit a grid of WEASEL settings window by window, so that each piece of work is done once.

The settings that use a window size share its letters and words. Those that also agree on how
terms are counted share its bag, and the bag's part of the Gram matrix.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

import numpy as np

from tsclab.errors import InputError
from tsclab.models.algorithm import Algorithm
from tsclab.models.clock import Clock
from tsclab.models.dictionary.weasel.bags import Bag, Vocabulary, learn_vocabulary
from tsclab.models.dictionary.weasel.gram import DenseGram, SparseGram, lower_gram, suits_dense
from tsclab.models.dictionary.weasel.letters import learn_speller
from tsclab.models.dictionary.weasel.logistic import fit_logistic, probabilities
from tsclab.models.dictionary.weasel.words import Channel, Speller
from tsclab.models.kernels import Item, Result, thread_map
from tsclab.models.prediction import Prediction
from tsclab.models.scaling import Scaling

SMALLEST_WINDOW = 6
WINDOW_LIMIT = 100
LARGEST_VALUE = 1e100
"""Sums of squares stay finite for values up to here."""

SPELLING_BASE = 32
"""Making words takes time in proportion to this plus the alphabet size, a pass for each cut."""

Users = tuple[int, ...]
"""The positions in the grid of the settings that need something."""


def window_sizes(n_timepoints: int, window_inc: int) -> range:
    """Series shorter than the limit on windows get every size."""
    step = window_inc if n_timepoints >= WINDOW_LIMIT else 1
    return range(SMALLEST_WINDOW, min(n_timepoints, WINDOW_LIMIT), step)


class Counting(NamedTuple):
    """The parameters that decide the bag of a window size."""

    alphabet_size: int
    bigrams: bool
    p_threshold: float


Source = tuple[bool, int]
"""Whether the series are rescaled, and which of their channels."""


@dataclass
class Window:
    """One window size on one channel, with each setting's (n_terms, n_problems) weights."""

    source: Source
    speller: Speller
    alphabet_sizes: dict[int, int]
    vocabularies: dict[Users, Vocabulary] = field(default_factory=dict)
    weights: dict[int, np.ndarray] = field(default_factory=dict)


class Model(NamedTuple):
    """A fitted grid, with the intercepts of each setting."""

    scalings: dict[bool, Scaling]
    windows: list[Window]
    intercepts: list[np.ndarray]


Bags = dict[Users, Bag]


class WeaselGrid(Algorithm[np.ndarray, Model]):
    """WEASEL's two stages. The letters depend on the labels, so all the work is in the second."""

    def prepare(self, X: np.ndarray, clock: Clock) -> np.ndarray:
        return X

    def fit(self, prepared: np.ndarray, rows: np.ndarray, y: np.ndarray, clock: Clock) -> Model:
        scalings = {setting.rescale: Scaling.none() for setting in self.settings}
        if True in scalings:
            with clock.charge(i for i, setting in enumerate(self.settings) if setting.rescale):
                # A window's level is its mean over its SD, which any sizeable offset drowns.
                scalings[True] = Scaling.of_extremes(prepared[rows], ordinary_offset=1)
        channels = self._channels(prepared, rows, scalings, clock)
        y = y.astype(np.int64)
        plans = {rescale: self._plan(rescale) for rescale in scalings}

        def learn(place: tuple[Source, int], clock: Clock) -> tuple[Window, Bags]:
            source, size = place
            return _learn_window(channels, source, y, size, plans[source[0]][size], clock)

        places = [(source, size) for source in channels for size in sorted(plans[source[0]])]
        learnt = self._spread(learn, places, clock)
        combinations = self._solve([bags for _, bags in learnt], y, clock)
        for window, bags in learnt:
            while bags:  # each bag makes way for its weights
                users, bag = bags.popitem()
                for setting in users:
                    with clock.charge([setting]):
                        weights = bag.weights(combinations[setting])
                        window.weights[setting] = weights.astype(np.float32)
        intercepts = [combination.sum(axis=0) for combination in combinations]
        return Model(scalings, [window for window, _ in learnt], intercepts)

    def predict(
        self, fitted: Model, prepared: np.ndarray, rows: np.ndarray, clock: Clock
    ) -> list[Prediction]:
        channels = self._channels(prepared, rows, fitted.scalings, clock)
        parts = self._spread(
            lambda window, clock: _score_window(window, channels, clock), fitted.windows, clock
        )
        predictions = []
        for setting, intercept in enumerate(fitted.intercepts):
            with clock.charge([setting]):
                scores = intercept + sum(part[setting] for part in parts if setting in part)
                predictions.append(Prediction.from_probabilities(probabilities(scores)))
        return predictions

    def _channels(
        self, X: np.ndarray, rows: np.ndarray, scalings: dict[bool, Scaling], clock: Clock
    ) -> dict[Source, Channel]:
        channels: dict[Source, Channel] = {}
        with clock.charge():
            for rescale, scaling in scalings.items():
                scaled = scaling(X[rows])
                if (largest := max(scaled.max(), -scaled.min())) > LARGEST_VALUE:
                    raise InputError(
                        f"WEASEL takes values up to {LARGEST_VALUE:g} in size, and these reach "
                        f"{largest:g}. Rescale the series."
                    )
                channels |= {(rescale, i): Channel(scaled[:, i]) for i in range(self.n_channels)}
        return channels

    def _plan(self, rescale: bool) -> dict[int, dict[Counting, Users]]:
        """For each window size, the ways in which it is counted, and for which settings."""
        plan: dict[int, dict[Counting, Users]] = defaultdict(lambda: defaultdict(tuple))
        for index, setting in enumerate(self.settings):
            if setting.rescale != rescale:
                continue
            counting = Counting(int(setting.alphabet_size), setting.bigrams, setting.p_threshold)
            for size in window_sizes(self.n_timepoints, setting.window_inc):
                plan[size][counting] += (index,)
        return plan

    def _solve(self, bags: list[Bags], y: np.ndarray, clock: Clock) -> list[np.ndarray]:
        """Each setting's weights, as a combination of the training cases."""
        own_bags = [
            [bag for window in bags for bag in _used_by(setting, window)]
            for setting in range(len(self.settings))
        ]
        dense = [suits_dense(len(y), sum(len(bag.cases) for bag in own)) for own in own_bags]
        shares = {}
        for users in dict.fromkeys(users for window in bags for users in window):
            if payers := [setting for setting in users if dense[setting]]:
                with clock.charge(payers):
                    group = (window[users] for window in bags if users in window)
                    shares[users] = lower_gram(group, len(y))
        combinations = []
        for setting, own in enumerate(own_bags):
            with clock.charge([setting]):
                gram = (
                    DenseGram(reduce(np.add, _used_by(setting, shares)))
                    if dense[setting]
                    else SparseGram(own, len(y), self.n_threads)
                )
                combinations.append(fit_logistic(gram, y))
        return combinations

    def _spread(
        self, work: Callable[[Item, Clock], Result], items: Sequence[Item], clock: Clock
    ) -> list[Result]:
        """Work on `items` in threads, each with its own clock, and charge the mean per thread."""
        jobs = [(item, Clock(len(self.settings))) for item in items]
        results = thread_map(lambda job: work(*job), jobs, self.n_threads)
        clock.seconds += sum(own.seconds for _, own in jobs) / min(self.n_threads, len(jobs))
        return results


def _used_by(setting: int, shared: dict[Users, Item]) -> list[Item]:
    return [item for users, item in shared.items() if setting in users]


@contextmanager
def _charge_spelling(clock: Clock, alphabet_sizes: dict[int, int]) -> Iterator[None]:
    """Charge work in the largest alphabet to each setting, less the cuts that it does not need."""
    whole = Clock(1)
    with whole.charge():
        yield
    costs = SPELLING_BASE + np.array(list(alphabet_sizes.values()))
    clock.seconds[list(alphabet_sizes)] += whole.seconds * costs / costs.max()


def _learn_window(
    channels: dict[Source, Channel],
    source: Source,
    y: np.ndarray,
    size: int,
    countings: dict[Counting, Users],
    clock: Clock,
) -> tuple[Window, Bags]:
    alphabet_sizes = {user: way.alphabet_size for way, users in countings.items() for user in users}
    with _charge_spelling(clock, alphabet_sizes):
        speller = learn_speller(channels[source], y, size, max(alphabet_sizes.values()))
        words = speller.spell(channels[source])
    window = Window(source, speller, alphabet_sizes)
    bags = {}
    for (alphabet_size, bigrams, p_threshold), users in countings.items():
        with clock.charge(users):
            window.vocabularies[users], bags[users] = learn_vocabulary(
                words, y, speller.mask(alphabet_size), size if bigrams else 0, p_threshold
            )
    return window, bags


def _score_window(
    window: Window, channels: dict[Source, Channel], clock: Clock
) -> dict[int, np.ndarray]:
    """What one window size adds to the scores of each setting that uses it."""
    with _charge_spelling(clock, window.alphabet_sizes):
        words = window.speller.spell(channels[window.source])
    scores: dict[int, np.ndarray] = {}
    for users, vocabulary in window.vocabularies.items():
        with clock.charge(users):
            weights = [window.weights[setting] for setting in users]
            scores.update(zip(users, vocabulary.scores(words, weights), strict=True))
    return scores
