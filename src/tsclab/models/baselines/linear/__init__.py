"""The ridge on the values themselves, which suits spectra and other series that are aligned."""
