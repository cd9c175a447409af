"""The names by which a study asks for a built-in model."""

from typing import NamedTuple


class Entry(NamedTuple):
    """A class below `tsclab.models`. `tsclab list` shows the first line of its docstring."""

    module: str
    class_name: str


BUILT_IN = {
    "naive": Entry("baselines.naive", "NaiveClassifier"),
    "naive_weighted": Entry("baselines.naive", "WeightedNaiveClassifier"),
    "centroid": Entry("baselines.centroid", "CentroidClassifier"),
    "rocket": Entry("convolution.rocket", "RocketClassifier"),
    "minirocket": Entry("convolution.classifiers", "MiniRocketClassifier"),
    "multirocket": Entry("convolution.classifiers", "MultiRocketClassifier"),
    "hydra": Entry("convolution.classifiers", "HydraClassifier"),
    "mrhydra": Entry("convolution.classifiers", "MultiRocketHydraClassifier"),
    "weasel": Entry("dictionary.weasel", "WEASEL"),
    "catch22": Entry("features.catch22", "Catch22Classifier"),
    "tsfresh": Entry("features.tsfresh", "TSFreshClassifier"),
    "tsf": Entry("intervals.tsf", "TimeSeriesForestClassifier"),
    "quant": Entry("intervals.quant", "QUANTClassifier"),
    "rdst": Entry("shapelets.rdst", "RDSTClassifier"),
    "weasel2": Entry("dictionary.weasel2", "WEASEL_V2"),
    "dtw": Entry("distances.dtw", "DTWClassifier"),
    "cnn": Entry("networks.cnn", "CNNClassifier"),
}
