"""For one source, a section for each question: its sentences, then its figures and tables."""
