"""NumPy's RandomState, Generator and SeedSequence, and a bit generator for NumPy's own."""

from twistate._bit_generator import MT19937
from twistate._core.numpy import Generator, RandomState, SeedSequence

__all__ = ["MT19937", "Generator", "RandomState", "SeedSequence"]
