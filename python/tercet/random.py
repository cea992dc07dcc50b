"""Arrays of random numbers.

An element depends only on the seed and its position. Uniform numbers and integers have the same
bits on every device and in every release. Without a seed, each call takes a fresh one.
"""

from tercet._random import integers, normal, uniform

__all__ = ["integers", "normal", "uniform"]
