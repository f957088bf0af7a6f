from collections.abc import MutableSequence, Sequence
from typing import Any, TypeVar, final, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray
from twistate._core import Integers, Reals, _Dialect
from twistate._types import Size, Source

_T = TypeVar("_T")

@final
class Random(_Dialect):
    def __init__(self, seed: int | float | str | bytes | bytearray | Source) -> None: ...
    def seed(self, seed: int | float | str | bytes | bytearray) -> None: ...
    @overload
    def random(self, size: None = None, dtype: DTypeLike | None = None) -> float: ...
    @overload
    def random(
        self, size: Size | None = None, dtype: DTypeLike | None = None, *, out: Reals | None = None
    ) -> Reals: ...
    @overload
    def uniform(
        self, a: float, b: float, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def uniform(
        self,
        a: float,
        b: float,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def gauss(
        self, mu: float = 0, sigma: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def gauss(
        self,
        mu: float = 0,
        sigma: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def normalvariate(
        self, mu: float = 0, sigma: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def normalvariate(
        self,
        mu: float = 0,
        sigma: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def expovariate(
        self, lambd: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def expovariate(
        self,
        lambd: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def randrange(
        self,
        start: int,
        stop: int | None = None,
        step: int = 1,
        size: None = None,
        dtype: DTypeLike | None = None,
    ) -> int: ...
    @overload
    def randrange(
        self,
        start: int,
        stop: int | None = None,
        step: int = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Integers | None = None,
    ) -> Integers: ...
    @overload
    def randint(self, a: int, b: int, size: None = None, dtype: DTypeLike | None = None) -> int: ...
    @overload
    def randint(
        self,
        a: int,
        b: int,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Integers | None = None,
    ) -> Integers: ...
    @overload
    def getrandbits(self, k: int, size: None = None, dtype: DTypeLike | None = None) -> int: ...
    @overload
    def getrandbits(
        self,
        k: int,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Integers | None = None,
    ) -> Integers: ...
    def randbytes(self, n: int) -> bytes: ...
    def choice(self, seq: Sequence[_T]) -> _T: ...
    def shuffle(self, x: MutableSequence[Any] | NDArray[Any]) -> None: ...
    def sample(self, population: Sequence[_T], k: int) -> list[_T]: ...
    def choices(
        self,
        population: Sequence[_T],
        weights: ArrayLike | None = None,
        *,
        cum_weights: ArrayLike | None = None,
        k: int = 1,
    ) -> list[_T]: ...
