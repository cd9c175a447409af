"""The names by which a study asks for a built-in generator."""

from tsclab.data.generators.base import Generator
from tsclab.data.generators.processes import Autoregressive, CylinderBellFunnel
from tsclab.data.generators.shapes import Dictionary, Elastic, Interval, Shapelet
from tsclab.data.generators.waves import Waves

GENERATORS: dict[str, type[Generator]] = {
    "waves": Waves,
    "shapelet": Shapelet,
    "interval": Interval,
    "dictionary": Dictionary,
    "elastic": Elastic,
    "autoregressive": Autoregressive,
    "cbf": CylinderBellFunnel,
}
