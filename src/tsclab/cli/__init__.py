"""The `tsclab` command."""
