import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.ndimage import gaussian_filter1d

import tsclab
from tsclab import Dataset
from tsclab.evaluation.overlaps import find_overlaps

SIGNALS = {
    "noise": lambda noise: noise,
    "walk": lambda noise: noise.cumsum(axis=-1),
    "smooth": lambda noise: 3 * gaussian_filter1d(noise, 3),
    "counts": lambda noise: noise.cumsum(axis=-1).round(),
}


def standardised(X):
    return (X - X.mean(axis=-1, keepdims=True)) / X.std(axis=-1, keepdims=True)


EDITS = {
    "none": lambda X, rng: X,
    "rounded": lambda X, rng: X.round(2),
    "scaled": lambda X, rng: X * rng.uniform(0.1, 10, (*X.shape[:2], 1)) + rng.normal(size=1),
    "standardised and rounded": lambda X, rng: standardised(X).round(2),
    "single precision": lambda X, rng: standardised(X).astype(np.float32).astype(float),
    "tiny units, far from zero": lambda X, rng: 1e-9 * (X + 1e6),
    "gaps": lambda X, rng: np.where(rng.random(X.shape) < 0.05, np.nan, X),
    "unequal": lambda X, rng: [x[:, : rng.integers(80, 101)] for x in X],
}


def windows(recordings, length, step, rng):
    """Shuffled windows, with the recording and the start of each."""
    cut = sliding_window_view(recordings, length, axis=-1)[:, :, ::step].swapaxes(1, 2)
    recording, number = np.divmod(rng.permutation(cut.shape[0] * cut.shape[1]), cut.shape[1])
    return cut[recording, number], recording, number * step


def found(X):
    return find_overlaps(Dataset(X, np.zeros(len(X))))


def n_joined(X):
    return len(X) - len(set(found(X).recording))


def assert_recovered(places, recording, start):
    """The same recordings, and the same starts but for where each recording is counted from."""
    origins = set(zip(places.recording, recording, places.start - start, strict=True))
    assert len(origins) == len(set(recording)) == len(set(places.recording))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("signal", SIGNALS)
def test_shuffled_windows_are_put_back_in_their_places(signal, edit):
    rng = np.random.default_rng(0)
    X, *truth = windows(SIGNALS[signal](rng.normal(size=(4, 1, 400))), 100, 25, rng)
    assert_recovered(found(EDITS[edit](X, rng)), *truth)


@pytest.mark.parametrize(("length", "step"), [(16, 1), (16, 8), (100, 90), (3000, 1500)])
def test_any_overlap_from_eight_points_is_found(length, step):
    rng = np.random.default_rng(1)
    X, *truth = windows(rng.normal(size=(3, 1, length + 40 * step)), length, step, rng)
    assert_recovered(found(X), *truth)


def test_windows_at_uneven_starts_are_found():
    rng = np.random.default_rng(2)
    start = rng.integers(0, 60, 50).cumsum()
    X = sliding_window_view(rng.normal(size=3000).cumsum(), 80)[start, None]
    assert_recovered(found(X), np.zeros(50), start)


def test_channels_may_be_scaled_apart_and_some_be_dead():
    rng = np.random.default_rng(3)
    recordings = rng.normal(size=(4, 6, 200)).cumsum(axis=-1)
    X, *truth = windows(recordings, 40, 20, rng)
    X = standardised(X).round(3)
    X[:, :3], X[:, 3] = 7, np.nan
    assert_recovered(found(X), *truth)


@pytest.mark.parametrize(("length", "jitter"), [(6, 1e-6), (32, 0), (32, 1e-3), (32, 0.05)])
def test_near_copies_lie_at_one_place(length, jitter):
    rng = np.random.default_rng(4)
    original = rng.permutation(120) % 30
    X = rng.normal(size=(30, 1, length))[original] + jitter * rng.normal(size=(120, 1, length))
    assert_recovered(found(X), original, 0)


def test_identical_series_are_joined_however_plain_unless_flat():
    X = np.array([[0.0, 1, 0], [5, 5, 5], [-0.0, 1, 0], [5, 5, 5], [1, 0, 0]])[:, None]
    recording = found(X).recording
    assert recording[0] == recording[2]
    assert len(set(recording)) == 4


@pytest.mark.parametrize(
    ("generator", "factors"),
    [
        *((name, {}) for name in ("waves", "shapelet", "interval", "dictionary", "elastic", "cbf")),
        ("autoregressive", {}),
        ("waves", {"classes": 7, "length": 30, "phase_jitter": 1}),
        ("waves", {"length": 100, "frequency_jitter": 0.1, "amplitude_jitter": 0.5}),
        ("dictionary", {"length": 80, "shape_length": 5}),
        ("elastic", {"classes": 5, "length": 20}),
        ("shapelet", {"classes": 5, "length": 30, "noise_type": "student-t"}),
        ("cbf", {"length": 16, "channels": 3, "noise_type": "autoregressive"}),
    ],
)
def test_generated_cases_are_alike_but_no_copies(generator, factors):
    assert n_joined(tsclab.simulate(generator, noise=0.01, cases=140, seed=0, **factors)[0]) == 0


def test_shapes_that_were_measured_twice_and_rounded_are_no_copies():
    X, _ = tsclab.simulate("waves", classes=["sin", "triangle"], length=100, noise=0.01, seed=0)
    assert n_joined(X.round(2)) == 0


def test_flat_stretches_and_cycles_that_match_exactly_prove_nothing():
    rng = np.random.default_rng(5)
    for idle in (np.zeros(120), np.tile([0.0, 1, 1, 0, 2], 24)):
        X = np.tile(idle, (100, 1, 1))
        X[..., 50:70] = rng.integers(0, 50, (100, 1, 20))
        assert n_joined(X) == 0


def test_a_channel_that_all_cases_share_joins_none():
    rng = np.random.default_rng(6)
    X = rng.normal(size=(60, 2, 50))
    X[:, 0] = rng.normal(size=50)
    assert n_joined(X) == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [1, 2, 4, 5, 7, 9])
def test_tiny_empty_and_huge_series_are_no_trouble(length):
    rng = np.random.default_rng(8)
    X = [*rng.normal(size=(3, 2, length)), np.full((2, length), np.nan), np.ones((2, 1))]
    assert n_joined([*X, 1e300 * rng.normal(size=(2, length))]) == 0
