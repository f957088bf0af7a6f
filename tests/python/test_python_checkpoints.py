"""Files as real training runs leave them: every part is read, compared and kept."""

import collections
import copy
import io
import json
import pickle
import random
import re
import subprocess
import zipfile
import zlib

import cloudpickle
import dill
import joblib
import numpy as np
import pytest
import safetensors.torch
import torch
import torch.distributed.checkpoint as dcp
import twistate


def saved(value, **options):
    output = io.BytesIO()
    torch.save(value, output, **options)
    return output.getvalue()


def legacy(value):
    return saved(value, _use_new_zipfile_serialization=False)


def torch_state(words=0):
    generator = torch.Generator().manual_seed(3)
    torch.rand(words, generator=generator)
    return generator.get_state()


def numpy_rng(words=0):
    rng = np.random.RandomState(3)
    rng.bytes(4 * words) if words else None
    return rng


def python_rng(words=0):
    rng = random.Random(3)
    rng.getrandbits(32 * words)
    return rng


def own_engine(words=0):
    engine = twistate.Engine(3)
    engine.discard(words)
    return engine


def gpu(seed, offset):
    return torch.tensor([seed, offset]).view(torch.uint8)


def closure(rng):
    return lambda: rng.random()


def as_tensor(data):
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def own_json(words):
    return twistate.encode(own_engine(words))


# Each gives a file with one state that has drawn `n` words, after one that stays where it is.
FIXED = torch.Generator().manual_seed(9).get_state()
BESIDE = {
    "dill": lambda n: saved([FIXED, numpy_rng(n).get_state()], pickle_module=dill),
    "dill object": lambda n: dill.dumps([FIXED, numpy_rng(n)]),
    "dill closure": lambda n: dill.dumps([FIXED, closure(python_rng(n))]),
    "cloudpickle closure": lambda n: cloudpickle.dumps([FIXED, closure(python_rng(n))]),
    "torch.save in bytes": lambda n: saved({"cpu": FIXED, "rng": saved(torch_state(n))}),
    "pickle in bytes": lambda n: saved([FIXED, pickle.dumps(numpy_rng(n).get_state())]),
    "pickle in a tensor": lambda n: saved([FIXED, as_tensor(pickle.dumps(python_rng(n)))]),
    "portable bytes": lambda n: saved([FIXED, twistate.to_bytes(own_engine(n))]),
    "our JSON as text": lambda n: saved([FIXED, own_json(n).decode()]),
    "our JSON as a dictionary": lambda n: saved([FIXED, json.loads(own_json(n))]),
    "our engine": lambda n: pickle.dumps([FIXED, own_engine(n)]),
    "our generator": lambda n: saved([FIXED, twistate.numpy.RandomState(numpy_rng(n))]),
    "our bit generator": lambda n: pickle.dumps([FIXED, twistate.numpy.MT19937(own_engine(n))]),
    "our checkpoint": lambda n: pickle.dumps(
        twistate.Checkpoint({"a": twistate.snapshot(FIXED), "b": twistate.snapshot(own_engine(n))})
    ),
    "states end to end": lambda n: saved({"all": torch.cat([FIXED, torch_state(n)])}),
    "two protocols": lambda n: pickle.dumps(FIXED) + pickle.dumps(python_rng(n), 0),
    "archives in a row": lambda n: saved(FIXED) + saved({"step": 1}) + saved(torch_state(n)),
    "legacy files in a row": lambda n: legacy(FIXED) + legacy(torch_state(n)),
    "a mixed row": lambda n: legacy(FIXED) + saved(1) + pickle.dumps(python_rng(n)) + saved(2),
    "a state's own dictionary": lambda n: pickle.dumps(
        np.random.RandomState(9).get_state(legacy=False) | {"torch": torch_state(n)}
    ),
    "a string in JSON": lambda n: json.dumps(
        [random.Random(9).getstate(), " ".join(map(str, python_rng(n).getstate()[1]))]
    ).encode(),
    "defaultdict": lambda n: repr(
        [random.Random(9).getstate(), collections.defaultdict(dict, c=python_rng(n).getstate())]
    ).encode(),
}


@pytest.mark.parametrize("name", BESIDE)
def test_every_state_is_found_and_compared(name):
    before, after = (twistate.decode(BESIDE[name](words)) for words in (5, 15))
    assert not before.unread
    found = twistate.diff(before, after)
    assert sorted(stream.distance for stream in found.streams.values()) == [0, 10]
    assert not found.identical


def test_states_stacked_in_several_dimensions():
    stack = torch.stack([torch_state(n) for n in range(4)]).reshape(2, 2, 5056)
    for value in stack, stack.numpy(), np.asfortranarray(stack.numpy()):
        streams = twistate.decode(saved({"all": value})).streams
        assert {name: twistate.words_since_seed(s) for name, s in streams.items()} == {
            "all/0/0": 0,
            "all/0/1": 1,
            "all/1/0": 2,
            "all/1/1": 3,
        }


@pytest.mark.filterwarnings("ignore:torch.distributed is")
def test_a_distributed_checkpoint(tmp_path):
    files = []
    for words in 0, 10:
        state = {"a": FIXED, "w": torch.ones(3_000_000), "step": 7, "b": torch_state(words)}
        dcp.save(state, checkpoint_id=tmp_path / str(words))
        files.append(twistate.load(next((tmp_path / str(words)).glob("*.distcp"))))
    assert sorted(stream.distance for stream in twistate.diff(*files).streams.values()) == [0, 10]
    assert files[0].holds_more


@pytest.mark.parametrize(
    "value",
    [
        (3, (967, 967), None),
        ("MT19937", list("abcdefghij"), 3),
        {"bit_generator": "MT19937", "state": "fresh"},
        {"key": torch.zeros(624), "pos": 3},
        {"state": "CA", "left": 1, "next": 2, "seed": 3},
        list(range(1_700_000_000, 1_700_000_624)),
        "words and spaces " * 500,
        "ACGT" * 1000,
        ",".join(map(str, range(625))),
        [3, torch.randint(2**31, (100,)), 7],
        torch.randperm(625),
        torch.randperm(5056),
        [[0] * 16, [0] * 16],
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_likeness_costs_a_file_nothing(value):
    masks = [torch.zeros(16, dtype=torch.uint8) for _ in range(2)]
    contents = twistate.decode(saved({"random_crop": value, "rng": FIXED, "masks": masks}))
    assert list(contents.streams) == ["rng"]
    assert twistate.audit(contents).clean


@pytest.mark.parametrize(
    "make",
    [
        lambda n: saved({"cpu": FIXED, "rng": pickle.dumps(python_rng(n))[::-1]}),
        lambda n: saved({"cpu": FIXED, "inner": python_rng(n).getstate()[1]}),
        lambda n: saved({"cpu": FIXED, "inner": saved(torch_state(n))[:-30]}),
        lambda n: saved({"cpu": FIXED, "rng": torch_state(n).int()}),
        lambda n: saved({"cpu": FIXED, "inner": numpy_rng(624 * n).get_state()[1]}),
        lambda n: pickle.dumps(FIXED) + bytes([n]) * 50,
        lambda n: saved(FIXED) + bytes([n]) * 50,
        lambda n: legacy(FIXED) + bytes([n]) * 50,
        lambda n: with_entry(saved(FIXED), "archive/extra/rng.txt", str(n)),
    ],
)
def test_what_is_unread_is_named_and_never_identical_unless_equal(make):
    a, same, b = (twistate.decode(make(n)) for n in (1, 1, 2))
    assert (len(a.streams), len(a.unread), len(a.warnings)) == (1, 1, 1)
    assert twistate.diff(a, same).identical
    assert not twistate.diff(a, b).identical
    assert list(twistate.diff(a, b).unread) == list(twistate.audit(a).unread) == list(a.unread)


def test_a_compressed_state_inside_a_checkpoint_is_read():
    packed = zlib.compress(pickle.dumps(python_rng(1)))
    contents = twistate.decode(saved({"cpu": FIXED, "rng": packed}))
    assert contents.streams["rng"] == twistate.snapshot(python_rng(1))


def test_contents_tell_the_compression():
    plain = pickle.dumps(python_rng())
    assert twistate.decode(plain).compression == ""
    assert twistate.decode(zlib.compress(plain)).compression == "zlib"


def with_entry(archive, name, text):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(output, "w") as new:
        for path in old.namelist():
            new.writestr(path, old.read(path))
        new.writestr(name, text)
    return output.getvalue()


def test_a_row_of_archives_that_is_cut_short_is_refused(refused):
    with refused("invalid_format", "part 1.*cut short"):
        twistate.decode(saved(FIXED) + saved(FIXED)[:3000])


SPELLINGS = [
    pickle.dumps,
    lambda value: pickle.dumps(value, 0),
    lambda value: repr(value).encode(),
    lambda value: json.dumps(value, default=lambda array: array.tolist()).encode(),
]


def opened(data):
    text_pickle = data.startswith(b"(d")
    return twistate.decode(data, format="pickle" if text_pickle else None, allow_no_streams=True)


@pytest.mark.parametrize("steps", [10, -3, 2**100 + 7])
def test_the_distance_of_pcg64(steps):
    bits = np.random.PCG64(4)
    moved = copy.deepcopy(bits).advance(steps % 2**128)
    for spell in SPELLINGS:
        a = opened(pickle.dumps({"rng": np.random.Generator(bits)}))
        found = twistate.diff(a, opened(spell({"rng": moved.state})))
        assert (found.others["rng"].distance, found.identical) == (steps, False)


@pytest.mark.parametrize("kind", ["PCG64", "PCG64DXSM", "Philox", "SFC64"])
def test_other_bit_generators_are_compared(kind):
    rng = np.random.Generator(getattr(np.random, kind)(5))
    first = opened(pickle.dumps({"rng": rng}))
    for spell in SPELLINGS:
        assert twistate.diff(first, opened(spell({"rng": rng.bit_generator.state}))).identical
    for _ in range(2):  # the second takes only the half of an output that the first left
        before = opened(pickle.dumps({"rng": rng}))
        rng.random(dtype=np.float32)
        assert not twistate.diff(before, opened(pickle.dumps({"rng": rng}))).identical
    both = opened(pickle.dumps([rng, copy.deepcopy(rng), getattr(np.random, kind)(6)]))
    assert twistate.audit(both).duplicates == [["0", "1"]]


def test_the_command_compares_gpu_states(command):
    torch.save({"cpu": FIXED, "cuda": gpu(7, 1000)}, "a")
    torch.save({"cpu": FIXED, "cuda": gpu(7, 1040)}, "b")
    torch.save({"cpu": FIXED}, "no_gpu")
    torch.save({"cpu": torch_state(), "cuda": [gpu(7, 1000)]}, "rank1")
    torch.save({"cpu": torch_state(), "cuda": [gpu(8, 1000)]}, "healthy")
    torch.save(gpu(7, 1000), "lone")
    assert "1000 and 1040" in command("diff a b", 1)
    found = command("diff a b --json", 1)
    assert (found["identical"], found["others"]["cuda"]["distance"]) == (False, "40")
    assert "only in a" in command("diff a no_gpu", 0)
    command("diff a b --stream cpu", 0)
    command("diff a b --stream cuda", 1)
    command("diff lone lone", 0)
    assert not twistate.diff(*map(twistate.load_checkpoint, "ab")).identical
    torch.save({"cuda": gpu(7, 1000), "rng": zlib.compress(FIXED.numpy())}, "packed")
    command("diff lone packed", 1)
    command("diff packed packed", 0)
    weights = [opened(saved({"w": torch.full((3,), value)})) for value in (1.0, 2.0)]
    assert not twistate.diff(*weights).identical
    assert not twistate.audit(weights[0]).clean
    command("diff lone a", 1)
    audit = "audit --json --within 1e6 a"
    assert command(f"{audit} rank1", 1)["duplicates"] == [["a:cuda", "rank1:cuda/0"]]
    assert command(f"{audit} healthy", 0)["others"] == 2


def test_sound_files_are_not_called_damaged_and_are_not_replaced(command, refused, tmp_path):
    joblib.dump({"rng": numpy_rng()}, "plain.joblib")
    joblib.dump({"rng": numpy_rng()}, "packed.joblib", compress=3)
    safetensors.torch.save_file({"rng": FIXED}, "state.safetensors")
    np.savez("states.npz", FIXED.numpy())
    torch.save({"w": torch.ones(5)}, "weights.pt")
    names = sorted(path.name for path in tmp_path.iterdir())
    found = command(f"audit --json {' '.join(names)}", 1)
    assert (found["damaged"], list(found["unread"])) == ({}, ["weights.pt"])

    torch.save({"w": torch.ones(5), "rng": FIXED}, "model.ckpt")
    torch.save({"cpu": FIXED, "numpy": numpy_rng().get_state()}, "dill.pt", pickle_module=dill)
    for path in list(tmp_path.iterdir()):
        old = path.read_bytes()
        assert "would lose" in command(f"seed 1 -o {path}", 2)
        with refused("would_lose_data", path.name):
            twistate.save(path, twistate.load("model.ckpt"), format="pt")
        assert path.read_bytes() == old
    twistate.save("model.ckpt", twistate.load("model.ckpt"), format="pt", allow_loss=True)
    twistate.save("model.ckpt", own_engine(), format="pt")


def test_r_lists_and_tables(command):
    script = """
        set.seed(1); a <- .Random.seed; a[9] <- NA; .Random.seed <- a
        x <- runif(7); b <- .Random.seed
        dput(list(a, b), "list.txt"); dput(list(first = a, n = 1:9, last = b), "named.txt")
        write.csv(data.frame(seed = b, step = 1700000000, run = "a b"), "table.csv")
        write.csv(data.frame(a, b), "two.csv")
        cat(sprintf("%.0f", floor(runif(1) * 2^32)))"""
    word = subprocess.check_output(["Rscript", "-e", script], text=True)
    for source in "list.txt --stream 1", "named.txt --stream last", "table.csv":
        assert command(f"draw words -n 1 --state {source}", 0) == word + "\n"
    assert "is 7 words ahead" in command("diff list.txt list.txt --stream 0 --stream 1", 1)
    assert "2 of its 3 columns" in command("inspect two.csv", 2)
    assert "would lose" in command("advance table.csv --by 1 -o table.csv", 2)


def test_octave_continues_from_what_we_write(command):
    command("draw words -n 700 --seed 5 --save s.txt --to octave", 0)
    script = 'rand("twister", load("s.txt")); printf("%.17g ", rand(1, 400))'
    printed = subprocess.check_output(["octave-cli", "--quiet", "--eval", script])
    rng = np.random.RandomState(5)
    rng.bytes(4 * 700)
    assert [float(word) for word in printed.split()] == rng.random_sample(400).tolist()


@pytest.mark.parametrize("doubt", ["two readings", "overwritten"])
def test_calls_that_return_no_warnings_raise_them(doubt, tmp_path):
    rng = random.Random(1)
    rng.random()
    numbers = list(rng.getstate()[1])
    if doubt == "overwritten":
        numbers[100:200] = [0] * 100
    path = tmp_path / "column.txt"
    path.write_text("\n".join(map(str, numbers)))
    for load in twistate.load_snapshot, twistate.load_checkpoint:
        with pytest.warns(RuntimeWarning) as heard:
            load(path)
        assert any(re.match(f"{re.escape(str(path))}: .*{doubt}", str(w.message)) for w in heard)
        assert {w.filename for w in heard} == {__file__}
    with pytest.warns(RuntimeWarning) as heard:
        twistate.decode_checkpoint(path.read_bytes())
    assert any(doubt in str(w.message) for w in heard)


@pytest.mark.filterwarnings("error")
def test_a_file_without_doubt_loads_in_silence(tmp_path):
    rng = random.Random(1)
    rng.random()
    path = tmp_path / "column.txt"
    path.write_text("\n".join(map(str, rng.getstate()[1])))
    state = twistate.load_snapshot(path, format="libstdc++").state
    assert twistate.Engine(state)() == rng.getrandbits(32)


def test_records_pickled_without_their_newer_fields_load():
    old = twistate.Contents(warnings=["kept"])
    for name in "others", "unread", "holds_more", "compression":
        del vars(old)[name]
    assert pickle.loads(pickle.dumps(old)) == twistate.Contents(warnings=["kept"])


MEMORY_LADDER = """
import ctypes, os, resource, twistate

library = ctypes.CDLL({library!r})
user = [{{"k": [i, "x"]}} for i in range(20_000)]
streams = {{str(k): twistate.snapshot(twistate.Engine(k)) for k in range(3000)}}
if os.fork() == 0:
    twistate.save("c.json", twistate.Checkpoint(streams, user))
    os._exit(0)
os.wait()

def from_python():
    try:
        twistate.load_checkpoint("c.json")
    except MemoryError:
        return 100
    return 0

def from_c():
    return library.twistate_checkpoint_load(ctypes.byref(ctypes.c_void_p()), b"c.json")

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for load in from_python, from_c:
    results = []
    while 0 not in results:
        if os.fork() == 0:
            resource.setrlimit(resource.RLIMIT_AS, (used + (1 + len(results)) * 900_000,) * 2)
            os._exit(load())
        results.append(os.waitstatus_to_exitcode(os.wait()[1]))
    print(sorted(set(results)))
"""


def test_running_out_of_memory_is_an_error(run_python, build_dir, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # so that forking is safe
    script = MEMORY_LADDER.format(library=str(build_dir / "src" / "libtwistate.so"))
    assert run_python(script) == "[0, 100]\n[0, 100]\n"
