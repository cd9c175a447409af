"""The report's sections. Each yields the exhibits that apply to a run, with their captions."""
