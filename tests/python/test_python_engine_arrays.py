"""Our samplers with a parameter for each element, and those that draw rows."""

import math

import numpy as np
import pytest
import scipy.stats
import torch
import twistate
from twistate import Engine, Engine64

COLUMN, ROW = np.array([[0.1], [0.7]]), np.array([3, 40, 900])
COVARIANCE = np.array([[2, -1, 0], [-1, 3, 0.5], [0, 0.5, 1]])


@pytest.mark.parametrize("engine", [Engine, Engine64])
@pytest.mark.parametrize(
    ("name", "parameters", "dtype"),
    [
        ("normal", (ROW, COLUMN), np.float64),
        ("normal", (COLUMN * ROW, 2), np.float32),
        ("poisson", ((COLUMN * ROW).tolist(),), np.int64),
        ("binomial", (ROW.astype(np.int32), torch.from_numpy(COLUMN)), np.int64),
        ("binomial", (50, (COLUMN / ROW)[:, ::-1]), np.int64),
        ("bernoulli", (COLUMN + ROW / 4000,), np.bool_),
        ("bernoulli", (np.float32(COLUMN + ROW / 4000),), np.uint8),
    ],
)
def test_arrays_broadcast_and_equal_single_draws(engine, name, parameters, dtype):
    draw, fill = getattr(twistate, name), getattr(twistate, "fill_" + name)
    singly, filled = engine(1), engine(1)
    each = np.broadcast(*map(np.asarray, parameters))
    expected = [draw(singly, *values, dtype=dtype) for values in each]
    out = np.empty((2, 3), dtype)
    assert fill(filled, out, *parameters) is out
    assert out.ravel().tolist() == expected
    assert filled == singly
    made = draw(engine(1), *parameters, dtype=dtype)
    assert (made.dtype, made.tolist()) == (dtype, out.tolist())


def test_an_array_of_one_or_none_stays_an_array():
    assert twistate.poisson(Engine(), np.ones(1)).shape == (1,)
    assert twistate.binomial(Engine(), [], 0.5).shape == (0,)
    assert isinstance(twistate.poisson(Engine(), np.array(1.0)), int)


@pytest.mark.filterwarnings("ignore:Converting a tensor")
@pytest.mark.parametrize("name", ["normal", "poisson", "bernoulli"])
def test_a_tensor_of_one_element_is_a_number_as_in_release_1(name):
    draw, rng, plain = getattr(twistate, name), Engine(), Engine()
    value, expected = draw(rng, torch.nn.Parameter(torch.tensor([0.25]))), draw(plain, 0.25)
    assert (type(value), value, rng) == (type(expected), expected, plain)


def test_a_tensor_of_one_element_is_a_number_beside_an_array():
    expected = twistate.normal(Engine(), 1.0, np.ones(3))
    for mean in torch.nn.Parameter(torch.ones(1)), torch.ones(1).bfloat16(), torch.ones(1, 1):
        assert np.array_equal(twistate.normal(Engine(), mean, np.ones(3)), expected)


def test_a_float32_tensor_of_chances_equals_single_draws():
    chances, rng = torch.linspace(0, 1, 100), Engine()
    singly = [twistate.bernoulli(rng, p) for p in chances]
    assert twistate.bernoulli(Engine(), chances).tolist() == singly


def test_out_may_be_its_own_parameter(refused):
    alive, x = np.arange(5000), np.arange(5000.0)
    survivors, moved = twistate.binomial(Engine(), alive, 0.9), twistate.normal(Engine(), x)
    assert np.array_equal(twistate.fill_binomial(Engine(), alive, alive, 0.9), survivors)
    assert np.array_equal(twistate.fill_normal(Engine(), x, x), moved)
    with refused("invalid_argument", "overlap"):
        twistate.fill_binomial(Engine(), alive[1:], alive[:-1], 0.9)


def test_bad_arrays_draw_nothing(refused):
    rng, out = Engine(), np.full(3, -1)
    with refused("invalid_argument", r"mean has shape .2,., which does not broadcast to .3,."):
        twistate.fill_poisson(rng, out, [1, 2])
    with refused("invalid_argument", "mean has shape"):
        twistate.fill_poisson(rng, out, COLUMN)
    with refused("invalid_argument", "stddev has shape"):
        twistate.normal(rng, ROW, [1, 2])
    with refused("invalid_argument", "mean"):
        twistate.fill_poisson(rng, out, [1, 2, math.nan])
    with pytest.raises(TypeError, match="trials must hold integers, not float64"):
        twistate.fill_binomial(rng, out, [1, 2, 2.5], 0.5)
    with pytest.raises(TypeError, match="mean must hold real numbers"):
        twistate.fill_poisson(rng, out, ["1", "2", "3"])
    with pytest.raises(TypeError, match="mean must be a number or an array, not str"):
        twistate.poisson(rng, "1")
    assert rng == Engine()
    assert out.tolist() == [-1] * 3


MULTINOMIAL = scipy.stats.multinomial(30, [0.125, 0.25, 0.625])
DIRICHLET = scipy.stats.dirichlet([0.5, 2, 4])


@pytest.mark.parametrize("engine", [Engine, Engine64])
@pytest.mark.parametrize(
    ("name", "parameters", "mean", "covariance"),
    [
        ("multinomial", (30, [1, 2, 5]), MULTINOMIAL.mean(), MULTINOMIAL.cov()),
        ("dirichlet", ([0.5, 2, 4],), DIRICHLET.mean(), DIRICHLET.cov()),
        ("on_sphere", (3,), 0, np.eye(3) / 3),
        ("multivariate_normal", (twistate.MultivariateNormal(ROW, COVARIANCE),), ROW, COVARIANCE),
    ],
)
def test_rows_lie_along_the_last_axis(engine, name, parameters, mean, covariance, refused):
    fill = getattr(twistate, "fill_" + name)
    first = getattr(twistate, name)(engine(1), *parameters)
    rows = fill(engine(1), np.empty((200, 200, 3), first.dtype), *parameters).reshape(-1, 3)
    assert first.tolist() == rows[0].tolist()
    variance = covariance.diagonal().max()
    assert np.abs(rows.mean(0) - mean).max() < 0.025 * math.sqrt(variance)
    assert np.abs(np.cov(rows.T) - covariance).max() < 0.04 * variance
    with refused("invalid_argument", "a row has 3 values"):
        fill(engine(1), np.empty((3, 2), first.dtype), *parameters)


def test_a_law_keeps_a_copy_of_a_square_covariance(refused):
    given = COVARIANCE.copy()
    law = twistate.MultivariateNormal(ROW, given)
    given[:] = 0
    assert (law.mean.tolist(), law.covariance.tolist()) == (ROW.tolist(), COVARIANCE.tolist())
    with refused("invalid_argument", "covariance must have shape"):
        twistate.MultivariateNormal(ROW, COVARIANCE.ravel())
