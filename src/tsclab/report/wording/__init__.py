"""The results in English."""
