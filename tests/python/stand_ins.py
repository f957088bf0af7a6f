"""Makes the same calls on one of twistate.numpy's generators and on NumPy's own."""

import numpy as np
import python_calls

P = [0.1, 0.2, 0.3, 0.4]


def reseeded(g, *seed):
    g.seed(*seed)
    return g.randn()


def table():
    return np.arange(60).reshape(20, 3)


def both(kind, seed=1):
    return [make(seed) for make in python_calls.CLASSES[kind]]


def state_of(g):
    return g.get_state(legacy=False) if hasattr(g, "get_state") else g.bit_generator.state


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(theirs, np.ndarray):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    else:
        np.testing.assert_equal(ours, theirs)


def assert_same_calls(kind, calls, as_ours=lambda value: value):
    ours, theirs = both(kind)
    for call in calls:
        # With a spare normal and without, and whichever of the two made it.
        for step in (call, lambda g: g.normal(), call, lambda g: g.normal([0])):
            assert_same(step(ours), as_ours(step(theirs)))
            np.testing.assert_equal(state_of(ours), state_of(theirs))
