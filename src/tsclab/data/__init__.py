"""Series and their labels: generated, loaded, corrupted and described."""
