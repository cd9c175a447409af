"""What the series of each class look like: built-in generators, and a user's function."""
