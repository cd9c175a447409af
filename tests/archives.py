"""Small archives on disk, in the UCR archive's layout."""

import numpy as np

from tsclab.hashing import seeded


def write_problem(folder, name, X, y, n_train):
    (folder / name).mkdir(parents=True)
    for part, rows in {"TRAIN": slice(n_train), "TEST": slice(n_train, None)}.items():
        np.savetxt(folder / name / f"{name}_{part}.tsv", np.c_[y[rows], X[rows]], "%.5g", "\t")


def problem(name, classes=2, cases=60, imbalance=1):
    """Noisy series of 24 points. The first 2 * `classes` cases hold every class."""
    rng = seeded(name)
    shares = np.r_[imbalance, np.ones(classes - 1)]
    rest = rng.permutation(
        np.repeat(np.arange(classes), np.ceil(cases * shares / shares.sum()).astype(int))
    )
    y = np.r_[np.tile(np.arange(classes), 2), rest][:cases]
    return 0.5 * rng.normal(size=(classes, 24))[y] + rng.normal(size=(cases, 24)), y + 1


def write_archive(folder, names, **options):
    """Each problem has 23 training cases and 37 test cases."""
    for name in names:
        write_problem(folder, name, *problem(name, **options), 23)
    return folder
