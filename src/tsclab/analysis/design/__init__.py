"""What the factors of a study do to the score."""
