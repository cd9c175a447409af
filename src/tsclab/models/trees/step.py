"""How the inner steps of tree growing are compiled."""

from numba import njit

step = njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True, _nrt=False)
"""Compile a function that only kernels call, and that allocates nothing.

It counts no references to its arrays. On a node of a few cases, those atomic counts would cost
more than the work.
"""
