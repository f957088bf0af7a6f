"""An Engine as a NumPy bit generator."""

from __future__ import annotations

from typing import Any

import numpy as np

from twistate._core import Engine, Snapshot, State
from twistate._core.numpy import Generator, SeedSequence
from twistate._peers import snapshot, to_numpy


class MT19937(np.random.MT19937):
    """numpy.random.MT19937, with its words drawn from an Engine.

    `seed` is whatever NumPy's takes, a State or Snapshot, or an Engine. An Engine is shared: draws
    through NumPy and through twistate continue one stream.
    """

    # NumPy's RandomState reseeds and saves only a subclass of its own MT19937, and wants this name
    # in the state. The base class does the seeding; after that its words are never used.
    __module__ = "twistate.numpy"

    def __init__(self, seed: Any = None) -> None:
        if hasattr(self, "_engine"):
            raise TypeError("generators may be drawing from this MT19937; make a new one")
        if isinstance(seed, SeedSequence):
            seed = np.random.SeedSequence(
                seed.entropy, spawn_key=seed.spawn_key, n_children_spawned=seed.n_children_spawned
            )
        elif isinstance(seed, State | Snapshot):
            seed = Engine(seed)
        if isinstance(seed, Engine):
            super().__init__(0)
            super()._legacy_seeding(0)  # drops the seed sequence, which is not the engine's
            self._engine = seed
        else:
            super().__init__(seed)
            self._engine = Engine(super().state)
        self._engine._attach(self.capsule)

    @property
    def engine(self) -> Engine:
        return self._engine

    @property
    def lock(self) -> Any:  # type: ignore[override]
        return self._engine._lock

    @property
    def state(self) -> Any:
        return to_numpy(Snapshot(self._engine.snapshot(), "numpy-generator"))

    @state.setter
    def state(self, value: Any) -> None:
        # RandomState passes its spare normal along, and keeps it itself.
        self._engine.restore(snapshot(value).state)

    def _legacy_seeding(self, seed: Any) -> None:
        with self.lock:
            super()._legacy_seeding(seed)
            self.state = super().state

    def jumped(self, jumps: int = 1) -> MT19937:
        return type(self)(Engine(Generator(self._engine).jumped(jumps)))

    def random_raw(self, size: Any = None, output: Any = True) -> Any:
        with self.lock:
            return super().random_raw(size, output)

    def __reduce__(self) -> Any:
        # The state is a State, and so has twistate's versioned form.
        seed: object = self.seed_seq
        return type(self), (Engine() if seed is None else seed,), self._engine.snapshot()

    def __setstate__(self, state: Any) -> None:
        self._engine.restore(state)
