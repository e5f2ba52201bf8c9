"""Runs kernels and host functions as plain Python.

The user's own function object is called, on arrays that check each access. Nothing here may import
the front end: the tests compare the two, so a mistake must not be common to both.
"""

from .program import Program, host_options

__all__ = ["Program", "host_options"]
