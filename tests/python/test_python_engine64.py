"""Engine64, its states and its bit generator, against a model of the standard's engine."""

import copy
import pickle
import random

import numpy as np
import pytest
import twistate
from model64 import Model64, after
from twistate import Engine, Engine64, Snapshot64, State64
from twistate.numpy import MT19937_64


def keyed_model(seed, ids=()):
    window = np.random.SeedSequence(seed, spawn_key=ids).generate_state(312, np.uint64)
    return Model64(window=window.tolist())


def test_fills_and_single_draws_give_the_standard_words():
    rng, model = Engine64(2**63 + 5), Model64(2**63 + 5)
    out = np.empty((3, 333), np.uint64)
    assert rng.fill(out) is out
    assert out.ravel().tolist() == model.words(999)
    assert twistate.fill_words(rng, out, threads=2).ravel().tolist() == model.words(999)
    assert rng() == model()
    for fill in rng.fill, lambda out: twistate.fill_words(rng, out):
        with pytest.raises(TypeError, match="uint64, not uint32"):
            fill(np.empty(4, np.uint32))


def test_seeding_rules():
    assert Engine64()() == Model64()()
    # The first output of the authors' mt19937-64.c.
    assert Engine64.from_key([0x12345, 0x23456, 0x34567, 0x45678])() == 7266447313870364031
    assert Engine64.keyed(7, [1, 2**40])() == keyed_model(7, (1, 2**40))()
    fresh = Engine64.from_os()
    assert Model64(fresh.snapshot().seed)() == fresh()
    fresh.seed(3)
    assert fresh() == Model64(3)()


def test_jumps_and_distances():
    for distance in 5000, "5e3", twistate.Jump(5000):
        rng = Engine64(1)
        rng.advance(distance)
        assert twistate.words_since_seed(rng) == twistate.distance_between(Engine64(1), rng) == 5000
        assert rng() == after(1, 5000)()
    rng.discard(2**19937 - 1)
    rng.rewind(1)
    assert twistate.advance(Engine64(1).snapshot(), 5000) == rng.snapshot()
    assert twistate.advance(rng, -5000) == Snapshot64(Engine64(1).snapshot())
    far = rng.substream(3)
    far.rewind(3 * 2**128)
    assert far == rng != Engine64(1)
    assert (
        twistate.fingerprint(far) == twistate.fingerprint(rng) != twistate.fingerprint(Engine64())
    )


def test_state_fields_are_checked(refused):
    state = Engine64(42).snapshot()
    assert (state.seed, state.left, state.seeded, state.next) == (42, 1, True, 0)
    assert list(state.state) == list(Model64(42).window)
    assert State64(0, 1, True, 312, state.state) == state == twistate.snapshot(state).state
    assert repr(state).startswith("<twistate.State64 ")
    with refused("invalid_state", "left"):
        State64(0, 624, True, 1, state.state)
    with refused("invalid_argument", "312 words, not 624"):
        State64(0, 1, True, 0, state.state * 2)


def test_a_real_takes_the_top_of_one_word():
    rng, model = Engine64(1), Model64(1)
    for dtype, bits in (np.float64, 53), (np.float32, 24):
        expected = [(word >> 64 - bits) / 2**bits for word in model.words(500)]
        assert twistate.fill_uniform(rng, np.empty(500, dtype)).tolist() == expected


def test_one_engine_is_not_taken_for_the_other(refused):
    narrow, wide = Engine(1), Engine64(1)
    for take in (
        Engine,
        narrow.restore,
        twistate.numpy.MT19937,
        twistate.numpy.RandomState,
        twistate.numpy.Generator,
        twistate.pytorch.Generator,
        twistate.cpython.Random,
        twistate.r.Generator,
        twistate.to_numpy,
        twistate.to_cpython,
        lambda state: twistate.restore(random.Random(), state),
        lambda state: twistate.CropSampler(seed=state),
        lambda state: twistate.BatchIndices(4, twistate.BatchOptions(batch_size=1), state),
    ):
        for source in wide, wide.snapshot(), twistate.snapshot(wide):
            with refused("unsupported", "(?i)mt19937.64"):
                take(source)
    for take in Engine64, wide.restore, MT19937_64, lambda state: twistate.restore(wide, state):
        with refused("unsupported", "is of mt19937,"):
            take(narrow)
    with refused("invalid_argument", "no distance"):
        twistate.distance_between(narrow, wide)
    with pytest.raises(TypeError, match="mt19937 only"):
        twistate.sample_crop(wide, 9, 9, [(0, 0, 1, 1)])
    for other in None, twistate.numpy.Generator(1):
        with pytest.raises(TypeError):
            twistate.normal(other)
    assert Engine(1) == narrow != wide == Engine64(1)


@pytest.mark.parametrize("format", ["json", "libstdc++", "std", "portable"])
def test_a_state_is_saved_and_loaded(format, tmp_path):
    rng = Engine64(9)
    rng.discard(400)
    twistate.save(tmp_path / "s", rng, format=format)
    for loaded in (
        twistate.load_snapshot(tmp_path / "s"),
        twistate.pick_stream(twistate.decode(twistate.encode(rng, format=format))),
        twistate.from_bytes(twistate.to_bytes(rng)),
    ):
        assert type(loaded) is Snapshot64
        assert Engine64(loaded)() == after(9, 400)()


def test_a_checkpoint_holds_both_engines(tmp_path, refused):
    path = tmp_path / "c.json"
    twistate.save(path, twistate.Checkpoint({"a": Engine64(1), "b": Engine(2), "c": Engine64(3)}))
    loaded = twistate.load_checkpoint(path)
    twistate.save(path, twistate.Checkpoint(loaded.streams, {"step": 2}))
    loaded = pickle.loads(pickle.dumps(twistate.load_checkpoint(path)))
    assert list(loaded.streams) == ["a", "b", "c"]
    assert Engine64(loaded.stream("a"))() == Model64(1)()
    assert Engine64(twistate.load_snapshot(path, "c"))() == Model64(3)()
    assert Engine(twistate.load_snapshot(path, "b")) == Engine(2)
    del loaded.streams["c"]
    twistate.save(path, loaded)
    with refused("invalid_argument", "c.json.*'a'.*'b'"):
        twistate.load_snapshot(path)
    with refused("not_found", "'a'.*'b'"):
        loaded.stream("c")


def test_a_doubtful_reading_is_refused_where_no_warning_is_given(tmp_path, refused):
    path = tmp_path / "run.txt"
    path.write_text(f"rng {after(7, 312).text()} 100 0.5\n")
    assert "two readings" in twistate.load(path).warnings[0]
    for read, source in (
        (twistate.load_snapshot, path),
        (twistate.load_checkpoint, path),
        (twistate.decode_checkpoint, path.read_bytes()),
    ):
        with refused("invalid_format", "two readings"):
            read(source)
    assert Engine64(twistate.load_snapshot(path, format="std"))() == after(7, 312)()


def test_diff_and_audit():
    later = twistate.advance(Engine64(1), 10**6)
    assert twistate.diff(Engine64(1), later).distance == 10**6
    across = twistate.diff(Engine(1), Engine64(1))
    assert (across.identical, across.engine_differs, across.distance) == (False, True, None)
    found = twistate.diff({"a": Engine(1), "b": later}, {"a": Engine(1), "b": Engine64(1)})
    assert [stream.distance for stream in found.streams.values()] == [0, -(10**6)]
    streams = {"a": Engine(1), "b": Engine64(1), "c": Engine64(1), "d": later}
    audit = twistate.audit(streams, 10**7)
    assert (audit.duplicates, audit.overlaps) == ([["b", "c"]], [("b", "d", 10**6)])


def test_pickles_are_read_without_running_them():
    rng = Engine64(5)
    held = [rng, rng.snapshot(), twistate.snapshot(rng), MT19937_64(rng), MT19937_64(rng).state]
    held += [kind(MT19937_64(rng)) for kind in (np.random.Generator, np.random.RandomState)]
    for protocol in 2, pickle.HIGHEST_PROTOCOL:
        for value in held:
            streams = twistate.decode(pickle.dumps({"rng": value}, protocol)).streams
            assert [Engine64(stream)() for stream in streams.values()] == [Model64(5)()]


def test_numpy_draws_from_a_shared_engine():
    rng, model = Engine64(1), Model64(1)
    generator = np.random.Generator(MT19937_64(rng))
    assert generator.bit_generator.seed_seq is None
    assert generator.random(5).tolist() == [(word >> 11) / 2**53 for word in model.words(5)]
    assert generator.integers(2**64, size=5, dtype=np.uint64).tolist() == model.words(5)
    halves = generator.integers(2**32, size=5, dtype=np.uint32)
    assert halves.tolist() == [word >> 32 for word in model.words(5)]
    assert [rng(), generator.bit_generator.random_raw()] == model.words(2)
    assert generator.bit_generator.jumped(2).engine == rng.substream(2)


def test_the_bit_generator_seeds_and_spawns_as_numpys_do():
    generator = np.random.Generator(MT19937_64(7))
    assert generator.bit_generator.random_raw() == keyed_model(7)()
    assert generator.spawn(2)[1].bit_generator.random_raw() == keyed_model(7, (1,))()
    assert copy.deepcopy(generator).spawn(1)[0].bit_generator.random_raw() == keyed_model(7, (2,))()


@pytest.mark.parametrize("kind", [np.random.Generator, np.random.RandomState])
def test_numpys_generators_over_it_are_saved_and_restored(kind):
    generator = kind(MT19937_64(7))
    start, twin = twistate.snapshot(generator), pickle.loads(pickle.dumps(generator))
    expected = generator.normal(size=4).tolist()
    twistate.restore(generator, start)
    assert generator.normal(size=4).tolist() == twin.normal(size=4).tolist() == expected


def test_a_spare_normal_of_numpys_is_not_dropped(refused):
    generator = np.random.RandomState(MT19937_64(7))
    generator.normal()
    with refused("would_lose_data", "spare normal"):
        twistate.snapshot(generator)
    with_spare = pickle.dumps(generator)
    assert pickle.loads(with_spare).normal() == generator.normal()
    files = [
        twistate.decode(data, allow_no_streams=True)
        for data in (with_spare, pickle.dumps(generator))
    ]
    assert "spare normal" in str(twistate.diff(*files).unread)
