"""CPython's random.Random: the same values from the same words."""

from twistate._core.cpython import Random

__all__ = ["Random"]
