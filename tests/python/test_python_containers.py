"""Compressed files, joblib, .npy, .npz and safetensors, each written by its own library."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import random
import resource
import zlib
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import pytest
import safetensors.torch
import torch

PACKERS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zlib": zlib.compress,
    "lzma": partial(lzma.compress, format=lzma.FORMAT_ALONE),
}
NUMPY = np.random.RandomState(7)
NUMPY.standard_normal(3)  # leaves a spare normal
STATE = NUMPY.get_state()
TORCH = torch.Generator().manual_seed(8).get_state()
PYTHON = random.Random(9).getstate()
PICKLED = pickle.dumps({"rng": STATE})
CLUTTER = {
    "weights": np.asfortranarray(np.ones((300, 70))),
    "empty": np.zeros((0, 3)),
    "names": np.array(["a", "bcd"]),
    "days": np.arange(3).astype("M8[D]"),
    "waves": np.ones(3, complex),
    "mask": np.ones(5056, bool),
    "records": np.zeros(2, [("a", "i2"), ("b", "f8", (2,))]),
    "linked": np.zeros(2, [("a", "i2"), ("b", "O")]),
    "objects": np.array([None, "x"], object),
    "step": np.array(3),
}


@pytest.fixture
def holds(command):
    """The file has just these states, and nothing replaces it."""

    def check(path, **streams):
        assert len(command(f"inspect --json {path}")["streams"]) == len(streams)
        for name, state in streams.items():
            Path("plain").write_bytes(pickle.dumps(state))
            assert command(f"dump {path} --stream {name}") == command("dump plain --stream default")
        old = Path(path).read_bytes()
        command(f"seed 1 -o {path}", 2)
        command(f"draw words -n 1 --seed 1 -o {path}", 2)
        command(f"advance {path} --stream {name} --by 1 -o {path}", 2)
        assert Path(path).read_bytes() == old

    return check


@pytest.mark.parametrize("name", PACKERS)
def test_wrappers(command, holds, name):
    pack = PACKERS[name]
    path = Path("packed")
    for packed in (
        pack(PICKLED[:99]) + pack(b"") + pack(PICKLED[99:]) + bytes(8),
        pack(gzip.compress(PICKLED, 0)),
    ):
        path.write_bytes(packed)
        holds(path, rng=STATE)
    assert "does not write" in command("advance packed --by 1 -o packed --allow-loss", 2)
    command("inspect --from pickle packed")

    packed = pack(PICKLED)
    wrong = {packed[:-1]: "cut short", packed + b"more": "what follows"}
    if name != "lzma":  # which has no checksum
        wrong[packed[:-3] + bytes([packed[-3] ^ 1]) + packed[-2:]] = "damaged"
    wrong[pack(pack(pack(pack(packed))))] = "more than 4 wrappers"
    for data, cause in wrong.items():
        path.write_bytes(data)
        assert cause in command("inspect packed", 2)
        assert "would lose" in command("seed 1 -o packed", 2)


def test_a_wrapped_checkpoint_of_ours_is_not_replaced(command):
    for form in ("json", "safetensors", "pytorch"):
        command(f"seed 1 --dialect pytorch --to {form} -o {form}")
        Path("packed").write_bytes(gzip.compress(Path(form).read_bytes(), 0))
        command(f"diff {form} packed")
        command("seed 1 -o packed", 2)
        command("advance packed --by 1 -o packed", 2)


def test_a_seed_or_a_length_that_equals_a_magic_number(command, holds):
    for seed in (0x088B1F, 0x9C78, 0x5D):
        state = torch.Generator().manual_seed(seed).get_state()
        Path("raw").write_bytes(state.numpy().tobytes())
        assert command("inspect --json raw")["format"] == "pytorch"
    header = json.dumps({"rng": {"dtype": "U8", "shape": [5056], "data_offsets": [0, 5056]}})
    data = (0x178).to_bytes(8, "little") + header.ljust(0x178).encode() + TORCH.numpy().tobytes()
    Path("model").write_bytes(data)
    holds("model", rng=TORCH)


@pytest.mark.parametrize("seed", [0x088B1F, 376, 93])
def test_a_narrow_state_of_gsl_that_starts_with_a_magic_number(command, seed):
    words = np.random.RandomState(seed).get_state()[1]
    np.append(words, 624).astype("<u4").tofile("narrow")
    np.append(words, 624).astype("<u8").tofile("wide")
    command("diff narrow wide")
    command("diff narrow wide --from gsl")


@pytest.mark.parametrize("key", [b"user", b"other"])
def test_compressed_text_takes_memory_in_proportion_to_the_file(command, key):
    Path("bomb").write_bytes(gzip.compress(b'{"%b": [%b0]}' % (key, b"[]," * 800_000)))
    assert "which is the limit" in command("inspect bomb", 2)


def test_large_files_take_little_memory(command):
    cap = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (80 << 20,) * 2)}
    Path("bomb").write_bytes(gzip.compress(bytes(16 << 20)) * 256)
    assert "which is the limit" in command("inspect bomb", 2, **cap)
    zeros = np.zeros(100 << 20, "u1")
    joblib.dump({"a": STATE, "w": zeros, "b": STATE}, "joblib", compress=1)
    np.savez_compressed("npz", w=zeros, a=TORCH.numpy(), b=TORCH.numpy())
    for path in ("joblib", "npz.npz"):
        first, second = (command(f"dump {path} --stream {name}", **cap) for name in "ab")
        assert first == second


@pytest.mark.parametrize("options", [{}, {"protocol": 2}, {"compress": 3}, {"compress": "xz"}])
def test_joblib(holds, options):
    strings = np.array(["a"], np.dtypes.StringDType())
    boxed = np.array(STATE, object)
    saved = {**CLUTTER, "s": strings, "rng": NUMPY, "boxed": boxed, "cpu": TORCH.numpy()}
    joblib.dump(saved, "file", **options)
    holds("file", rng=STATE, boxed=STATE, cpu=TORCH)


def test_npy(command, holds):
    record = [("key", ">u4", 624), ("pos", "i2"), ("has_gauss", "?"), ("gauss", "f8")]
    for array, state in (
        (TORCH.numpy(), TORCH),
        (np.array(STATE, object), STATE),
        (np.array(NUMPY.get_state(legacy=False)), STATE),
        (np.array(STATE[1:], record), STATE),
        (np.array(json.dumps(PYTHON)), PYTHON),
        (np.array(pickle.dumps(PYTHON)), PYTHON),
    ):
        for version in ((1, 0), (3, 0)):
            with open("file", "wb") as file:
                np.lib.format.write_array(file, array, version)
            holds("file", default=state)
    other = torch.Generator().manual_seed(1).get_state()
    np.save("ranks.npy", np.asfortranarray(np.stack([TORCH, other])))
    with open("twice", "wb") as file:
        np.save(file, TORCH.numpy())
        np.save(file, other.numpy())
    for path in ("ranks.npy", "twice"):
        holds(path, **{"0": TORCH, "1": other})
    Path("cut").write_bytes(Path("twice").read_bytes()[:-1])
    assert "cut short" in command("inspect cut", 2)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_npz(command, holds, save):
    save("a.npz", **CLUTTER, cpu=TORCH.numpy(), numpy=np.array(STATE, object))
    holds("a.npz", cpu=TORCH, numpy=STATE)
    names = ("rng_name", "rng_keys", "rng_pos", "rng_has_gauss", "rng_cached_gaussian")
    save("a.npz", **dict(zip(names, STATE, strict=True)))
    holds("a.npz", rng=STATE)
    names = ("rng.state.key", "rng.state.pos", "rng.has_gauss", "rng.gauss")
    table = np.zeros(400, [(f"column{i}", "f4") for i in range(700)])
    save("a.npz", table=table, **dict(zip(names, STATE[1:], strict=True)))
    holds("a.npz", **{"rng.state": STATE})
    for state in (STATE, PYTHON):
        save("a.npz", *state)
        holds("a.npz", default=state)
    save("a.npz", **NUMPY.get_state(legacy=False))
    holds("a.npz", default=STATE)

    file = io.BytesIO()
    save(file, cpu=TORCH.numpy())
    data = file.getvalue()
    Path("cut").write_bytes(data[:-9])
    assert "cut short" in command("inspect cut", 2)
    Path("flipped").write_bytes(data[:999] + bytes([data[999] ^ 1]) + data[1000:])
    assert "damaged" in command("inspect flipped", 2)


def test_safetensors(command, holds):
    fields = dict(zip(("key", "pos", "has_gauss", "gauss"), STATE[1:], strict=True))
    tensors = {f"numpy.{name}": torch.from_numpy(np.array(x)) for name, x in fields.items()}
    tensors |= {"cpu": TORCH, "w": torch.ones(5056, dtype=torch.bfloat16), "b": torch.ones(0)}
    safetensors.torch.save_file(tensors, "model", {"python": json.dumps(PYTHON)})
    holds("model", cpu=TORCH, numpy=STATE, **{"__metadata__/python": PYTHON})
    for size in (50, -1):
        Path("cut").write_bytes(Path("model").read_bytes()[:size])
        assert "cut short" in command("inspect cut", 2)


def test_a_result_replaces_only_what_may_be_a_result(command, fixtures_dir):
    def saved(*arrays):
        file = io.BytesIO()
        for array in arrays:
            np.save(file, array)
        return file.getvalue()

    numbers = saved(np.arange(999))
    packed = [pack(PICKLED * 2) for pack in PACKERS.values()]
    in_r = [path.read_bytes() for path in (fixtures_dir / "r").iterdir()]
    for old in (
        *(data[:-9] for data in (numbers, *packed, *in_r)),
        *packed,
        b"X\n\0\0\0\3\0\4\2\2\0\3\5\0",
        numbers + b"more",
        saved(np.array(np.random.PCG64(1).state)),
        saved(CLUTTER["records"]),
    ):
        Path("old").write_bytes(old)
        assert "would take its place" in command("draw words -n 1 --seed 1 -o old", 2)
        assert Path("old").read_bytes() == old
    for _ in range(2):
        command("draw words -n 624 --seed 1 --format npy -o words.npy")
    values = np.random.RandomState(1)
    for size in (4, 400, 40000):
        for old in (
            *(mark + values.bytes(size) for mark in (b"x\x01", b"x^", b"x\x9c", b"x\xda") * 3),
            np.append(93, values.randint(1000, size=size)).astype("<i8").tobytes(),
        ):
            Path("old").write_bytes(old)
            command("draw words -n 1 --seed 1 -o old")


def test_strings_that_are_too_costly_to_search_do_not_hide_a_state(command):
    for name, text in ("a", "x"), ("b", "x"), ("c", "y"):
        np.savez_compressed(name, texts=np.full(9000, text, "U1000"), rng=TORCH.numpy())
    report = command("inspect --json a.npz")
    assert (list(report["streams"]), list(report["unread"])) == (["rng"], ["texts"])
    command("diff a.npz b.npz")
    command("diff a.npz c.npz", 1)


@pytest.mark.parametrize("protocol", [None, 2, 5])
def test_records_in_joblib_and_in_pickles(command, holds, protocol):
    def dump(name, *states):
        fields = [("has_gauss", "?"), ("key", ">u4", 624), ("pos", "i2"), ("gauss", "f8")]
        rows = [(state[3], state[1], state[2], state[4]) for state in states]
        images = np.zeros(3, [("label", "i8"), ("pixels", "u1", (32, 32, 3))])
        value = {"ranks": np.array(rows, np.dtype(fields, align=True)), "images": images}
        joblib.dump(value, name)
        if protocol:
            Path(name).write_bytes(pickle.dumps(value, protocol))

    other = np.random.RandomState(1)
    dump("file", STATE, other.get_state())
    holds("file", **{"ranks/0": STATE, "ranks/1": other.get_state()})
    other.bytes(4 * 700)
    dump("later", STATE, other.get_state())
    assert "700 words" in command("diff file later", 1)
    command("advance file --stream ranks/1 --by 700 --in-place")
    command("diff file later")
    assert joblib.load("file")["ranks"][1]["key"].tolist() == other.get_state()[1].tolist()


def test_files_within_a_pickle_under_any_name(command, holds):
    def dump(name, blob):
        Path(name).write_bytes(pickle.dumps({"python": PYTHON, "blob": blob}))

    np.save(file := io.BytesIO(), TORCH.numpy())
    for pack in (bytes, gzip.compress, zlib.compress, lzma.compress):
        dump("file", pack(file.getvalue()))
        holds("file", python=PYTHON, blob=TORCH)
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        dump(name, zlib.compress(pickle.dumps([random.Random(seed).randbytes(40000), STATE])))
    command("diff a b")
    command("diff a c")
    holds("a", python=PYTHON, **{"blob/1": STATE})
    assert "compressed" in command("advance a --stream blob/1 --by 1 --in-place", 2)
    for plain, state in (TORCH.numpy().tobytes(), TORCH), (repr(PYTHON).encode(), PYTHON):
        dump("file", bz2.compress(plain))
        holds("file", python=PYTHON, blob=state)
        assert "compressed" in command("advance file --stream blob --by 1 --in-place", 2)
    for name, seed in ("a", 1), ("b", 2):
        dump(name, zlib.compress(pickle.dumps(random.Random(seed).getstate()))[:-9])
    command("diff a a")
    assert "cut short" in command("diff a b", 1)


def test_compressed_data_of_other_kinds_is_passed_over(command):
    noise = random.Random(1).randbytes
    frame = zlib.compress(bytes(400000) + noise(1500))
    value = {
        # Together they are past what the file may decompress to.
        "frames": [frame + b"\0" for _ in range(1200)],
        "notes": gzip.compress(b"1. " + noise(2000).hex(" ", 8).encode()),
        "returns": zlib.compress(pickle.dumps(noise(99999))),
        "weights": np.frombuffer(b"x\x9c" + noise(4094), "u1"),
        "rng": STATE,
    }
    Path("file").write_bytes(pickle.dumps(value))
    command("audit file")
    command("diff file file")


def test_many_records_that_are_pickled_as_text(command, holds):
    images = np.full(1500, 200, [("label", "i8"), ("pixels", "u1", 3072)])
    Path("file").write_bytes(pickle.dumps({"images": images, "rng": STATE}, 2))
    command("audit file")
    holds("file", rng=STATE)
