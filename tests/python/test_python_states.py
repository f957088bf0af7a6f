"""Other libraries' states, the global generators, files, diff and audit."""

import json
import pickle
import random

import numpy as np
import pytest
import torch
import twistate
from twistate import Checkpoint, Engine


def used(generator, draw):
    draw(generator)
    return generator


def with_spare():
    return used(np.random.RandomState(31), lambda g: g.randn(3))


def test_state_objects_come_back_as_they_were():
    generator = used(torch.Generator().manual_seed(2**63), lambda g: torch.randn(3, generator=g))
    assert torch.equal(twistate.to_pytorch(generator.get_state()), generator.get_state())
    legacy = with_spare()
    np.testing.assert_equal(twistate.to_numpy(legacy.get_state()), legacy.get_state(legacy=False))
    jumped = np.random.MT19937(1).jumped()
    np.testing.assert_equal(twistate.to_numpy(jumped.state), jumped.state)
    state = used(random.Random(1), lambda g: g.gauss(0, 1)).getstate()
    assert twistate.to_cpython(state) == state
    assert twistate.to_cpython(json.loads(json.dumps(state))) == state


def test_the_quick_reading_of_a_state_equals_the_codecs():
    legacy, python = np.random.RandomState(1), random.Random(1)
    for _ in range(3):
        for state in (
            legacy.get_state(),
            legacy.get_state(legacy=False),
            legacy._bit_generator.state,
            python.getstate(),
        ):
            slow = twistate.pick_stream(twistate.decode(pickle.dumps(state)))
            assert twistate.to_bytes(twistate._core._plain_snapshot(state)) == twistate.to_bytes(
                slow
            )
        legacy.randn(), python.gauss(0, 1)


def test_a_stream_moves_between_libraries():
    source = used(torch.Generator().manual_seed(1), lambda g: torch.rand(10, generator=g))
    word = np.random.RandomState(1).randint(0, 2**32, 11, np.uint32)[10]
    for target, draw in [
        (random.Random(), lambda g: g.getrandbits(32)),
        (np.random.RandomState(), lambda g: g.randint(0, 2**32, dtype=np.uint32)),
        (np.random.Generator(np.random.MT19937()), lambda g: g.bit_generator.random_raw()),
        (twistate.numpy.MT19937(), lambda g: g.random_raw()),
        (twistate.r.Generator(0), lambda g: g.engine()),
        (Engine(), lambda g: g()),
    ]:
        twistate.restore(target, source)
        assert draw(target) == word


def test_a_spare_normal_is_kept_or_refused(refused):
    assert twistate.numpy.RandomState(with_spare()).normal() == -0.7910269524243271
    for target in (Engine(), np.random.MT19937(1), twistate.numpy.MT19937(1)):
        before = twistate.snapshot(target)
        with refused("would_lose_data", "spare"):
            twistate.restore(target, with_spare())
        assert twistate.snapshot(target) == before
    with refused("would_lose_data"):
        twistate.encode(with_spare(), format="std")
    assert len(twistate.encode(with_spare(), format="std", allow_loss=True).split()) == 624


KEY = np.random.RandomState(1).get_state()[1]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (np.random.default_rng(1), "PCG64"),
        (np.random.Philox(1).state, "Philox"),
        (torch.zeros(16, dtype=torch.uint8), "GPU"),
        (torch.zeros(5056, dtype=torch.uint8), "seeded|left"),
        (torch.zeros(5056), "uint8"),
        (("MT19937", KEY[1:], 0, 0, 0.0), "623"),
        (("MT19937", KEY, 626, 0, 0.0), "pos"),
        ((3, (2**32, *KEY[1:].tolist(), 624), None), "4294967296"),
    ],
)
def test_a_bad_state_is_refused_with_its_cause(source, text):
    rng = Engine()
    with pytest.raises(twistate.Error, match=text):
        rng.restore(source)
    assert rng == Engine()


def test_what_is_no_generator_is_a_type_error():
    with pytest.raises(TypeError, match="not float"):
        Engine(1.5)
    with pytest.raises(TypeError, match="not str; load"):
        twistate.diff("a.pt", "b.pt")
    with pytest.raises(TypeError, match="not tuple"):
        twistate.restore(random.getstate(), Engine())
    with pytest.raises(TypeError, match="list of integers"):
        Engine(list(range(624)))
    with pytest.raises(TypeError, match="Checkpoint"):
        twistate.encode({"rng": random.getstate(), "step": 5})


def test_encoded_states_pass_torchs_safe_loader(tmp_path):
    torch.save({"rng": twistate.to_bytes(Engine(3))}, tmp_path / "model.pt")
    data = torch.load(tmp_path / "model.pt", weights_only=True)["rng"]
    assert Engine(twistate.from_bytes(bytearray(data))) == Engine(3)


def draw_from_globals():
    return random.gauss(0, 1), np.random.randn(), torch.randn(()).item()


def test_the_global_generators_resume_from_a_file(tmp_path):
    draw_from_globals()
    prints = twistate.fingerprint_globals()
    twistate.save(tmp_path / "run.json", twistate.capture_globals({"step": np.int64(7)}))
    expected = draw_from_globals(), draw_from_globals()
    assert prints.keys() == {"cpython", "numpy", "pytorch"}
    assert not set(prints.values()) & set(twistate.fingerprint_globals().values())

    checkpoint = twistate.load_checkpoint(tmp_path / "run.json")
    twistate.restore_globals(checkpoint)
    assert checkpoint.user == {"step": 7}
    assert twistate.fingerprint_globals() == prints
    assert (draw_from_globals(), draw_from_globals()) == expected


def test_a_refused_restore_changes_no_global_generator(refused):
    checkpoint = twistate.capture_globals()
    draw_from_globals()
    before = twistate.capture_globals()

    rounding = twistate.r.Generator(1, "rounding").snapshot()
    with refused("would_lose_data", "stream 'pytorch'"):
        twistate.restore_globals(Checkpoint({**checkpoint.streams, "pytorch": rounding}))
    with refused("not_found", "cpython.*pytorch"):
        twistate.restore_globals(Checkpoint(dict(cpython=rounding.state, pytorch=rounding)))
    assert twistate.capture_globals() == before

    np.random.set_bit_generator(np.random.PCG64(1))
    with refused("unsupported", "stream 'numpy'.*PCG64"):
        twistate.restore_globals(checkpoint)
    assert twistate.snapshot(random) == before.stream("cpython")


@pytest.mark.parametrize(
    "names",
    [
        ("python", "numpy", "cpu"),
        ("random_state", "numpy_random_seed", "torch_manual_seed"),
        ("python", "numpy", "torch"),
    ],
)
def test_globals_come_back_from_the_files_of_trainer_and_accelerate(names, tmp_path, refused):
    draw_from_globals()
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    saved = {"step": 3, **dict(zip(names, states, strict=True))}
    torch.save(saved, tmp_path / "rng.pth")
    expected = draw_from_globals()
    for source in (
        saved,
        *(load(tmp_path / "rng.pth") for load in (twistate.load, twistate.load_checkpoint)),
    ):
        twistate.restore_globals(source)
        assert draw_from_globals() == expected

    saved["cuda"] = torch.zeros(16, dtype=torch.uint8)
    torch.save(saved, tmp_path / "gpu.pth")
    for source in saved, twistate.load_checkpoint(tmp_path / "gpu.pth"):
        with pytest.warns(RuntimeWarning, match="not cuda$"):
            twistate.restore_globals(source)
    del saved[names[1]]
    with refused("not_found", names[1]):
        twistate.restore_globals(saved)


@pytest.mark.filterwarnings("error")
def test_a_refused_restore_does_not_warn_first(refused):
    with refused("not_found", "there are: rng/numpy"):
        twistate.restore_globals({"rng/numpy": Engine()})


def test_a_checkpoint_without_pytorch_warns():
    checkpoint = twistate.capture_globals()
    del checkpoint.streams["pytorch"]
    checkpoint.streams |= {name: checkpoint.stream("numpy") for name in ("python", "cpu")}
    with pytest.warns(RuntimeWarning, match="pytorch"):
        twistate.restore_globals(checkpoint)


def test_pytorch_is_optional(run_python, tmp_path):
    twistate.save(tmp_path / "run.json", twistate.capture_globals())
    printed = run_python("""
import sys, twistate
twistate.restore_globals(twistate.capture_globals())
twistate.encode(twistate.pytorch.Generator(1), format="pytorch")
print(*twistate.fingerprint_globals(), "torch" in sys.modules)
sys.modules["torch"] = None
try:
    twistate.restore_globals(twistate.load_checkpoint("run.json"))
except twistate.Error as error:
    print(error.code.name)
""")
    assert printed.split() == ["cpython", "numpy", "False", "unsupported"]


def test_pytorch_may_be_imported_after_twistate_alone(run_python):
    # In conda, this fails if the extension has brought in the system's libstdc++.
    assert run_python("import twistate, torch; print(torch.ones(2).sum().item())") == "2.0\n"


def test_user_data_comes_back_exactly():
    user = {"é": [0.1, -0.0, 1.0, 5e-324, 2**64 - 1, -(2**63), None, True, "\0😀"]}
    checkpoint = Checkpoint({"rng": with_spare()}, user)
    loaded = twistate.decode_checkpoint(twistate.encode(checkpoint))
    assert repr(loaded.user) == repr(user)
    assert loaded.stream("rng") == twistate.snapshot(with_spare())


@pytest.mark.parametrize("value", [float("nan"), 2**64, {1: 2}, b"", np.zeros(2), "\ud800"])
def test_user_data_that_json_would_change_is_refused(value, tmp_path, refused):
    with refused("invalid_argument", r"user\['a'\]\[0\]"):
        twistate.save(tmp_path / "run.json", Checkpoint(user={"a": [value]}))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["json", "pytorch", "pt", "numpy", "cpython", "r", "gsl"])
def test_a_lone_state_goes_through_each_format(format, tmp_path):
    rng = used(Engine(1), lambda g: g.discard(5))
    twistate.save(tmp_path / "state", rng, format=format)
    assert twistate.load(tmp_path / "state").format == format
    assert Engine(twistate.load_snapshot(tmp_path / "state", format=format)) == rng


def test_a_torch_save_file_lists_its_streams(tmp_path, refused):
    gpu = torch.zeros(16, dtype=torch.uint8)
    torch.save({"cpu": torch.get_rng_state(), "cuda": gpu}, tmp_path / "rng.pt")
    contents = twistate.load(tmp_path / "rng.pt")
    assert contents.streams == {"cpu": twistate.snapshot(torch)}
    assert [entry.name for entry in contents.unsupported] == ["cuda"]
    with refused("unsupported", "GPU"):
        twistate.pick_stream(contents, "cuda")


def test_errors_carry_their_code_across_processes(tmp_path, refused):
    with refused("not_found", "absent.json") as caught:
        twistate.load(tmp_path / "absent.json")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.code, str(copy)) == (caught.value.code, str(caught.value))
    with refused("invalid_format"):
        twistate.decode(twistate.encode(Engine())[:3000])
    with refused("io"):
        twistate.save(tmp_path, Engine())


def test_diff():
    a, b = np.random.RandomState(0), np.random.RandomState(0)
    b.rand(6)
    found = twistate.diff(a.get_state(legacy=False), b)
    assert (found.distance, found.identical) == (12, False)
    assert twistate.distance_between(b, a) == -12
    assert twistate.distance_between(a, b, within=11) is None

    both = twistate.diff({"x": a, "y": a}, Checkpoint({"x": twistate.snapshot(a), "z": b}), 100)
    assert (both.within, both.identical, both.streams["x"].identical) == (100, False, True)
    assert [s.presence for s in both.streams.values()] == ["both", "only_in_a", "only_in_b"]
    spare = twistate.snapshot(with_spare())
    assert twistate.diff(spare, spare.state).spare_differs


def test_audit():
    streams = {"a": Engine(1), "b": Engine(2), "c": np.random.RandomState(1)}
    streams["d"] = twistate.advance(Engine(2), 50)
    found = twistate.audit(streams, within=1000)
    assert (found.duplicates, found.overlaps) == ([["a", "c"]], [("b", "d", 50)])
    assert not found.clean
    assert twistate.audit({"a": Engine(1), "b": Engine(2)}, 1000).clean


def test_fingerprint_is_the_hash_of_the_next_block():
    digest = 0xCBF29CE484222325
    for byte in np.random.RandomState(1).bytes(624 * 4):
        digest = (digest ^ byte) * 0x100000001B3 % 2**64
    assert twistate.fingerprint(torch.Generator().manual_seed(1)) == f"{digest:016x}"
