"""RDST: random dilated shapelets and a ridge classifier."""
