"""Which model to use, in which setting, and at what cost."""
