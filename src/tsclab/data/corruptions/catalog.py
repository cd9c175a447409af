"""Every corruption, in the order in which they are applied."""

from pkgutil import resolve_name

from tsclab.data.corruptions.base import Corruption

_CLASSES = [
    "keep_classes:KeepClasses",
    "timing:Clock",
    "timing:TimeShift",
    "added_noise:AddedNoise",
    "outliers:Outliers",
    "levels:Gain",
    "levels:Offset",
    "levels:AddedDrift",
    "channels:DeadChannel",
    "missing:Missing",
    "length_fraction:LengthFraction",
    "timing:Downsample",
    "channels:KeepChannels",
    "fractions:GroupFraction",
    "fractions:TrainFraction",
    "fractions:TestFraction",
    "label_noise:LabelNoise",
]

CORRUPTIONS: dict[str, type[Corruption]] = {
    kind.name: kind for kind in (resolve_name(f"{__package__}.{path}") for path in _CLASSES)
}
