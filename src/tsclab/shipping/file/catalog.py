"""The classes that a model file may hold, by the names under which it holds them.

These names and the classes' field names are the format, and stay for ever. A class may move, or
gain a field with a default. Any other change needs a new format, and a migration of the old.
"""

_SHIPPING = {
    "model": "model:FittedModel",
    "inputs": "inputs:Inputs",
    "ranges": "ranges:Ranges",
    "summary": "ranges:Summary",
    "recalibration": "calibration:Recalibration",
}

_MODELS = {
    "scaling": "scaling:Scaling",
    "calibration": "ridge.calibration:Calibration",
    "ridge": "ridge.classifier:Ridge",
    "ridge model": "ridge.model:RidgeModel",
    "ridge scaling": "ridge.features:ColumnScaling",
    "forest": "trees.forest:Forest",
    "forest tier": "trees.tiers:Tier",
    "naive": "baselines.naive.algorithm:Guessing",
    "centroid": "baselines.centroid.algorithm:CentroidAlgorithm",
    "centroid rule": "baselines.centroid.algorithm:LinearRule",
    "linear": "baselines.linear.algorithm:Linear",
    "auto": "ensemble.algorithm:Ensemble",
    "auto combination": "ensemble.algorithm:Combination",
    "auto pool": "ensemble.pooling:Pool",
    "rocket": "convolution.rocket.algorithm:Rocket",
    "rocket kernels": "convolution.rocket.transform:Kernels",
    "convolution": "convolution.algorithm:Convolutions",
    "convolution transform": "convolution.transform:Transform",
    "convolution fixed kernels": "convolution.fixed_kernels:FixedKernels",
    "convolution competing kernels": "convolution.competing_kernels:CompetingKernels",
    "weasel": "dictionary.weasel.grid:WeaselGrid",
    "weasel model": "dictionary.weasel.grid:Model",
    "weasel window": "dictionary.weasel.grid:Window",
    "weasel speller": "dictionary.weasel.words:Speller",
    "weasel vocabulary": "dictionary.weasel.bags:Vocabulary",
    "weasel2": "dictionary.weasel2.algorithm:Weasel2",
    "weasel2 vocabulary": "dictionary.weasel2.algorithm:Vocabulary",
    "weasel2 alphabets": "dictionary.weasel2.words:Alphabets",
    "catch22": "features.catch22.algorithm:Catch22Forest",
    "catch22 family": "features.catch22.algorithm:Family",
    "catch22 features": "features.catch22.algorithm:FeatureSet",
    "tsfresh": "features.tsfresh.algorithm:TSFreshAlgorithm",
    "tsfresh pipeline": "features.tsfresh.algorithm:Pipeline",
    "tsfresh imputer": "features.tsfresh.selection:Imputer",
    "tsf": "intervals.tsf.algorithm:TimeSeriesForest",
    "tsf spans": "intervals.tsf.algorithm:Spans",
    "tsf batch": "intervals.tsf.algorithm:Batch",
    "tsf trees": "intervals.tsf.algorithm:IntervalTrees",
    "quant": "intervals.quant.algorithm:Quant",
    "quant features": "intervals.quant.algorithm:FeatureSet",
    "quant intervals": "intervals.quant.quantiles:Intervals",
    "quant trees": "intervals.quant.algorithm:Trees",
    "rdst": "shapelets.rdst.algorithm:RDST",
    "rdst transform": "shapelets.rdst.algorithm:Transform",
    "rdst shapelets": "shapelets.rdst.transform:Shapelets",
    "rdst origins": "shapelets.rdst.sampling:Origins",
    "dtw": "distances.dtw.algorithm:NearestNeighbour",
    "dtw neighbours": "distances.dtw.algorithm:Neighbours",
    "dtw series": "distances.dtw.search:Packed",
    "cnn": "networks.cnn.algorithm:CNN",
    "cnn weights": "networks.cnn.algorithm:Trained",
}

STORED = {name: f"shipping.{path}" for name, path in _SHIPPING.items()} | {
    name: f"models.{path}" for name, path in _MODELS.items()
}
