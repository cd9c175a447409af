"""Tables, figures and the HTML report of a run. The statistics come from `tsclab.analysis`."""
