"""twistate.numpy's generators as objects: copied, seeded, shared, and given to other libraries."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import python_calls
import twistate
from stand_ins import P, assert_same, assert_same_calls, both, reseeded, table


@pytest.fixture(params=python_calls.CLASSES)
def kind(request):
    return request.param


def test_copies_keep_their_class_and_all_of_their_state(kind):
    ours, theirs = both(kind)
    assert_same(ours.normal([0]), theirs.normal([0]))
    expected = theirs.normal(size=3)
    contents = twistate.decode(pickle.dumps(ours))
    assert not contents.unread and not contents.warnings
    loaded = twistate.pick_stream(contents)
    for twin in copy.deepcopy(ours), pickle.loads(pickle.dumps(ours)), type(ours)(loaded), ours:
        assert type(twin) is type(ours)
        assert_same(twin.normal(size=3), expected)


def test_seeds_from_the_system(kind):
    make = getattr(twistate.numpy, kind)
    assert make().random() != make(None).random()
    if kind == "RandomState":
        assert reseeded(make(1)) != reseeded(make(1))


def test_seed_sequences_are_numpys():
    ours, theirs = both("Generator", 2**70)
    assert np.random.default_rng(ours) is ours
    ours.spawn(2), theirs.spawn(2)
    from_bits = twistate.numpy.Generator(theirs.bit_generator)
    for twin in ours, copy.deepcopy(ours), from_bits, copy.deepcopy(from_bits):
        assert twin.bit_generator.seed_seq.state == theirs.bit_generator.seed_seq.state
    assert ours.seed_seq.n_children_spawned == 2
    assert from_bits.seed_seq is copy.deepcopy(from_bits).seed_seq is None
    assert b"numpy.random" not in pickle.dumps(ours) + pickle.dumps(from_bits)
    assert type(ours.spawn(1)[0]) is type(ours)
    with pytest.raises(TypeError, match="no seed sequence"):
        ours.jumped().spawn(1)


@pytest.mark.parametrize("seed", [[], [0], [1, 2], [1, 2, 3, 4, 0]])
def test_a_list_that_seeds_is_copied(seed):
    key = list(seed)
    ours, expected = twistate.numpy.Generator(key), both("Generator", seed)[1].spawn(1)[0].random()
    key.append(7)
    for twin in copy.deepcopy(ours), ours:
        assert twin.spawn(1)[0].random() == expected


def test_a_subclass_and_an_object_that_was_not_initialised(kind):
    class Mine(getattr(twistate.numpy, kind)):
        pass

    assert Mine(1).normal() == both(kind)[1].normal()
    with pytest.raises(TypeError, match="__init__"):
        Mine.__new__(Mine).normal()


def test_threads_share_the_stream_and_the_spare_normal():
    ours, zeros = twistate.numpy.RandomState(3), np.zeros(2001)
    draws = [lambda: ours.normal(size=2001), lambda: ours.normal(zeros), lambda: ours.randn(1)]
    with ThreadPoolExecutor(3) as pool:
        values = np.concatenate(list(pool.map(lambda draw: draw(), draws * 100)))
    assert_same(np.sort(values), np.sort(np.random.RandomState(3).randn(len(values))))


def test_scikit_learn():
    from sklearn.base import clone
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.model_selection import train_test_split
    from sklearn.tree import ExtraTreeRegressor

    x, y = table(), np.arange(20) % 2
    assert_same_calls(
        "RandomState",
        [
            lambda g: train_test_split(x, y, random_state=g),
            lambda g: train_test_split(x, stratify=y, random_state=g),
            lambda g: clone(ExtraTreeRegressor(random_state=g)).fit(x, y).tree_.threshold,
            # It asks for one integer of a dtype.
            lambda g: (
                HistGradientBoostingRegressor(
                    max_iter=2, max_features=0.5, min_samples_leaf=2, random_state=g
                )
                .fit(x, y)
                .predict(x)
            ),
        ],
    )


def test_scipy(kind):
    from scipy import optimize, stats

    laws = [stats.norm(1, 2), stats.t([3, 4]), stats.gamma(2), stats.nbinom(5, 0.4)]
    laws += [stats.truncnorm(0, 1), stats.randint(0, 9), stats.dirichlet([1, 2])]
    calls = [lambda g, law=law: law.rvs(size=(3, 2), random_state=g) for law in laws]
    calls.append(
        lambda g: stats.bootstrap([P], np.mean, n_resamples=99, random_state=g).standard_error
    )
    # These ask for single integers.
    calls.append(lambda g: stats.randint(0, 9).rvs(random_state=g))
    calls.append(
        lambda g: optimize.differential_evolution(sum, [(0, 1)], maxiter=1, polish=False, seed=g).x
    )
    if kind == "Generator":
        calls.append(lambda g: stats.qmc.Sobol(2, seed=g).random(4))
    assert_same_calls(kind, calls)


def test_pandas(kind):
    import pandas

    frame = pandas.DataFrame(table())
    forms = [{"n": 5}, {"frac": 2, "replace": True}, {"n": 3, "weights": frame[0]}]
    assert_same_calls(
        kind, [lambda g, k=k: frame.sample(random_state=g, **k).values for k in forms]
    )
