"""Seeded generators of kernels and host functions, each checked against an oracle.

Kernels are compared with the interpreter, and host functions with NumPy. A seed gives one program
and many calls of it, since a call costs far less than a compilation. For a long search:

    PYTHONPATH=python/tests python -m generators kernels --seed 1000 --count 20000 --jobs 16

They need only NumPy, and run on the device that OFFLOAD_DEVICE names.
"""
