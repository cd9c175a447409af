"""The names by which a study asks for a built-in model."""

from typing import NamedTuple


class Entry(NamedTuple):
    module: str
    class_name: str
    summary: str


BUILT_IN = {
    "naive": Entry("naive", "NaiveClassifier", "Guesses, every class equally often"),
    "naive_weighted": Entry(
        "naive", "WeightedNaiveClassifier", "Guesses, in proportion to the training classes"
    ),
    "centroid": Entry(
        "centroid", "CentroidClassifier", "Nearest class mean, on denoised Fourier coefficients"
    ),
    "rocket": Entry("rocket", "RocketClassifier", "Random convolutions and a ridge classifier"),
    "weasel": Entry("weasel", "WEASEL", "Counts of Fourier words and a logistic regression"),
    "catch22": Entry("catch22", "Catch22Classifier", "The catch22 features and a random forest"),
    "tsfresh": Entry("tsfresh", "TSFreshClassifier", "tsfresh's features and a random forest"),
    "tsf": Entry("tsf", "TimeSeriesForestClassifier", "Trees on summaries of random intervals"),
    "cnn": Entry("cnn", "CNNClassifier", "A small convolutional network"),
}
