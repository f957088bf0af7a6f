from typing import Any, final, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray
from twistate._core import Integers, Reals, _Dialect
from twistate._types import SampleKind, Size, Source

@final
class Generator(_Dialect):
    def __init__(self, seed: int | Source, sample_kind: SampleKind | None = None) -> None: ...
    @property
    def sample_kind(self) -> SampleKind: ...
    def set_seed(self, seed: int, sample_kind: SampleKind | None = None) -> None: ...
    def set_sample_kind(self, sample_kind: SampleKind) -> None: ...
    @overload
    def runif(
        self, n: None = None, min: float = 0, max: float = 1, *, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def runif(
        self,
        n: Size | None = None,
        min: float = 0,
        max: float = 1,
        *,
        dtype: DTypeLike | None = None,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def rnorm(
        self, n: None = None, mean: float = 0, sd: float = 1, *, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def rnorm(
        self,
        n: Size | None = None,
        mean: float = 0,
        sd: float = 1,
        *,
        dtype: DTypeLike | None = None,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def rexp(self, n: None = None, rate: float = 1, *, dtype: DTypeLike | None = None) -> float: ...
    @overload
    def rexp(
        self,
        n: Size | None = None,
        rate: float = 1,
        *,
        dtype: DTypeLike | None = None,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def rgamma(
        self,
        n: None = None,
        shape: float = ...,
        rate: float | None = None,
        *,
        scale: float | None = None,
        dtype: DTypeLike | None = None,
    ) -> float: ...
    @overload
    def rgamma(
        self,
        n: Size | None = None,
        shape: float = ...,
        rate: float | None = None,
        *,
        scale: float | None = None,
        dtype: DTypeLike | None = None,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def rpois(
        self, n: None = None, lambda_: float = ..., *, dtype: DTypeLike | None = None
    ) -> int: ...
    @overload
    def rpois(
        self,
        n: Size | None = None,
        lambda_: float = ...,
        *,
        dtype: DTypeLike | None = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]: ...
    @overload
    def rbinom(
        self,
        n: None = None,
        size: float = ...,
        prob: float = ...,
        *,
        dtype: DTypeLike | None = None,
    ) -> int: ...
    @overload
    def rbinom(
        self,
        n: Size | None = None,
        size: float = ...,
        prob: float = ...,
        *,
        dtype: DTypeLike | None = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]: ...
    def sample(
        self,
        x: ArrayLike,
        size: int | None = None,
        replace: bool = False,
        prob: ArrayLike | None = None,
        *,
        out: Integers | None = None,
    ) -> NDArray[Any]: ...
