"""`advance --in-place` and `put`. Each container's own library makes the file, and what it writes
for the moved generator is what the repaired file must equal."""

import fcntl
import gzip
import io
import json
import os
import pickle
import pickletools
import random
import shlex
import struct
import subprocess
import zipfile

import joblib
import numpy as np
import pytest
import safetensors.numpy
import torch

STREAMS = ["python", "numpy", "cpu"]


@pytest.fixture
def twistate(cli_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        done = subprocess.run([cli_path, *shlex.split(line)], capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def refused(twistate, tmp_path):
    def run(line, cause):
        before = {path: path.read_bytes() for path in tmp_path.iterdir()}
        assert cause in twistate(line, status=2)
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before

    return run


def states(python=200, numpy=200, cpu=200, normals=0):
    """Each library's state after that many words."""
    own, legacy, generator = random.Random(1), np.random.RandomState(2), torch.Generator()
    own.getrandbits(32 * python)
    legacy.bytes(4 * numpy)
    torch.rand(cpu, generator=generator.manual_seed(3))
    for _ in range(normals):
        own.gauss(), legacy.normal(), torch.randn(1, generator=generator)
    return {"python": own.getstate(), "numpy": legacy.get_state(), "cpu": generator.get_state()}


def checkpoint(**words):
    shared = ["used", "twice"]
    weights = {"first": torch.arange(70.0), "second": torch.arange(9), "empty": torch.zeros(0)}
    return {"a": shared, "text": "x" * 70000, **states(**words), **weights, "b": shared}


def plain(value):
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | torch.Tensor) else value


def entries(file):
    with zipfile.ZipFile(file) as archive:
        return {name.split("/", 1)[-1]: archive.read(name) for name in archive.namelist()}


def saved(value, **options):
    file = io.BytesIO()
    torch.save(value, file, **options)
    return file.getvalue()


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("protocol", [2, 4])
def test_torch_save(twistate, tmp_path, stream, protocol):
    path = tmp_path / "run.pt"
    path.write_bytes(original := saved(checkpoint(), pickle_protocol=protocol))
    for start, end in [(200, 300), (300, 5000), (5000, 90000)]:
        twistate(f"advance run.pt --stream {stream} --by {end - start} --in-place")
        expected = saved(wanted := checkpoint(**{stream: end}), pickle_protocol=protocol)
        # PyTorch derives that entry from the CRCs of the others, and we keep it.
        key = ".data/serialization_id"
        assert entries(path) == entries(io.BytesIO(expected)) | {
            key: entries(io.BytesIO(original))[key]
        }
        assert path.stat().st_size == len(expected)
        loaded = torch.load(path, mmap=True, weights_only=False)
        assert plain(loaded) == plain(wanted)
        assert loaded["first"].data_ptr() % 64 == 0
    twistate(f"advance run.pt --stream {stream} --by -89800 --in-place")
    assert path.read_bytes() == original


@pytest.mark.parametrize("has_crc", [True, False])
def test_torch_save_with_pages_for_alignment(twistate, has_crc):
    from torch.utils.serialization import config

    settings = {"save.storage_alignment": 4096, "save.compute_crc32": has_crc}
    with config.patch(settings | {"load.calculate_storage_offsets": True}):
        torch.save(checkpoint(), "run.pt")
        twistate("advance run.pt --stream numpy --by 7000 --in-place")
        loaded = torch.load("run.pt", mmap=True, weights_only=False)
        assert plain(loaded) == plain(checkpoint(numpy=7200))
        assert loaded["second"].data_ptr() % 4096 == 0


@pytest.mark.parametrize("stream", STREAMS)
def test_legacy_torch_save(twistate, stream):
    torch.save(checkpoint(), "run.pt", _use_new_zipfile_serialization=False)
    twistate(f"advance run.pt --stream {stream} --by 5000 --in-place")
    assert plain(torch.load("run.pt", weights_only=False)) == plain(checkpoint(**{stream: 5200}))


@pytest.mark.parametrize("stream", STREAMS)
@pytest.mark.parametrize("protocol", range(6))
def test_pickle(twistate, tmp_path, stream, protocol):
    path = tmp_path / "run.pkl"
    path.write_bytes(pickle.dumps(checkpoint(), protocol))
    twistate(f"advance run.pkl --from pickle --stream {stream} --by 5000 --in-place")
    data = path.read_bytes()
    # The unpickler in Python checks the frames.
    loaded = pickle._loads(data)
    assert plain(loaded) == plain(checkpoint(**{stream: 5200}))
    assert loaded["a"] is loaded["b"]
    starts = {at for _, _, at in pickletools.genops(data)} | {len(data)}
    frames = [at + 9 + size for op, size, at in pickletools.genops(data) if op.name == "FRAME"]
    assert set(frames) <= starts


@pytest.mark.parametrize("protocol", range(6))
def test_objects_and_spare_normals_become_what_pickle_writes(twistate, tmp_path, protocol):
    def dumps(normals):
        own, legacy = random.Random(), np.random.RandomState(0)
        own.setstate(states(600, 620, normals=normals)["python"])
        legacy.set_state(states(600, 620, normals=normals)["numpy"])
        return pickle.dumps({"own": own, "legacy": legacy.get_state(legacy=False)}, protocol)

    (tmp_path / "run").write_bytes(dumps(0))
    for normals in (99, 0):
        (tmp_path / "good").write_bytes(dumps(normals))
        for stream in ("own", "legacy"):
            twistate(f"put good run --stream {stream} --from pickle --source-from pickle")
        assert (tmp_path / "run").read_bytes() == dumps(normals)


def arrays(**words):
    found = states(**words)
    fields = ["rng_key", "rng_pos", "rng_has_gauss", "rng_gauss"]
    named = {name: np.array(item) for name, item in zip(fields, found["numpy"][1:], strict=True)}
    return {"first": np.arange(5.0), "cpu": found["cpu"].numpy(), **named, "last": np.eye(3)}


def in_array(value):
    array = np.empty((), object)
    array[()] = value
    return array


def write_joblib(file, **words):
    found = states(**words)
    value = {"rng": found["numpy"], "python": found["python"], "cpu": found["cpu"].numpy()}
    joblib.dump(value | {"last": np.eye(3)}, file)


WRITERS = {
    "npz": lambda file, **words: np.savez(file, **arrays(**words)),
    "npz of objects": lambda file, **words: np.savez(
        file, rng=in_array(states(**words)["numpy"]), cpu=arrays(**words)["cpu"]
    ),
    "npy": lambda file, **words: np.save(
        file, in_array({"rng": states(**words)["numpy"], "cpu": arrays(**words)["cpu"]})
    ),
    "safetensors": lambda file, **words: file.write(safetensors.numpy.save(arrays(**words))),
    "joblib": write_joblib,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_arrays_become_what_their_library_writes(twistate, tmp_path, kind):
    def written(**words):
        WRITERS[kind](file := io.BytesIO(), **words)
        return file.getvalue()

    (tmp_path / "run").write_bytes(written())
    for stream in ("rng", "cpu"):
        twistate(f"advance run --stream {stream} --by 5100 --in-place")
    assert (tmp_path / "run").read_bytes() == written(numpy=5300, cpu=5300)
    torch.save(states(normals=1), "good.pt")
    twistate("put good.pt run --stream cpu")
    twistate("put good.pt run --stream rng --source-stream numpy")
    if kind == "joblib":
        twistate("put good.pt run --stream python")
    assert (tmp_path / "run").read_bytes() == written(normals=1)


def test_views_rows_and_files_within(twistate):
    def value(words):
        one, other = states(cpu=words)["cpu"], states(cpu=9)["cpu"]
        return {
            "rng_rows": torch.stack([other, one]),
            "rng_columns": torch.stack([other, one], dim=1).T,
            "rng_joined": torch.cat([other, one]),
            "inner": saved(states(numpy=words)),
            "listed": one.tolist(),
        }

    torch.save(value(200), "run.pt")
    for stream in ("rng_rows/1", "rng_columns/1", "rng_joined/1", "inner/numpy", "listed"):
        twistate(f"advance run.pt --stream {stream} --by 5000 --in-place")
    loaded, wanted = torch.load("run.pt", weights_only=False), value(5200)
    for one in (loaded, wanted):
        one["inner"] = torch.load(io.BytesIO(one["inner"]), weights_only=False)
    assert plain(loaded) == plain(wanted)


@pytest.mark.parametrize("spell", [json.dumps, lambda value: json.dumps(value, indent=3), repr])
def test_documents_keep_their_text(twistate, tmp_path, spell):
    def text(**words):
        return spell({"rate": 1e-3, **plain(states(**words)), "note": "é"}) + " # 7 steps\n"

    (tmp_path / "run").write_text(text())
    for stream in STREAMS:
        twistate(f"advance run --stream {stream} --by 5000 --in-place")
    assert (tmp_path / "run").read_text() == text(python=5200, numpy=5200, cpu=5200)
    for normals in (1, 0):
        torch.save(states(normals=normals), "good.pt")
        for stream in STREAMS:
            twistate(f"put good.pt run --stream {stream}")
        assert (tmp_path / "run").read_text() == text(normals=normals)


@pytest.mark.parametrize(
    "options",
    [
        *(f"--to {name}" for name in ["pytorch", "numpy", "cpython", "r", "gsl", "octave", "pt"]),
        *(
            f"--to {name} --engine {engine}"
            for name in ["json", "portable", "libstdc++", "std", "safetensors"]
            for engine in ["mt19937", "mt19937_64"]
        ),
    ],
)
def test_own_formats_become_what_a_save_writes(twistate, tmp_path, options):
    twistate(f"seed 5 {options} -o state")
    twistate(f"advance state --by 1e6 {options.split(' --engine')[0]} -o expected")
    twistate("advance state --by 1e6 --in-place")
    read = entries if options == "--to pt" else lambda path: path.read_bytes()
    assert read(tmp_path / "state") == read(tmp_path / "expected")


@pytest.mark.parametrize("name", ["json", "safetensors"])
def test_own_checkpoints(twistate, tmp_path, name):
    twistate("seed 5 -o seed.json")
    twistate(f"split seed.json --count 60 --to {name} -o run")
    twistate(f"advance run --stream 41 --by 700 --to {name} -o expected")
    twistate("advance run --stream 41 --by 700 --in-place")
    assert (tmp_path / "run").read_bytes() == (tmp_path / "expected").read_bytes()
    torch.save(states(normals=1), "good.pt")
    twistate("put good.pt run --stream 7 --source-stream cpu")
    assert twistate("dump run --stream 7") == twistate("dump good.pt --stream cpu")


def test_text_around_an_engine(twistate, tmp_path):
    def text(words):
        twistate("seed 5 -o seed.json")
        engine = twistate(f"advance seed.json --by {words} --to libstdc++")
        return f"step 12\n{engine}energy -0.5\n"

    (tmp_path / "run.txt").write_text(text(10))
    twistate("advance run.txt --from libstdc++ --by 990 --in-place")
    assert (tmp_path / "run.txt").read_text() == text(1000)


@pytest.mark.parametrize("frame", ["{0} {1}\nenergy -0.5\n", "step 12\n{2}\n{1}\n"])
def test_the_length_before_an_engine_never_goes_stale(twistate, refused, tmp_path, frame):
    def text(words):
        engine = " ".join(map(str, states(python=words)["python"][1]))
        return frame.format(len(engine), engine, len(engine) + 1)

    (tmp_path / "run.txt").write_text(text(200))
    refused("advance run.txt --from libstdc++ --by 700 --in-place", "seems to be its length")
    twistate("advance run.txt --from libstdc++ --by 100 --in-place")
    assert (tmp_path / "run.txt").read_text() == text(300)


def test_a_shared_bit_generator(twistate, refused, tmp_path):
    bits = np.random.MT19937(1)
    value = {"bits": bits, "new": np.random.Generator(bits), "old": np.random.RandomState(bits)}
    (tmp_path / "one").write_bytes(pickle.dumps(value))
    (tmp_path / "two").write_bytes(pickle.dumps([np.random.RandomState(bits) for _ in range(2)]))
    for place in "one --stream bits", "one --stream new", "two --stream 0", "two --stream 1":
        refused(f"advance {place} --by 7 --in-place", "shares its bit generator")
    twistate("advance one --stream old --by 7 --in-place")
    loaded = pickle.loads((tmp_path / "one").read_bytes())
    assert loaded["bits"].random_raw() == bits.random_raw(8)[-1]


def test_the_warnings_of_a_load_are_given(twistate, tmp_path):
    one = states()
    (tmp_path / "run").write_bytes(pickle.dumps({"rng": one["python"], "raw": one["numpy"][1]}))
    assert "run: left out 'raw'" in twistate("advance run --by 7 --in-place")
    twistate("seed 5 -o seed.json")
    twistate("advance seed.json --by 1000 --to std -o std.txt")
    assert "--from std confirms" in twistate("advance std.txt --by 7 --in-place")
    assert twistate("advance std.txt --from std --by 7 --in-place") == ""


def test_a_position_with_two_readings_is_not_written_over(twistate, refused, tmp_path):
    twistate("seed 5 -o seed.json")
    words = twistate("advance seed.json --by 1000 --to std")
    (tmp_path / "step.txt").write_text(words + "12\n")
    column = twistate("advance seed.json --by 1000 --to octave").split("\n", 1)[1]
    (tmp_path / "column.txt").write_text(column)
    (tmp_path / "memory").write_bytes(struct.pack("<625Q", *map(int, words.split()), 0))
    for name, advice in [("step.txt", "std"), ("column.txt", "octave"), ("memory", "gsl")]:
        refused(f"advance {name} --by 7 --in-place", f"--from {advice}")
    twistate("advance step.txt --from std --by 7 --in-place")
    moved = twistate("advance seed.json --by 1007 --to std")
    assert (tmp_path / "step.txt").read_text() == moved + "12\n"


def test_numpy_fields_beside_the_name_and_in_hexadecimal(twistate, tmp_path):
    def text(words):
        _, key, pos, *_ = states(numpy=words)["numpy"]
        return json.dumps({"bit_generator": "MT19937", "key": list(map(hex, key)), "pos": pos})

    (tmp_path / "run").write_text(text(200))
    twistate("advance run --by 5000 --in-place")
    assert (tmp_path / "run").read_text() == text(5200)


@pytest.mark.parametrize("frame", ["{}\n", "list(step = 3L, seed = {})\n"])
def test_r_keeps_its_integers_and_its_sample_kind(twistate, tmp_path, frame):
    def text(state):
        signed = np.array(state, np.uint32).view(np.int32)
        words = ["NA" if word == -(2**31) else f"{word}L" for word in signed[:-1]]
        return frame.format(f"c(403L, {state[-1]}L, {', '.join(words)})")

    used, fresh = states()["python"][1], random.Random(1).getstate()[1]
    assert fresh[0] == 2**31
    (tmp_path / "run").write_text(text(used))
    for state in (fresh, used):
        (tmp_path / "good").write_text(" ".join(map(str, state)) + "\n")
        twistate("put good run")
        assert (tmp_path / "run").read_text() == text(state)


def test_joblib_aligns_what_follows_an_array_of_objects(twistate, tmp_path):
    def dump(name, words):
        joblib.dump({"rng": in_array(states(python=words)["python"]), "last": np.eye(3)}, name)

    dump("run", 200)
    for words in (900, 1600, 2300):
        twistate("advance run --by 700 --in-place")
        dump("expected", words)
        assert (tmp_path / "run").read_bytes() == (tmp_path / "expected").read_bytes()


def test_refusals(twistate, refused, tmp_path):
    one = states(normals=1)
    torch.save(one, "run.pt")
    torch.save({key: {"a": state, "b": state} for key, state in one.items()}, "shared.pt")
    (tmp_path / "run.gz").write_bytes(gzip.compress(saved(one)))
    (tmp_path / "parts").write_bytes(saved(one) * 2)
    (tmp_path / "short.pkl").write_bytes(pickle.dumps(one["numpy"][:3]))
    (tmp_path / "bits.pkl").write_bytes(pickle.dumps(np.random.MT19937(1)))
    (tmp_path / "scalar.pkl").write_bytes(pickle.dumps((*one["numpy"][:2], np.int64(5), 0, 0.0)))
    with zipfile.ZipFile("deflated.pt", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries("run.pt").items():
            archive.writestr("run/" + name, data)
    twistate("seed 1 --engine mt19937_64 -o wide.json")

    for stream in STREAMS:
        refused(f"advance shared.pt --stream {stream}/a --by 1 --in-place", f"'{stream}/b'")
        refused(f"advance deflated.pt --stream {stream} --by 1 --in-place", "is compressed")
    refused("advance run.gz --stream cpu --by 1 --in-place", "compressed with gzip")
    # Words of 0 are the shortest, and no padding makes up for so many.
    (tmp_path / "zeros.json").write_text(json.dumps([3, [1 << 31, *[0] * 623, 624], None]))
    refused("put zeros.json parts --stream 0/python", "must not move")
    (tmp_path / "__0_0.distcp").write_bytes(saved(one["python"]))
    refused("put zeros.json __0_0.distcp", "records its length")
    np.save("bytes.npy", np.void(pickle.dumps(one["python"])))
    refused("put zeros.json bytes.npy", "it lies in an array")
    refused("advance scalar.pkl --by 1 --in-place", "plain number")
    refused("advance run.pt --by 1 --in-place", "there are 3 streams")
    refused("advance run.pt --stream gpu --by 1 --in-place", "there is no stream 'gpu'")
    refused("advance run.pt --stream cpu --by 1 --in-place -o other", "takes no --output")
    refused("advance run.pt --stream cpu --by 1 -o run.pt", "--in-place")
    refused("advance . --by 1 --in-place", "regular file")
    refused("put wide.json run.pt --stream cpu", "other engine")
    refused("put run.pt run.pt --stream cpu --source-stream python", "dialect cpython")
    refused("put run.pt short.pkl --source-stream numpy", "spare normal")
    refused("put run.pt bits.pkl --source-stream numpy", "spare normal")

    twistate("put run.pt bits.pkl --source-stream numpy --allow-loss")
    state = pickle.loads((tmp_path / "bits.pkl").read_bytes()).state["state"]
    assert plain([state["key"], state["pos"]]) == plain(one["numpy"][1:3])
    (tmp_path / "short.pkl").write_bytes(pickle.dumps(states()["numpy"][:3]))
    twistate("put run.pt short.pkl --source-stream numpy --allow-loss")
    assert plain(pickle.loads((tmp_path / "short.pkl").read_bytes())) == plain(one["numpy"][:3])
    twistate("advance parts --stream 0/cpu --by 100 --in-place")
    assert (tmp_path / "parts").read_bytes().endswith(saved(one))


def test_links_rights_and_the_lock(cli_path, twistate, tmp_path):
    torch.save(states(), "run.pt")
    os.chmod("run.pt", 0o640)
    os.symlink("run.pt", "link.pt")
    command = [cli_path, *shlex.split("advance link.pt --stream cpu --by 7 --in-place")]
    with open("run.pt", "r+b") as held:
        fcntl.fcntl(held, fcntl.F_OFD_SETLK, struct.pack("hhqqi4x", fcntl.F_WRLCK, 0, 0, 0, 0))
        runs = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(3)]
        assert all("waiting" in run.stderr.readline() for run in runs)
    assert [(run.communicate()[1], run.returncode) for run in runs] == [("", 0)] * 3
    assert plain(torch.load("run.pt", weights_only=False)) == plain(states(cpu=221))
    assert os.path.islink("link.pt")
    assert os.stat("run.pt").st_mode & 0o777 == 0o640
    assert sorted(os.listdir()) == ["link.pt", "run.pt"]
