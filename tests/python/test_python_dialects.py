"""Each dialect's calls against the real library: the values, and the state afterwards."""

import copy
import io
import pickle
import random
import subprocess

import numpy as np
import pytest
import torch
import twistate

P = [0.1, 0.2, 0.3, 0.4]

NUMPY_CALLS = [
    lambda g: g.random(),
    lambda g: g.random((2, 3)),
    lambda g: g.uniform(2, 5, 4),
    lambda g: g.standard_normal(3),
    lambda g: g.normal(loc=2, scale=5),
    lambda g: g.normal(2, 5, 5),
    lambda g: g.lognormal(1, 2, size=3),
    lambda g: g.standard_exponential(3),
    lambda g: g.exponential(3, 3),
    lambda g: g.standard_gamma(0.5, 3),
    lambda g: g.gamma(2, 5, 3),
    lambda g: g.beta(2, 5, 3),
    lambda g: g.poisson(30, 3),
    lambda g: g.binomial(100, 0.3, 3),
    lambda g: g.permutation(9),
    lambda g: g.permutation(np.arange(12).reshape(6, 2)),
    lambda g: g.choice(4),
    lambda g: g.choice(4, replace=False, p=P),
    lambda g: g.choice(40, (2, 3), False),
    lambda g: g.choice(list("abcd"), 5, p=P),
    lambda g: shuffled(g, list("abcdefg")),
    lambda g: shuffled(g, np.arange(20)[::2]),
]
RANDOM_STATE_CALLS = [
    lambda g: g.randint(1000),
    lambda g: g.randint(-5, 5, 7, np.int8),
    lambda g: g.randint(2, size=9, dtype=bool),
    lambda g: g.randint(0, 2**64, 3, dtype="uint64"),
]
GENERATOR_CALLS = [
    lambda g: g.random(3, np.float32),
    lambda g: g.standard_normal(out=np.empty(5)),
    lambda g: g.standard_exponential(3, np.float32, "inv"),
    lambda g: g.integers(1000),
    lambda g: g.integers(-5, 5, 7, np.int16, endpoint=True),
    lambda g: g.choice(40, 5, replace=False, shuffle=False),
    lambda g: g.spawn(2)[1].random(2),
]


def shuffled(generator, items):
    generator.shuffle(items)
    return items


def assert_same(ours, theirs):
    if isinstance(theirs, np.ndarray):
        np.testing.assert_array_equal(ours, theirs, strict=True)
    else:
        assert ours == theirs


def assert_same_calls(ours, theirs, calls):
    for call in calls:
        assert_same(call(ours), call(theirs))
        assert twistate.snapshot(ours) == twistate.snapshot(theirs)


def numpy_generator(seed):
    return np.random.Generator(np.random.MT19937(seed))


def test_random_state():
    ours = twistate.numpy.RandomState(1)
    assert_same_calls(ours, np.random.RandomState(1), NUMPY_CALLS + RANDOM_STATE_CALLS)
    ours.seed(31)
    assert ours.normal() == np.random.RandomState(31).normal()
    assert ours.from_key([3, 4]).random() == np.random.RandomState([3, 4]).random()
    for key in ([3, 4], np.arange(624)):
        assert twistate.numpy.RandomState(key).random() == np.random.RandomState(key).random()


@pytest.mark.parametrize("seed", [1234, 3**200, [1, 2**40]])
def test_generator(seed):
    ours, theirs = twistate.numpy.Generator(seed), numpy_generator(seed)
    assert_same_calls(ours, theirs, NUMPY_CALLS + GENERATOR_CALLS)
    assert ours.jumped(2).engine() == theirs.bit_generator.jumped(2).random_raw()


def test_seed_sequence():
    ours = twistate.numpy.SeedSequence([1, 2**40], spawn_key=(5,)).spawn(2)[1]
    theirs = np.random.SeedSequence([1, 2**40], spawn_key=(5,)).spawn(2)[1]
    assert ours.spawn_key == theirs.spawn_key
    assert_same(ours.generate_state(3, np.uint64), theirs.generate_state(3, np.uint64))
    for sequence in (ours, theirs):
        assert twistate.numpy.Generator(sequence).random() == numpy_generator(theirs).random()
    assert twistate.numpy.MT19937(ours).random_raw() == np.random.MT19937(theirs).random_raw()


def test_size_dtype_and_out_must_agree(refused):
    ours = twistate.numpy.Generator(1)
    with refused("invalid_argument", "not both"):
        ours.normal(size=3, out=np.empty(3))
    with pytest.raises(TypeError, match="float32, got float64"):
        ours.random(dtype=np.float32, out=np.empty(3))
    with pytest.raises(TypeError, match="float64, not int32"):
        ours.normal(size=3, dtype=np.int32)
    assert ours.random() == numpy_generator(1).random()


@pytest.mark.parametrize("seed", [1, -3, 7**99, 1.5, "séed", b"\0\xff", bytearray(b"x")])
def test_cpython(seed):
    calls = [
        lambda g: g.random(),
        lambda g: g.uniform(2, 5),
        lambda g: g.gauss(2, 5),
        lambda g: g.normalvariate(2, 5),
        lambda g: g.expovariate(3),
        lambda g: [g.getrandbits(k) for k in (0, 5, 64, 65, 1000)],
        lambda g: g.randbytes(7),
        lambda g: (g.randrange(10), g.randrange(50, -50, -3), g.randrange(2**64)),
        lambda g: (g.randint(-5, 5), g.randint(0, 2**64 - 1)),
        lambda g: g.choice("abcdef"),
        lambda g: g.sample(range(10**12), 3),
        lambda g: (g.choices("abcd", P, k=5), g.choices("abcd", cum_weights=P), g.choices("ab")),
        lambda g: shuffled(g, list(range(9))),
        lambda g: g.seed(seed),
    ]
    ours, theirs = twistate.cpython.Random(seed), random.Random(seed)
    assert_same_calls(ours, theirs, calls)
    assert ours.randint(1, 6, 4).tolist() == [theirs.randint(1, 6) for _ in range(4)]


def test_pytorch():
    capability = "default" if torch.backends.cpu.get_cpu_capability() == "DEFAULT" else "avx2"
    ours, generator = twistate.pytorch.Generator(-7, capability), torch.Generator().manual_seed(-7)
    peer = {"generator": generator}
    weights = torch.tensor([P, P[::-1]])

    def check(values, expected):
        assert_same(np.asarray(values), expected.numpy())
        assert torch.equal(twistate.to_pytorch(ours), generator.get_state())

    assert ours.initial_seed() == generator.initial_seed()
    assert ours.rand() == torch.rand((), **peer).item()
    check(ours.rand((2, 3)), torch.rand(2, 3, **peer))
    check(ours.randn(3, np.float64), torch.randn(3, dtype=torch.float64, **peer))
    check(ours.randint(10, (4,)), torch.randint(10, (4,), **peer))
    check(ours.randint(-5, 5, 4, np.int32), torch.randint(-5, 5, (4,), dtype=torch.int32, **peer))
    check(ours.randperm(9), torch.randperm(9, **peer))
    check(ours.bernoulli(weights), torch.bernoulli(weights, **peer))
    check(ours.multinomial(weights, 2), torch.multinomial(weights, 2, **peer))
    check(ours.multinomial(weights[0], 9, True), torch.multinomial(weights[0], 9, True, **peer))
    for name, dtype, arguments in [
        ("uniform_", torch.float32, (2, 6)),
        ("normal_", torch.float32, (2, 5)),
        ("exponential_", torch.float64, (3,)),
        ("bernoulli_", torch.uint8, (0.3,)),
        ("bernoulli_", torch.bool, (0.3,)),
        ("random_", torch.int64, ()),
    ]:
        expected = getattr(torch.empty(9, dtype=dtype), name)(*arguments, **peer)
        check(getattr(ours, name)(torch.empty(9, dtype=dtype), *arguments), expected)
    ours.manual_seed(3)
    generator.manual_seed(3)
    check(ours.randn(out=np.empty(5, np.float32)), torch.randn(5, **peer))


def test_r():
    ours = twistate.r.Generator(123)
    calls = {
        "runif(3, 2, 5)": ours.runif(3, 2, 5),
        "rnorm(1, 2, 5)": [ours.rnorm(mean=2, sd=5)],
        "rexp(3, 4)": ours.rexp(3, 4),
        "rgamma(3, 2, 5)": ours.rgamma(3, 2, 5),
        "rgamma(3, 2, scale = 5)": ours.rgamma(3, 2, scale=5),
        "rpois(3, 30)": ours.rpois(3, 30),
        "rbinom(3, 50, 0.2)": ours.rbinom(3, 50, 0.2),
        "sample(6)": ours.sample(6),
        "sample(c(5, 6, 7, 8), 9, TRUE, 1:4)": ours.sample([5, 6, 7, 8], 9, True, [1, 2, 3, 4]),
    }
    script = f"set.seed(123); writeLines(sprintf('%.17g', c({', '.join(calls)})))"
    expected = np.loadtxt(io.BytesIO(subprocess.check_output(["Rscript", "-e", script])))
    assert_same(np.concatenate(list(calls.values())), expected)
    ours.set_seed(123, "rounding")
    assert ours.sample_kind == ours.snapshot().sample_kind == "rounding"
    assert ours.sample(1000, 900)[:5].tolist() == [288, 788, 409, 881, 937]


@pytest.mark.parametrize("seed", [1234, [1, 2], 3**200])
def test_numpys_generator_over_our_bit_generator(seed):
    ours, theirs = np.random.Generator(twistate.numpy.MT19937(seed)), numpy_generator(seed)
    calls = [
        lambda g: g.dirichlet([1, 2, 3], 500),
        lambda g: g.integers(0, 2**64, 5, np.uint64),
        lambda g: g.bit_generator.random_raw(700),
        lambda g: g.bit_generator.jumped(2).random_raw(3),
        lambda g: g.bit_generator.ctypes.next_double(g.bit_generator.ctypes.state),
        lambda g: pickle.loads(pickle.dumps(g)).random(3),
        lambda g: copy.deepcopy(g).spawn(1)[0].random(3),
        lambda g: copy.copy(g.bit_generator).random_raw(3),
    ]
    assert_same_calls(ours, theirs, NUMPY_CALLS + GENERATOR_CALLS + calls)
    np.testing.assert_equal(ours.bit_generator.state, theirs.bit_generator.state)
    assert type(copy.deepcopy(ours).bit_generator) is twistate.numpy.MT19937


def test_numpys_random_state_over_our_bit_generator():
    ours = np.random.RandomState(twistate.numpy.MT19937(5))
    theirs = np.random.RandomState(np.random.MT19937(5))
    calls = [
        lambda g: g.seed(31),
        lambda g: g.randn(3),
        lambda g: g.set_state(g.get_state()),
        lambda g: pickle.loads(pickle.dumps(g)).randn(3),
        lambda g: g.randn(),
    ]
    assert_same_calls(ours, theirs, NUMPY_CALLS + RANDOM_STATE_CALLS + calls)


def test_a_bit_generator_shares_the_engine_that_it_is_given(refused):
    engine = twistate.Engine(1)
    generator = np.random.default_rng(twistate.numpy.MT19937(engine))
    values = [generator.random(), twistate.uniform(engine), generator.random()]
    assert values == np.random.RandomState(1).rand(3).tolist()
    assert copy.deepcopy(generator).random() == twistate.uniform(engine)
    with pytest.raises(TypeError, match="spawn"):
        generator.spawn(1)
    before = engine.snapshot()
    assert twistate.numpy.MT19937(before).engine == engine
    with refused("unsupported", "PCG64"):
        generator.bit_generator.state = np.random.PCG64(1).state
    assert engine.snapshot() == before


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int16", "int32", "uint64"])
def test_a_loop_stands_for_an_array_of_bounds_only_from_32_bits_on(dtype):
    high = 2 if dtype == "bool" else 100
    for ours, theirs, name in [
        (twistate.numpy.RandomState, np.random.RandomState, "randint"),
        (twistate.numpy.Generator, lambda s: np.random.Generator(np.random.MT19937(s)), "integers"),
    ]:
        expected = getattr(theirs(1), name)(0, np.full(100, high), dtype=dtype).tolist()
        assert getattr(ours(1), name)(0, high, size=100, dtype=dtype).tolist() == expected
        highs = np.arange(100) % (high - 1) + 2
        expected = getattr(theirs(1), name)(0, highs, dtype=dtype).tolist()
        draw = getattr(ours(1), name)
        loop_matches = [draw(0, h, dtype=dtype) for h in highs] == expected
        assert loop_matches == (np.dtype(dtype).itemsize >= 4)


def test_a_loop_stands_for_arrays_of_real_parameters():
    a = np.linspace(0.1, 90, 50)
    for ours, theirs in [
        (twistate.numpy.RandomState(1), np.random.RandomState(1)),
        (twistate.numpy.Generator(1), np.random.Generator(np.random.MT19937(1))),
    ]:
        calls = {name: (a,) for name in ("exponential", "gamma", "standard_gamma", "poisson")}
        calls |= {name: (a / 90, a) for name in ("uniform", "normal", "lognormal", "beta")}
        calls["binomial"] = (np.arange(50) * 9, a / 91)
        for name, arrays in calls.items():
            looped = [getattr(ours, name)(*row) for row in zip(*arrays, strict=True)]
            assert looped == getattr(theirs, name)(*arrays).tolist(), name
