"""R's default generator: the same values from the same words."""

from twistate._core.r import Generator

__all__ = ["Generator"]
