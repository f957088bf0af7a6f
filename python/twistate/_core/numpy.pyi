from collections.abc import Iterable, MutableSequence
from typing import Any, Literal, final, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray
from twistate._core import Integers, Reals, _Dialect
from twistate._types import Size, Source

@final
class SeedSequence:
    def __init__(
        self,
        entropy: int | Iterable[int] | None = None,
        *,
        spawn_key: Iterable[int] = (),
        n_children_spawned: int = 0,
    ) -> None: ...
    @property
    def entropy(self) -> tuple[int, ...]: ...
    @property
    def spawn_key(self) -> tuple[int, ...]: ...
    @property
    def n_children_spawned(self) -> int: ...
    def spawn(self, n_children: int) -> list[SeedSequence]: ...
    def generate_state(self, n_words: int, dtype: DTypeLike | None = None) -> Integers: ...

class _Common(_Dialect):
    @overload
    def random(self, size: None = None, dtype: DTypeLike | None = None) -> float: ...
    @overload
    def random(
        self, size: Size | None = None, dtype: DTypeLike | None = None, *, out: Reals | None = None
    ) -> Reals: ...
    @overload
    def standard_normal(self, size: None = None, dtype: DTypeLike | None = None) -> float: ...
    @overload
    def standard_normal(
        self, size: Size | None = None, dtype: DTypeLike | None = None, *, out: Reals | None = None
    ) -> Reals: ...
    @overload
    def standard_gamma(
        self, shape: float, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def standard_gamma(
        self,
        shape: float,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def uniform(
        self, low: float = 0, high: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def uniform(
        self,
        low: float = 0,
        high: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def normal(
        self, loc: float = 0, scale: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def normal(
        self,
        loc: float = 0,
        scale: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def lognormal(
        self, mean: float = 0, sigma: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def lognormal(
        self,
        mean: float = 0,
        sigma: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def exponential(
        self, scale: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def exponential(
        self,
        scale: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def gamma(
        self, shape: float, scale: float = 1, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def gamma(
        self,
        shape: float,
        scale: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def beta(
        self, a: float, b: float, size: None = None, dtype: DTypeLike | None = None
    ) -> float: ...
    @overload
    def beta(
        self,
        a: float,
        b: float,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def poisson(self, lam: float = 1, size: None = None, dtype: DTypeLike | None = None) -> int: ...
    @overload
    def poisson(
        self,
        lam: float = 1,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Integers | None = None,
    ) -> Integers: ...
    @overload
    def binomial(
        self, n: int, p: float, size: None = None, dtype: DTypeLike | None = None
    ) -> int: ...
    @overload
    def binomial(
        self,
        n: int,
        p: float,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Integers | None = None,
    ) -> Integers: ...
    def shuffle(self, x: MutableSequence[Any] | NDArray[Any]) -> None: ...
    def permutation(
        self, x: ArrayLike | None = None, *, out: Integers | None = None
    ) -> NDArray[Any]: ...

@final
class RandomState(_Common):
    def __init__(self, seed: int | Source) -> None: ...
    @staticmethod
    def from_key(key: Iterable[int]) -> RandomState: ...
    def seed(self, seed: int) -> None: ...
    @overload
    def standard_exponential(self, size: None = None, dtype: DTypeLike | None = None) -> float: ...
    @overload
    def standard_exponential(
        self, size: Size | None = None, dtype: DTypeLike | None = None, *, out: Reals | None = None
    ) -> Reals: ...
    @overload
    def randint(
        self, low: int, high: int | None = None, size: None = None, dtype: DTypeLike | None = None
    ) -> int: ...
    @overload
    def randint(
        self,
        low: int,
        high: int | None = None,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        *,
        out: Integers | None = None,
    ) -> Integers: ...
    def choice(
        self,
        a: ArrayLike,
        size: Size | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        *,
        out: Integers | None = None,
    ) -> Any: ...

@final
class Generator(_Common):
    def __init__(self, seed: int | SeedSequence | Source) -> None: ...
    @property
    def seed_seq(self) -> SeedSequence | None: ...
    def spawn(self, n_children: int) -> list[Generator]: ...
    def jumped(self, jumps: int = 1) -> Generator: ...
    @overload
    def standard_exponential(
        self,
        size: None = None,
        dtype: DTypeLike | None = None,
        method: Literal["zig", "inv"] = "zig",
    ) -> float: ...
    @overload
    def standard_exponential(
        self,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        method: Literal["zig", "inv"] = "zig",
        *,
        out: Reals | None = None,
    ) -> Reals: ...
    @overload
    def integers(
        self,
        low: int,
        high: int | None = None,
        size: None = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
    ) -> int: ...
    @overload
    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Size | None = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        *,
        out: Integers | None = None,
    ) -> Integers: ...
    def choice(
        self,
        a: ArrayLike,
        size: Size | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        *,
        shuffle: bool = True,
        out: Integers | None = None,
    ) -> Any: ...
