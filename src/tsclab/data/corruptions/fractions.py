"""Fewer cases or subjects to train on, and fewer cases to test on."""

from typing import Self

import numpy as np
from pydantic import Field

from tsclab.data.corruptions.base import Corruption, Labels, Outline, rank_in_class
from tsclab.errors import InputError


class _Fraction(Corruption):
    """Each class keeps its share of a fold's cases, and two at the least."""

    @property
    def share_kept(self) -> float:
        return float(getattr(self, self.name))

    def keep(self, rows: np.ndarray, labels: Labels, rng: np.random.Generator) -> np.ndarray:
        codes = np.unique(labels.y[rows], return_inverse=True)[1]
        ranks = rank_in_class(codes, rng.random(len(labels.y))[rows])
        quota = np.maximum(2, np.round(self.share_kept * np.bincount(codes)))
        return rows[ranks < quota[codes]]


class TrainFraction(_Fraction):
    """Fewer training cases."""

    name, side, title = "train_fraction", "training", "share of training cases"

    train_fraction: float = Field(
        1, gt=0, le=1, description="Share of each class's training cases to keep."
    )


class TestFraction(_Fraction):
    """Fewer test cases, which makes many test views affordable."""

    name, side, title = "test_fraction", "test", "share of test cases"

    test_fraction: float = Field(
        1, gt=0, le=1, description="Share of each class's test cases to keep."
    )


class GroupFraction(_Fraction):
    """Fewer training subjects, each with all of its cases. No class is lost."""

    name, side, title = "group_fraction", "training", "share of training subjects"

    group_fraction: float = Field(
        1, gt=0, le=1, description="Share of the training subjects, or else recordings, to keep."
    )

    def bind(self, outline: Outline, rng: np.random.Generator) -> tuple[Self, Outline]:
        if not outline.n_subjects:
            raise InputError("group_fraction needs subjects: name their column with group.")
        return self, outline

    def keep(self, rows: np.ndarray, labels: Labels, rng: np.random.Generator) -> np.ndarray:
        assert labels.subjects is not None
        priority = rng.random(labels.subjects.max() + 1)
        present, subject = np.unique(labels.subjects[rows], return_inverse=True)
        cases = np.zeros((len(present), labels.y.max() + 1), int)
        np.add.at(cases, (subject, labels.y[rows]), 1)
        # Subjects are taken evenly from each class, which matters where each has only one.
        main = cases.argmax(axis=1)
        along = (rank_in_class(main, priority[present]) + 0.5) / np.bincount(main)[main]
        order = np.lexsort((priority[present], along))
        first_of_each_class = order[(cases[order] > 0).argmax(axis=0)]
        kept = np.union1d(order[: round(self.group_fraction * len(order))], first_of_each_class)
        return rows[np.isin(subject, kept)]
