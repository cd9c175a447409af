"""The names by which a study asks for a built-in model."""

from typing import NamedTuple


class Entry(NamedTuple):
    """A class below `tsclab.models`. `tsclab list` shows the first line of its docstring."""

    module: str
    class_name: str


BUILT_IN = {
    "naive": Entry("baselines.naive.classifier", "NaiveClassifier"),
    "naive_weighted": Entry("baselines.naive.classifier", "WeightedNaiveClassifier"),
    "centroid": Entry("baselines.centroid.classifier", "CentroidClassifier"),
    "linear": Entry("baselines.linear.classifier", "LinearClassifier"),
    "rocket": Entry("convolution.rocket.classifier", "RocketClassifier"),
    "minirocket": Entry("convolution.classifiers", "MiniRocketClassifier"),
    "multirocket": Entry("convolution.classifiers", "MultiRocketClassifier"),
    "hydra": Entry("convolution.classifiers", "HydraClassifier"),
    "mrhydra": Entry("convolution.classifiers", "MultiRocketHydraClassifier"),
    "weasel": Entry("dictionary.weasel.estimator", "WEASEL"),
    "catch22": Entry("features.catch22.classifier", "Catch22Classifier"),
    "tsfresh": Entry("features.tsfresh.classifier", "TSFreshClassifier"),
    "tsf": Entry("intervals.tsf.classifier", "TimeSeriesForestClassifier"),
    "quant": Entry("intervals.quant.classifier", "QUANTClassifier"),
    "rdst": Entry("shapelets.rdst.classifier", "RDSTClassifier"),
    "weasel2": Entry("dictionary.weasel2.classifier", "WEASEL_V2"),
    "dtw": Entry("distances.dtw.classifier", "DTWClassifier"),
    "cnn": Entry("networks.cnn.classifier", "CNNClassifier"),
    "auto": Entry("ensemble.classifier", "AutoClassifier"),
}
