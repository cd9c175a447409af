"""`python -m tsclab` is the `tsclab` command."""

from tsclab.cli import main

main()
