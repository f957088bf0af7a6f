"""PyTorch's CPU generator: the same values from the same words, without PyTorch."""

from twistate._core.pytorch import Generator, calculate_gain

__all__ = ["Generator", "calculate_gain"]
