"""twistate.numpy.RandomState and Generator against NumPy's own: each call's values and errors."""

import ast
import inspect
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import python_calls
import twistate
from stand_ins import P, assert_same, assert_same_calls, both, reseeded, state_of, table

pytestmark = pytest.mark.filterwarnings("ignore:This function is deprecated:DeprecationWarning")

SIZES = [None, (), 0, 1, np.int32(3), (2, 3), [2], 701]


def shuffled(g, items, **options):
    g.shuffle(items, **options)
    return items


def rewound(g, legacy):
    state = g.get_state(legacy)
    g.randn(3)
    g.set_state(state)


# What the table of parameters leaves out.
CALLS = {
    "bit_generator": [lambda g: g.bit_generator.random_raw(3), lambda g: g.bit_generator.state],
    "bytes": [lambda g: g.bytes(0), lambda g: g.bytes(7)],
    "choice": [
        lambda g: g.choice(["a", "b", "c"]),
        lambda g: g.choice([{}, None, 3], (2, 2)),
        lambda g: g.choice(np.arange(4.0), (), p=P)[()],
        lambda g: g.choice(4, 3, False, np.array(P)),
        lambda g: g.choice(4, 9, p=np.array(P, np.float32)),
        lambda g: g.choice(20000, 900, replace=False),
        lambda g: g.choice(range(5), 2, replace=0),
        lambda g: g.choice([], 0),
    ],
    "get_state": [lambda g: g.get_state(), lambda g: g.get_state(legacy=False)],
    "integers": [
        lambda g: g.integers(5, endpoint=True),
        lambda g: g.integers(2**64, dtype=np.uint64),
        *(lambda g, t=t: g.integers(2, dtype=t) for t in (int, bool, np.bool, "i1", np.uint32)),
    ],
    "permutation": [
        lambda g, x=x: g.permutation(x) for x in (0, -1, 700, np.int8(5), [1.5, 2, 3], table())
    ],
    "permuted": [lambda g: g.permuted(table(), axis=1)],
    "rand": [lambda g: g.rand(), lambda g: g.rand(2, 3), lambda g: g.rand(*[1] * 9)],
    "randint": [
        lambda g: g.randint(np.uint64(2**63), dtype=np.uint64),
        *(lambda g, t=t: g.randint(2, dtype=t) for t in (int, bool, np.bool, "i1", np.int64)),
    ],
    "randn": [lambda g: g.randn(), lambda g: g.randn(2, 3)],
    "random_integers": [lambda g: g.random_integers(6), lambda g: g.random_integers(1, 6, 4)],
    "seed": [
        lambda g, seed=seed: reseeded(g, seed)
        for seed in (5, [5], (1, 2), np.array([5]), np.arange(9), range(3), np.uint8(3))
    ],
    "set_state": [lambda g: rewound(g, True), lambda g: rewound(g, False)],
    "shuffle": [
        lambda g: shuffled(g, list("abcdefg")),
        lambda g: shuffled(g, []),
        lambda g: shuffled(g, bytearray(b"abcdefg")),
        lambda g: shuffled(g, table()),
        lambda g: shuffled(g, table().T),
        lambda g: shuffled(g, table()[::-2, 0]),
        *(
            lambda g, t=t: shuffled(g, np.arange(900).astype(t))
            for t in (np.int8, "f4", "f8", complex, "U7", "S23", object, "i4,f8")
        ),
    ],
    "spawn": [lambda g: [child.spawn(2)[1].random(2) for child in g.spawn(2)]],
}
GENERATOR_CALLS = [
    lambda g: g.choice(table()),
    lambda g: g.choice(table(), 2, axis=1),
    lambda g: g.choice(40, 5, False, None, 0, False),
    lambda g: shuffled(g, table(), axis=1),
    lambda g: g.permutation(table(), 1),
    lambda g: g.random(dtype=np.float32),
    lambda g: g.random((2, 3), "f8", np.empty((2, 3))),
    lambda g: g.standard_normal(out=np.empty((2, 3), order="F")),
    lambda g: g.standard_gamma([1, 2], out=np.empty(2)),
    lambda g: g.standard_exponential(None, np.float32, "inv", np.empty(9, np.float32)),
    lambda g: g.multinomial([[3], [9]], [P, P[::-1]]),
]


@pytest.fixture(params=python_calls.CLASSES)
def kind(request):
    return request.param


def calls_of(name, method):
    yield from CALLS.get(name, [])
    names = list(inspect.signature(method).parameters)[1:] if callable(method) else []
    for text in python_calls.PARAMETERS.get(name, []):
        values = ast.literal_eval(f"[{text}]")
        forms = [(values, size) for size in SIZES]
        forms.append(([np.array(value)[()] for value in values], 2))
        if name != "choice" and values and not any(isinstance(value, list) for value in values):
            forms.append(([np.full(3, value) for value in values], None))
            forms.append(([[values[0]] * 3, *values[1:]], (2, 3)))
        for arguments, size in forms:
            keywords = dict(zip(names, arguments, strict=False))
            yield lambda g, a=arguments, n=size: getattr(g, name)(*a, n)
            yield lambda g, k=keywords, n=size: getattr(g, name)(size=n, **k)


@pytest.mark.parametrize(
    ("kind", "name"),
    [(k, n) for k in python_calls.CLASSES for n in dir(getattr(np.random, k)) if n[0] != "_"],
)
def test_every_public_method(kind, name):
    calls = list(calls_of(name, getattr(getattr(np.random, kind), name)))
    assert calls, f"NumPy has a method {name}, which no test calls"
    if name in ("integers", "randint", "random_integers"):
        assert_same_calls(kind, calls, lambda x: x.item() if isinstance(x, np.generic) else x)
    else:
        assert_same_calls(kind, calls)


def test_one_integer_is_pythons(kind):
    name = "randint" if kind == "RandomState" else "integers"
    ours, theirs = (getattr(g, name) for g in both(kind))
    for high in 9, True, np.uint64(9), np.array(9):
        for dtype in np.int64, np.uint8, np.longlong, pickle.loads(pickle.dumps(np.dtype("u4"))):
            assert_same(ours(high, dtype=dtype), int(theirs(high, dtype=dtype)))
        assert_same(ours(high), int(theirs(high)))
    assert_same(ours(2, dtype=np.bool), bool(theirs(2, dtype=np.bool)))


def test_a_tensor_of_one_element_is_a_number(kind):
    torch = pytest.importorskip("torch")
    ours, theirs = both(kind)
    name = "randint" if kind == "RandomState" else "integers"
    for five in torch.tensor(5), torch.tensor([5]), torch.tensor([[5]]):
        assert_same(ours.normal(five / 2, five), theirs.normal(2.5, 5))
        assert_same(ours.binomial(five, 0.5, 3), theirs.binomial(5, 0.5, 3))
        assert_same(getattr(ours, name)(five, dtype="q"), int(getattr(theirs, name)(5)))
    assert_same(ours.normal(torch.ones(2)), theirs.normal([1, 1]))
    assert_same(ours.normal(np.ones(1)), theirs.normal([1]))


def test_other_types_that_are_not_numpys(kind):
    ours, theirs = both(kind)
    assert_same(ours.permutation(np.uint64(5)), theirs.permutation(5))
    assert_same(ours.choice(range(9), ()), theirs.choice(range(9)))
    assert_same(ours.choice(9, ()), theirs.choice(9, ()))


def test_any_kind_of_integer_is_recorded_as_the_seed():
    ours = twistate.numpy.RandomState(1)
    ours.seed(np.array(5))
    assert ours.snapshot().state.seed == 5


def test_what_only_generator_takes():
    assert_same_calls("Generator", GENERATOR_CALLS)


def test_methods_have_numpys_parameters_and_help(kind):
    ours, theirs = getattr(twistate.numpy, kind), getattr(np.random, kind)
    assert issubclass(ours, theirs)
    for name in set(vars(ours)) & set(vars(theirs)) - {"spawn"}:
        if name[0] != "_":
            wanted = list(inspect.signature(getattr(theirs, name)).parameters)
            assert list(inspect.signature(getattr(ours, name)).parameters)[: len(wanted)] == wanted
            assert f"{name}(" in getattr(ours, name).__doc__.replace("random_sample", name)


def test_every_call_of_the_dialect_has_a_shortcut(kind):
    rows = (Path(__file__).parents[2] / "src/dialects/numpy/calls.h").read_text()
    names = set(re.findall(r"TWISTATE_MEMBER\((\w+)\)", rows)) & set(dir(getattr(np.random, kind)))
    assert len(names) > 12
    assert names <= vars(getattr(twistate.numpy, kind)).keys()


@pytest.mark.parametrize(
    "call",
    [
        "normal(0, -1)",
        "normal(0, [1, -1])",
        "normal([0, 1], size=3)",
        "normal('a')",
        "normal(None, 1, 2, 3, 4, 5, 6, 7, 8, 9)",
        "normal(0, loc=0)",
        "normal(sise=3)",
        "normal(10**400)",
        "gamma()",
        "random(-1)",
        "random(1.5)",
        "uniform(0, np.inf)",
        "binomial(2**70, 0.5)",
        "binomial(5, np.nan)",
        "poisson(1e300, 3)",
        "choice(0)",
        "choice(3, 4, False)",
        "choice(3, p=[0.5, 0.5, 0.5])",
        "multinomial(3, [0.9, 0.9, 0.1])",
        "dirichlet([1, -1])",
        "shuffle(np.broadcast_to(1, 3))",
        "shuffle(3)",
        "permutation(1.5)",
        "{integers}(0)",
        "{integers}(2**200)",
        "{integers}(300, dtype=np.uint8)",
        "{integers}(3, dtype=float)",
    ],
)
def test_errors_are_numpys(kind, call):
    code = "g." + call.format(integers="randint" if kind == "RandomState" else "integers")
    ours, theirs = both(kind)
    with pytest.raises((TypeError, ValueError, IndexError, OverflowError)) as expected:
        eval(code, {"g": theirs, "np": np})
    with pytest.raises(expected.type) as found:
        eval(code, {"g": ours, "np": np})
    assert str(found.value) == str(expected.value)
    np.testing.assert_equal(state_of(ours), state_of(theirs))


def test_a_refusal_is_an_error_of_ours_too(kind, refused):
    ours, _ = both(kind)
    for call in (lambda: ours.normal(0, -1), lambda: type(ours)(-1)):
        with refused("invalid_argument") as found:
            call()
        twin = pickle.loads(pickle.dumps(found.value))
        assert isinstance(twin, ValueError)
        assert (str(twin), twin.code) == (str(found.value), found.value.code)


@pytest.mark.parametrize("call", ["normal('a')", "normal(10**400)", "permutation(1.5)"])
def test_a_wrong_type_is_a_type_error_too(kind, call):
    with pytest.raises(TypeError) as found:
        eval("g." + call, {"g": both(kind)[0]})
    twin = pickle.loads(pickle.dumps(found.value))
    assert (type(twin), str(twin)) == (found.type, str(found.value))


@pytest.mark.parametrize("error", [RuntimeError(), type("Mine", (ValueError,), {})()])
def test_a_programs_own_exception_is_not_swallowed(kind, error):
    pending = [error]

    class Items(list):
        def __setitem__(self, *arguments):
            if pending:
                raise pending.pop()

    with pytest.raises(type(error)) as found:
        both(kind)[0].shuffle(Items(range(9)))
    assert found.value is error


@pytest.mark.filterwarnings("ignore:Converting a tensor")
def test_calls_that_numpy_does_not_take(kind, refused):
    torch = pytest.importorskip("torch")
    ours, theirs = both(kind)
    out, indices, tensor = np.empty(3), np.empty(5, np.int64), torch.empty(3, dtype=torch.float64)
    assert ours.normal(1, 2, out=out) is out
    assert_same(out, theirs.normal(1, 2, 3))
    assert ours.standard_normal(out=tensor) is tensor
    assert_same(tensor.numpy(), theirs.standard_normal(3))
    assert ours.gamma(2, 3, 3, np.float64).tolist() == theirs.gamma(2, 3, 3).tolist()
    assert_same(ours.normal(torch.tensor(1.0), out=out), theirs.normal(1, size=3))
    assert ours.normal(torch.tensor(1.0, requires_grad=True)) == theirs.normal(1)
    assert_same(ours.permutation(out=indices), theirs.permutation(5))
    assert_same(ours.choice(9, out=indices), theirs.choice(9, 5))
    assert_same(ours.choice(table(), 2), table()[theirs.choice(20, 2)])
    with refused("invalid_argument", "not C-contiguous"):
        ours.normal(out=np.empty(6)[::2])
    np.testing.assert_equal(state_of(ours), state_of(theirs))


def test_the_benchmark_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--rounds=1", r"--only=(None|10) (g\.[rs]|twistate)"])
    python_calls.main()
    assert "| Globals | scalar | 1 |" in capsys.readouterr().out
