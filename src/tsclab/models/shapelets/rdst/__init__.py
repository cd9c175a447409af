"""RDST: random dilated shapelets and a ridge classifier."""

from tsclab.models.shapelets.rdst.classifier import RDSTClassifier

__all__ = ["RDSTClassifier"]
