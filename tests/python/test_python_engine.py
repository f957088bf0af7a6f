"""The engine, jumps and twistate's own samplers, and the rules for the arrays that they fill."""

import math
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.stats
import torch
import twistate
from twistate import Engine, Engine64


def numpy_words(seed, count):
    return np.random.RandomState(seed).randint(0, 2**32, count, np.uint32)


def test_fills_and_single_draws_give_the_standard_words():
    rng = Engine()
    out = np.empty((3, 3333), np.uint32)
    assert rng.fill(out) is out
    assert np.array_equal(out.ravel(), numpy_words(5489, 9999))
    assert rng() == 4123659995


def test_seeding_rules():
    assert Engine.from_key([1, 2])() == numpy_words([1, 2], 1)[0]
    sequence = np.random.SeedSequence(7, spawn_key=(1, 2**40))
    assert Engine.keyed(7, [1, 2**40])() == np.random.MT19937(sequence).random_raw()
    fresh = Engine.from_os()
    assert Engine(fresh.snapshot().seed) == fresh != Engine.from_os()
    fresh.seed(np.uint64(2**63 + 5))
    assert fresh.snapshot().seed == 2**63 + 5
    assert fresh() == numpy_words(5, 1)[0]


@pytest.mark.parametrize("seed", [-1, 2**64, 2**200])
def test_a_seed_out_of_range_is_not_wrapped(seed, refused):
    with refused("invalid_argument", "seed"):
        Engine(seed)


@pytest.mark.parametrize(
    ("words", "word"),
    [(10**9, 1685067279), (10**18, 2268990717), (2**64 - 1, 2381927529), (2**128, 1297186950)],
)
def test_jumps_take_integers_of_any_size(words, word):
    for distance in (words, str(words), twistate.Jump(words)):
        rng = Engine()
        rng.advance(distance)
        assert rng() == word
        rng.rewind(words + 1)
        assert rng == Engine()
    rng.discard(words)
    assert twistate.advance(Engine().snapshot(), words) == rng.snapshot()
    assert twistate.advance(rng, -words) == twistate.snapshot(Engine())


def test_a_jump_by_the_period_returns(refused):
    rng = Engine(1)
    rng.advance(2**19937 - 1 + 3)
    assert rng() == numpy_words(1, 4)[3]
    assert twistate.Jump(-(2**19000)).distance == -(2**19000)
    assert Engine().substream(1)() == 1297186950
    with refused("invalid_argument", "negative"):
        rng.discard(-1)
    with pytest.raises(TypeError, match="distance must be an integer"):
        rng.advance(1e12)


def test_state_fields_are_checked(refused):
    state = Engine(42).snapshot()
    assert (state.seed, state.left, state.seeded, state.next) == (42, 1, True, 0)
    assert list(state.state) == np.random.RandomState(42).get_state()[1].tolist()
    assert twistate.State(0, 1, True, 624, state.state) == state
    with refused("invalid_state", "left"):
        twistate.State(0, 2, True, 624, state.state)
    with refused("invalid_argument", "623"):
        twistate.State(0, 1, True, 0, state.state[1:])
    with refused("invalid_state", "spare_normal"):
        twistate.Snapshot(state, "r", spare_normal=1.0)


def test_uniform_is_numpys():
    assert np.array_equal(
        twistate.fill_uniform(Engine(1), np.empty(1000)), np.random.RandomState(1).rand(1000)
    )


SAMPLERS = [
    ("uniform", {"low": 2, "high": 5}, np.float32, scipy.stats.uniform(2, 3)),
    ("normal", {"mean": 2, "stddev": 5}, np.float64, scipy.stats.norm(2, 5)),
    ("exponential", {"rate": 4}, np.float32, scipy.stats.expon(0, 0.25)),
    ("log_uniform", {"low": 2, "high": 50}, np.float64, scipy.stats.loguniform(2, 50)),
    ("gamma", {"shape": 2, "scale": 5}, np.float64, scipy.stats.gamma(2, 0, 5)),
    ("beta", {"a": 2, "b": 5}, np.float64, scipy.stats.beta(2, 5)),
    ("bernoulli", {"p": 0.2}, np.bool_, scipy.stats.bernoulli(0.2)),
    ("integer", {"low": -2, "high": 5}, np.int32, scipy.stats.randint(-2, 5)),
    ("integer_inclusive", {"low": 2, "high": 5}, np.uint64, scipy.stats.randint(2, 6)),
    ("poisson", {"mean": 30}, np.int64, scipy.stats.poisson(30)),
    ("binomial", {"trials": 50, "p": 0.2}, np.int64, scipy.stats.binom(50, 0.2)),
    ("lognormal", {"mean": 1, "stddev": 0.3}, np.float64, scipy.stats.lognorm(0.3, 0, math.e)),
    ("weibull", {"shape": 2, "scale": 5}, np.float64, scipy.stats.weibull_min(2, 0, 5)),
    ("chi_squared", {"degrees": 3.5}, np.float64, scipy.stats.chi2(3.5)),
    ("student_t", {"degrees": 7}, np.float64, scipy.stats.t(7)),
    (
        "truncated_normal",
        {"low": -1, "high": 7, "mean": 1, "stddev": 2},
        np.float64,
        scipy.stats.truncnorm(-1, 3, 1, 2),
    ),
    ("geometric", {"p": 0.2}, np.int64, scipy.stats.geom(0.2, -1)),
    ("negative_binomial", {"successes": 2.5, "p": 0.2}, np.int64, scipy.stats.nbinom(2.5, 0.2)),
    ("choice", {"table": twistate.WeightTable([3, 1])}, np.int64, scipy.stats.bernoulli(0.25)),
]


@pytest.mark.parametrize("engine", [Engine, Engine64])
@pytest.mark.parametrize(("name", "parameters", "dtype", "law"), SAMPLERS)
def test_samplers_take_their_parameters(engine, name, parameters, dtype, law):
    fill = getattr(twistate, "fill_" + name.replace("integer", "integers"))
    out = fill(engine(3), np.empty(40_000, dtype), **parameters, threads=2)
    assert out.mean() == pytest.approx(law.mean(), abs=5 * law.std() / math.sqrt(out.size))
    assert out.std() == pytest.approx(law.std(), rel=0.05)
    rng = engine(3)
    draws = [getattr(twistate, name)(rng, *parameters.values(), dtype=dtype) for _ in range(20)]
    assert draws == out[:20].tolist()


def test_the_type_of_p_sets_the_cost_of_bernoulli():
    for p, words in [(np.float32(0.5), 10), (0.5, 20)]:
        rng = Engine(1)
        twistate.fill_bernoulli(rng, np.empty(10, np.uint8), p)
        assert twistate.words_since_seed(rng) == words


def test_integers_reach_the_ends_of_their_type(refused):
    assert 2**63 <= twistate.integer_inclusive(Engine(), 2**63, 2**64 - 1) < 2**64
    with refused("invalid_argument", "high must be from -2147483648 to 2147483647"):
        twistate.fill_integers(Engine(), np.empty(1, np.int32), 0, 2**31)


@pytest.mark.parametrize("engine", [Engine, Engine64])
def test_shuffles_agree_with_one_another(engine):
    order = twistate.fill_permutation(engine(5), np.empty(50, np.int64))
    assert sorted(order) == list(range(50)) != order.tolist()
    items, rows = list(range(50)), np.arange(100).reshape(50, 2)
    twistate.shuffle(engine(5), items)
    twistate.shuffle(engine(5), rows)
    assert items == order.tolist() == (rows[:, 1] // 2).tolist()
    start = twistate.fill_without_replacement(engine(5), np.empty(7, np.uint64), 50)
    assert start.tolist() == items[:7]


def test_a_tensor_is_filled_in_place():
    tensor = torch.zeros(5, dtype=torch.float64)
    assert twistate.fill_uniform(Engine(1), tensor) is tensor
    assert tensor.tolist() == np.random.RandomState(1).rand(5).tolist()


@pytest.mark.parametrize(
    ("out", "error", "text"),
    [
        (np.zeros(4, np.int64), TypeError, "float64 or float32, not int64"),
        (np.zeros(4, np.float16), TypeError, "not float16"),
        (np.zeros(4, np.dtype("f8").newbyteorder()), TypeError, "f8"),
        (np.zeros(4, object), TypeError, "not object"),
        (np.zeros(4, "datetime64[s]"), TypeError, "not datetime64"),
        ([0.0], TypeError, "must be an array, not list"),
        (np.frombuffer(bytes(32)), twistate.Error, "read-only"),
        (np.zeros(8)[::2], twistate.Error, "contiguous"),
        (np.zeros((2, 3), order="F"), twistate.Error, "contiguous"),
        (torch.zeros(2, 3).T, twistate.Error, "contiguous"),
        (np.zeros(33, np.uint8)[1:].view(np.float64), twistate.Error, "aligned"),
    ],
)
def test_an_array_that_needs_a_copy_is_refused(out, error, text):
    rng = Engine()
    with pytest.raises(error, match=text):
        twistate.fill_normal(rng, out)
    assert rng == Engine()


def test_a_refused_call_draws_nothing_and_frees_the_lock(refused):
    rng = Engine()
    with refused("invalid_argument", "stddev"):
        twistate.fill_normal(rng, np.empty(4), stddev=-1)
    with refused("invalid_argument", "read-only"):
        twistate.shuffle(rng, np.frombuffer(bytes(32)))
    with pytest.raises(TypeError, match="mutable"):
        twistate.shuffle(rng, (1, 2))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(rng).result(60) == Engine()()


def test_a_fill_releases_the_gil():
    # With switching off, the other thread runs only if this one gives the GIL up.
    rng, out, go, seen = Engine(), np.empty(10**6), threading.Event(), []
    thread = threading.Thread(target=lambda: seen.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(10_000)
    try:
        thread.start()
        go.set()
        assert any(twistate.fill_normal(rng, out) is out and seen for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_threads_that_share_a_stream_split_it_between_them():
    dialect = twistate.numpy.RandomState(9)
    through_numpy = np.random.Generator(twistate.numpy.MT19937(dialect.engine))
    size, rounds = 20_000, 25
    draws = [
        lambda: twistate.fill_uniform(dialect.engine, np.empty(size)),
        lambda: dialect.random(size),
        lambda: through_numpy.random(size),
    ]
    with ThreadPoolExecutor(3) as pool:
        pieces = list(pool.map(lambda draw: draw().tobytes(), draws * rounds))
    expected = np.random.RandomState(9).rand(3 * rounds, size)
    assert sorted(pieces) == sorted(row.tobytes() for row in expected)


def test_daemon_threads_may_be_drawing_at_exit(run_python):
    printed = run_python("""
import random, threading, time, numpy, twistate
rng, out = twistate.Engine(), numpy.empty(1000)
def repeat(call):
    while True:
        call()
for call in 2 * [
    lambda: twistate.fill_normal(rng, out),
    lambda: twistate.sample_crop(rng, 9, 9, [(0, 0, 1, 1)]),
    lambda: twistate.fingerprint(random),
]:
    threading.Thread(target=repeat, args=[call], daemon=True).start()
time.sleep(0.1)
print("done")
""")
    assert printed == "done\n"


def test_every_kernel_can_be_chosen(refused):
    first = twistate.active_kernel()
    try:
        for kernel in filter(lambda kernel: kernel.supported, twistate.kernels()):
            twistate.use_kernel(kernel.name)
            assert twistate.active_kernel() == kernel
    finally:
        twistate.use_kernel(first.name)
    with refused("invalid_argument", first.name):
        twistate.use_kernel("abacus")
