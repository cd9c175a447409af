"""The table that every format is read into, and what its cells and names mean."""
