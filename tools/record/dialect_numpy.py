"""Records numpy.random.RandomState."""

from functools import partial
from typing import Any

import numpy as np
import numpy_calls
from numpy_calls import HALF, NumpyPeer, bounds, sampler
from transcript import PeerState, Transcript


class RandomStatePeer(NumpyPeer):
    def __init__(self) -> None:
        self.generator = np.random.RandomState(0)

    def seed(self, seed: Any) -> None:
        # seed() forgets the spare normal even when it refuses, and ours changes nothing.
        np.random.RandomState(seed)
        self.generator.seed(seed)

    from_key = seed

    def state(self) -> PeerState:
        return numpy_calls.state_of(self.generator.get_state(legacy=False))

    def load(self, key: list[int], position: int) -> None:
        self.generator.set_state(numpy_calls.numpy_state(key, position))


def make_peer() -> RandomStatePeer:
    return RandomStatePeer()


def record(t: Transcript) -> None:
    for seed in (0, 2**32 - 1, 2**32, -1):
        t.call("standard_normal", 1)
        t.call("seed", seed)
    for key in ([], [7], [0, 2**32 - 1], [i % 10 for i in range(630)]):
        t.call("from_key", key)
    numpy_calls.record_shared(t)
    numpy_calls.record_integer_edges(t, "randint")
    for size in (2, 40):  # the centre of the disc, a point on its edge, and then a zero
        t.script(*HALF, *HALF, 0, 0, *HALF, *HALF, 1 << 30, 0)
        t.call("standard_normal", size)
    draws = numpy_calls.DRAWS | {
        f"randint.{dtype}": sampler(partial(bounds, dtype=dtype)) for dtype in numpy_calls.DTYPES
    }
    t.mix(
        draws,
        {
            "seed": lambda rng, _: (rng.getrandbits(32),),
            "from_key": lambda rng, _: ([rng.getrandbits(32) for _ in range(rng.randint(1, 9))],),
        },
    )
    numpy_calls.record_branches(t)
