"""What users call: `run`, `compare` and `Results`."""
