"""Every corruption, in the order in which they are applied."""

from pkgutil import resolve_name

from tsclab.data.corruptions.base import Corruption

_CLASSES = [
    "added_noise:AddedNoise",
    "outliers:Outliers",
    "missing:Missing",
    "length_fraction:LengthFraction",
    "train_fraction:TrainFraction",
    "label_noise:LabelNoise",
]

CORRUPTIONS: dict[str, type[Corruption]] = {
    kind.name: kind for kind in (resolve_name(f"{__package__}.{path}") for path in _CLASSES)
}
