"""`--device cuda`. Importing it needs numba-cuda and CuPy, and registers the twins of the portable functions."""

from simkit.engine.cuda import elementwise, loops, sgd, suprema, tallies  # noqa: F401
