"""Fast equals of tsfresh's calculators on the Fourier transform."""

import numpy as np
from scipy.signal import welch

from tsclab.models.features.tsfresh import library
from tsclab.models.features.tsfresh.library import Parameters


def fft_coefficient(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Real part, imaginary part, modulus or angle of Fourier coefficients."""
    z = take_coefficients(np.fft.rfft(X), parameters)
    parts = {"real": z.real, "imag": z.imag, "abs": np.abs(z), "angle": np.angle(z, deg=True)}
    return np.column_stack([parts[p["attr"]][:, i] for i, p in enumerate(parameters)])


def spkt_welch_density(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Welch's power density at some frequencies."""
    return take_coefficients(_density(X), parameters)


def fourier_entropy(X: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Entropy of a histogram of Welch's power density."""
    binnings = [{"max_bins": p["bins"]} for p in parameters]
    return np.array(
        [
            library.calculate("binned_entropy", power / power.max(), binnings)
            for power in _density(X)
        ]
    )


def take_coefficients(values: np.ndarray, parameters: Parameters) -> np.ndarray:
    """Each column's "coeff" along the last axis of `values`, or NaN where that is past the end."""
    wanted = np.array([p["coeff"] for p in parameters])
    taken = values.take(wanted, axis=-1, mode="clip")
    taken[..., wanted >= values.shape[-1]] *= np.nan  # In a complex number, both parts.
    return taken


def _density(X: np.ndarray) -> np.ndarray:
    return welch(X, nperseg=min(X.shape[1], 256))[1]
