"""Files and pickles of every version open, and no version or pickled class is without a fixture.

Each test of a format shows that the version after its newest fixture is refused. So a new version
fails here until it has a fixture. The formats' own tests say more of what the fixtures hold.
"""

import io
import json
import lzma
import pickle
import random
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from interfaces import python_names, resolve
from model64 import Model64, after
from pickled import sample

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
DIALECTS = ["native", "pytorch", "numpy", "numpy-generator", "cpython", "r"]
WORDS = 700  # more than a block


def kept(family, pattern):
    """The files of each version, from 1 on without a gap."""
    count = len(list(FIXTURES.glob(f"{family}-v*")))
    files = {v: sorted(FIXTURES.glob(f"{family}-v{v}/{pattern}")) for v in range(1, count + 1)}
    assert files and all(files.values()), f"a version of {family} has no {pattern}"
    return files


def each_file(family, pattern):
    files = [(version, path) for version, paths in kept(family, pattern).items() for path in paths]
    ids = [f"v{version}/{path.name}" for version, path in files]
    return pytest.mark.parametrize(("version", "path"), files, ids=ids)


def crc64(data):
    """liblzma's: an .xz stream has it before its index, whose size the footer gives."""
    packed = lzma.compress(data, check=lzma.CHECK_CRC64, preset=0)
    index_bytes = 4 * (int.from_bytes(packed[-8:-4], "little") + 1)
    return int.from_bytes(packed[-20 - index_bytes : -12 - index_bytes], "little")


def assert_is_too_new(twistate, data, version):
    with pytest.raises(twistate.Error, match=f"version '?{version}'? needs a newer twistate"):
        twistate.decode(data)


def words_by_a_peer(fields):
    """How many words to pass over, and those that follow."""
    block = [int(word) for word in fields["state"]]
    position = len(block) + 1 - fields["left"]
    if len(block) == 312:
        # The model starts after a block, so the rest of this one is left out on both sides.
        return 312 - position, Model64(window=block).words(WORDS)
    peer = random.Random()
    peer.setstate((3, (*block, position), None))
    return 0, [peer.getrandbits(32) for _ in range(WORDS)]


def assert_streams(twistate, path, expected):
    """`expected` has each stream's fields as the JSON format names them."""
    streams = twistate.load(path).streams
    assert streams.keys() == expected.keys()
    for name, fields in expected.items():
        snapshot, is_wide = streams[name], len(fields["state"]) == 312
        rng = (twistate.Engine64 if is_wide else twistate.Engine)(snapshot.state)
        passed, words = words_by_a_peer(fields)
        assert [rng() for _ in range(passed + WORDS)][passed:] == words
        assert snapshot.state.seed == int(fields["seed"])
        if not is_wide:
            assert snapshot.dialect == fields["dialect"]
            assert snapshot.sample_kind == fields.get("sample_kind", "rejection")
            for spare in "spare_normal", "spare_normal_float32":
                assert getattr(snapshot, spare) == fields.get(spare)


def fields_of_record(record):
    """Portable bytes, as docs/formats.md lays them out."""
    dialect, seed, left, _, flags, spare32, spare = struct.unpack_from("<IQiIIfd", record, 12)
    return {
        "dialect": DIALECTS[dialect],
        "seed": seed,
        "left": left,
        "spare_normal": spare if flags & 1 else None,
        "spare_normal_float32": spare32 if flags & 2 else None,
        "sample_kind": "rounding" if flags & 4 else "rejection",
        "state": struct.unpack_from("<312Q" if flags & 8 else "<624I", record, 48),
    }


@each_file("format", "*.json")
def test_json(version, path, twistate):
    document = json.loads(path.read_bytes())
    assert document["version"] == version
    assert_streams(twistate, path, document.get("streams", {"default": document}))
    assert twistate.load(path).user == document.get("user")
    newer = max(kept("format", "*.json")) + 1
    assert_is_too_new(twistate, json.dumps(document | {"version": newer}).encode(), newer)


@each_file("format", "*.bin")
def test_portable_bytes(version, path, twistate):
    data = path.read_bytes()
    assert struct.unpack_from("<I", data, 8) == (version,)
    assert_streams(twistate, path, {"default": fields_of_record(data)})
    newer = max(kept("format", "*.bin")) + 1
    record = data[:8] + struct.pack("<I", newer) + data[12:-8]
    assert_is_too_new(twistate, record + struct.pack("<Q", crc64(record)), newer)


def metadata_of(path):
    with safetensors.safe_open(path, "np") as file:
        return file.metadata()


def with_header_of_version(data, version):
    end = 8 + int.from_bytes(data[:8], "little")
    header = re.sub(rb'(?<="twistate.version":")\d+', b"%d" % version, data[8:end])
    digits = re.search(rb"(?<=crc64:)\w{16}", header)
    checksum = b"%016x" % crc64(data[:8] + header[: digits.start()] + header[digits.end() :])
    return data[:8] + header[: digits.start()] + checksum + header[digits.end() :] + data[end:]


@each_file("binary", "*.safetensors")
def test_binary_checkpoints(version, path, twistate):
    tensors, metadata = safetensors.numpy.load_file(path), metadata_of(path)
    assert metadata["twistate.version"] == str(version)
    names, records = io.BytesIO(tensors["twistate.names"].tobytes()), {}
    for record in tensors["twistate.streams"]:
        records[names.read(int.from_bytes(names.read(2), "little")).decode()] = record
    checkpoint = twistate.load_checkpoint(path)
    for name, tensor in tensors.items():
        if metadata.get(f"twistate.type.{name}", "").startswith("mt19937"):
            records |= {f"{name}/{row}": record for row, record in enumerate(tensor)}
        elif not name.startswith("twistate."):
            assert checkpoint.arrays[name].tobytes() == tensor.tobytes()
    assert_streams(twistate, path, {n: fields_of_record(r.tobytes()) for n, r in records.items()})
    assert checkpoint.user == json.loads(metadata.get("twistate.user", "null"))
    newer = max(kept("binary", "*.safetensors")) + 1
    assert_is_too_new(twistate, with_header_of_version(path.read_bytes(), newer), newer)


def test_series(twistate, tmp_path):
    """A series has no number of its own: its version is that of its names and labels."""
    versions = kept("series", "step-0000000001.*")
    for shards in versions.values():
        with pytest.warns(RuntimeWarning, match="shard-1-of-2.safetensors is missing"):
            saved = twistate.Series(shards[0].parent).resume()
        assert saved.step == 1
        joined = np.concatenate([safetensors.numpy.load_file(shard)["x"] for shard in shards])
        assert saved.read("x").tolist() == joined.tolist() == list(range(1000, 1010))

    twistate.Series(tmp_path).save(1, twistate.Checkpoint(arrays={"x": joined}))
    (written,), newest = tmp_path.glob("step-*"), versions[max(versions)][0]
    assert written.name == newest.name.replace("-of-2", "-of-1")
    assert metadata_of(written).keys() == metadata_of(newest).keys()
    assert metadata_of(written)["twistate.version"] == metadata_of(newest)["twistate.version"]


@each_file("trace", "*.trace")
def test_traces(version, path, cli_path, tmp_path):
    def diff_with(lines):
        (tmp_path / "other.trace").write_text("".join(lines))
        command = [cli_path, "diff", path, tmp_path / "other.trace"]
        return subprocess.run(command, capture_output=True, text=True)

    lines = path.read_text().splitlines(keepends=True)
    assert lines[0] == f"twistate-trace {version}\n"
    assert diff_with(lines).returncode == 0
    _, _, _, call, place, *_ = lines[-2].split("\t")
    shorter = diff_with(lines[:-2] + lines[-1:])
    assert shorter.returncode == 1 and call in shorter.stdout and place in shorter.stdout
    newer = max(kept("trace", "*.trace")) + 1
    refusal = diff_with([f"twistate-trace {newer}\n", *lines[1:]])
    assert refusal.returncode == 2 and f"not '{newer}'" in refusal.stderr


def test_standard_distributions():
    """Only C++ reads these. tests/standard opens each line, and checks that it is still written."""
    names = {
        name
        for header in (ROOT / "include" / "twistate" / "detail" / "standard").iterdir()
        for name in re.findall(r'"(\w+_distribution)"', header.read_text())
    }
    lines = (FIXTURES / "standard" / "distributions.jsonl").read_text().splitlines()
    objects = list(map(json.loads, lines))
    assert {(o["library"], o["distribution"]) for o in objects} == {
        (library, name) for library in ("libstdcxx", "libcxx") for name in names
    }
    for fields in objects:
        checksum, text = fields.pop("checksum"), ""
        for name, value in fields.items():
            text += " ".join([name, *([value] if isinstance(value, str) else value or [])]) + "\n"
        assert f"{crc64(text.encode()):016x}" == checksum


PICKLES = sorted([*FIXTURES.glob("python/*.pickle"), *FIXTURES.glob("release-*/*.pickle")])
# The first four hold open files, and the last is a plain dict.
NOT_PICKLED = {"CheckpointReader", "SavedStep", "Series", "StoredArray", "BatchPosition"}


def test_every_pickled_class_and_version_has_a_fixture(twistate, monkeypatch):
    pickling, kinds = twistate._pickling, set()
    load = pickling.load
    monkeypatch.setattr(pickling, "load", lambda *fields: kinds.add(fields[:2]) or load(*fields))
    found = {type(value) for path in PICKLES for value in pickle.loads(path.read_bytes()).values()}
    assert {(pickling.VERSION, kind) for kind in pickling._KINDS} <= kinds
    assert {version for version, _ in kinds} == set(range(1, pickling.VERSION + 1))

    public = [resolve(twistate, name) for name in python_names(twistate)]
    missing = {kind.__name__ for kind in public if isinstance(kind, type) and kind not in found}
    assert missing <= NOT_PICKLED


@pytest.mark.parametrize(
    "path", [path for path in PICKLES if "records" in path.name], ids=lambda path: path.parent.name
)
def test_pickled_records(path, twistate):
    """A repr reads every field, so it shows one that an older pickle lacks."""
    for name, value in pickle.loads(path.read_bytes()).items():
        expected = sample(twistate, name)
        assert type(value) is type(expected)
        if name == "MultivariateNormal":
            value, expected = ((law.mean, law.covariance) for law in (value, expected))
        assert repr(value) == repr(expected)
        assert getattr(value, "code", None) == getattr(expected, "code", None)


def test_pickled_generators_continue_as_their_peers_do(twistate):
    """tests/python/test_python_pickles.py says what each had drawn."""
    saved = {}
    for path in FIXTURES.glob("python/*.pickle"):
        saved |= pickle.loads(path.read_bytes())
    words = np.random.RandomState(1).randint(2**32, size=WORDS + 1).tolist()[1:]
    assert [saved["Engine"]() for _ in words] == words
    assert saved["numpy.MT19937"].random_raw(WORDS).tolist() == words
    words = after(1, 1).words(WORDS)
    assert [saved["Engine64"]() for _ in words] == words
    assert saved["numpy.MT19937_64"].random_raw(WORDS).tolist() == words

    for kind, peer, call in [
        ("cpython.Random", random.Random(1), lambda g: g.gauss(0, 1)),
        ("numpy.RandomState", np.random.RandomState(1), lambda g: g.normal()),
        (
            "numpy.Generator",
            np.random.Generator(np.random.MT19937(1)),
            lambda g: (g.random(), g.spawn(1)[0].random()),
        ),
    ]:
        call(peer)
        assert [call(saved[kind]) for _ in range(5)] == [call(peer) for _ in range(5)], kind
