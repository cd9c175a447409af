"""A benchmark on several problems: published results, pairs of models, and corrupted copies."""
