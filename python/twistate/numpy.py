"""NumPy's RandomState, Generator and SeedSequence, and bit generators for NumPy's own."""

from twistate._bit_generator import MT19937, MT19937_64
from twistate._core.numpy import SeedSequence
from twistate._stand_ins import Generator, RandomState

__all__ = ["MT19937", "MT19937_64", "Generator", "RandomState", "SeedSequence"]
