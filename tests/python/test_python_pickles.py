"""Pickles and copies, and the pickles of earlier releases."""

import copy
import json
import pickle

import numpy as np
import pytest
import twistate
from twistate import Engine, Engine64, _pickling

OPTIONS = twistate.BatchOptions(batch_size=2, channels=1, height=1, width=1, shuffle=True)
SPARE = twistate.Snapshot(Engine(1).snapshot(), "numpy", 0.25)

# For each kind: how to make one, and how to take from it values that depend on all that it holds.
KINDS = {
    "State": (lambda: Engine(2**63).snapshot(), lambda s: (s.seed, s.left, s.next, s.state)),
    "Snapshot": (lambda: SPARE, lambda s: (s.state.state, s.dialect, s.spare_normal)),
    "Checkpoint": (lambda: twistate.Checkpoint({"a": SPARE}, [1]), twistate.encode),
    "BinaryCheckpoint": (
        lambda: twistate.Checkpoint({"a": SPARE}, [1], {"b": [SPARE], "c": np.eye(2)}, {"d": "e"}),
        twistate.encode,
    ),
    "Engine": (lambda: Engine(1), lambda g: g()),
    "Jump": (lambda: twistate.Jump(-(10**30)), lambda jump: jump.distance),
    "WeightTable": (lambda: twistate.WeightTable([1, 2]), lambda table: list(table.weights)),
    "MultivariateNormal": (
        lambda: twistate.MultivariateNormal([1, 2], [[2, 1], [1, 3]]),
        lambda law: list(twistate.multivariate_normal(Engine(), law)),
    ),
    "CropOptions": (lambda: twistate.CropOptions(min_object_covered=0.3), repr),
    "BatchOptions": (lambda: OPTIONS, repr),
    "LogOptions": (lambda: twistate.LogOptions(base=2), repr),
    "CropSampler": (
        lambda: twistate.CropSampler(twistate.CropOptions(use_image_if_no_bounding_boxes=True), 1),
        lambda sampler: sampler.sample(50, 60),
    ),
    "BatchIndices": (lambda: twistate.BatchIndices(9, OPTIONS, Engine()), lambda b: list(b.next())),
    "Batches": (
        lambda: twistate.Batches(np.arange(9.0), np.arange(9), OPTIONS, Engine()),
        lambda batches: batches.next().data.tolist(),
    ),
    "pytorch.Generator": (
        lambda: twistate.pytorch.Generator(1, "default"),
        lambda g: (g.randn(), g.capability),
    ),
    "numpy.RandomState": (lambda: twistate.numpy.RandomState(1), lambda g: g.normal()),
    "numpy.Generator": (
        lambda: twistate.numpy.Generator(1),
        lambda g: (g.random(), g.spawn(1)[0].random()),
    ),
    "numpy.SeedSequence": (
        lambda: twistate.numpy.SeedSequence(3**200, spawn_key=[4]),
        lambda sequence: list(sequence.spawn(1)[0].generate_state(2)),
    ),
    "cpython.Random": (lambda: twistate.cpython.Random(1), lambda g: g.gauss()),
    "r.Generator": (lambda: twistate.r.Generator(1, "rounding"), lambda g: list(g.sample(9))),
    "numpy.MT19937": (lambda: twistate.numpy.MT19937(Engine(1)), lambda g: g.random_raw()),
    "State64": (lambda: Engine64(2**63).snapshot(), lambda s: (s.seed, s.left, s.next, s.state)),
    "Snapshot64": (lambda: twistate.snapshot(Engine64(1)), lambda s: s.state.state),
    "Engine64": (lambda: Engine64(1), lambda g: g()),
    "numpy.MT19937_64": (lambda: twistate.numpy.MT19937_64(Engine64(1)), lambda g: g.random_raw()),
}


def in_use(kind):
    make, use = KINDS[kind]
    value = make()
    use(value)
    return value


def assert_continues(kind, twin):
    use, value = KINDS[kind][1], in_use(kind)
    assert type(twin) is type(value)
    assert [use(twin) for _ in range(6)] == [use(value) for _ in range(6)]


def test_every_kind_is_tested():
    assert _pickling._KINDS.keys() <= KINDS.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_continues_on_its_own(kind):
    value = in_use(kind)
    pickles = [pickle.dumps(value, protocol) for protocol in (0, pickle.HIGHEST_PROTOCOL)]
    for twin in [copy.copy(value), copy.deepcopy(value), *map(pickle.loads, pickles), value]:
        assert_continues(kind, twin)


@pytest.mark.parametrize(
    ("name", "kinds"), [("version_1", 19), ("version_1_mt19937_64", 4), ("version_1_arrays", 1)]
)
def test_the_pickles_of_version_1_still_load(name, kinds, fixtures_dir):
    # Each file is {kind: in_use(kind)} as first released. Add files; never rewrite one.
    saved = pickle.loads((fixtures_dir / "python" / f"{name}.pickle").read_bytes())
    assert len(saved) == kinds
    for kind, twin in saved.items():
        assert_continues(kind, twin)


def test_a_newer_or_damaged_pickle_is_refused(refused):
    data = pickle.dumps(Engine(), 2)
    with refused("unsupported", "version 2"):
        pickle.loads(data.replace(b"K\x01", b"K\x02", 1))
    data = bytearray(pickle.dumps(Engine(), 4))
    data[1000] ^= 1
    with refused("invalid_format", "checksum"):
        pickle.loads(data)


def test_repair_in_place(tmp_path):
    path = tmp_path / "run.pkl"
    legacy = np.random.RandomState(4)
    path.write_bytes(pickle.dumps({"numpy": legacy, "wide": Engine64(1), "step": 7}))
    twistate.advance_in_place(path, twistate.Jump(1000), "numpy")
    twistate.put_in_place(path, Engine64(2), "wide")
    legacy.bytes(4000)
    loaded = pickle.loads(path.read_bytes())
    assert loaded["numpy"].bytes(3000) == legacy.bytes(3000)
    assert (loaded["wide"], loaded["step"]) == (Engine64(2), 7)

    before = path.read_bytes()
    with pytest.raises(twistate.Error, match=r"run\.pkl: stream 'wide' .* other engine"):
        twistate.put_in_place(path, legacy, "wide")
    assert path.read_bytes() == before


def test_a_repair_passes_on_the_readers_warnings(tmp_path):
    path = tmp_path / "run.json"
    twistate.save(path, Engine(1))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"colour": "red"}))
    for repair, argument in (twistate.put_in_place, Engine(2)), (twistate.advance_in_place, 5):
        with pytest.warns(RuntimeWarning, match=r"run\.json: .*colour") as found:
            repair(path, argument)
        assert [warning.filename for warning in found] == [__file__]
    assert twistate.distance_between(Engine(2), twistate.load_snapshot(path)) == 5
