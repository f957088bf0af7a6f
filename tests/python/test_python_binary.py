"""Binary checkpoints from Python and the command line, and in the safetensors package."""

import json
import lzma
import os
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import twistate
from model64 import Model64
from twistate import Checkpoint, CheckpointReader, Engine, Engine64

DTYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def sample():
    """What tests/fixtures/binary-v1/checkpoint.safetensors holds."""
    with_spare = random.Random(1)
    with_spare.gauss()
    return Checkpoint(
        {"main": twistate.snapshot(with_spare), "wide": twistate.snapshot(Engine64(2))},
        {"step": 1200},
        {
            "agents": [twistate.snapshot(random.Random(seed)) for seed in (3, 4)],
            "agents64": [twistate.snapshot(Engine64(5))],
            "field": np.array([[np.inf, -0.0, 1.5], [5e-324, -np.inf, 3]]),
            "flags": np.array([True, False, True]),
            "walkers": np.array([(7, 0, 10), (7, 1, 2**63)], twistate.bookmark_dtype),
            "waves": np.array([1 + 2j], np.complex64),
        },
        {"rank": "3"},
    )


def words_of(rng):
    return [rng.getrandbits(32) for _ in range(3)]


def crc64(data):
    """liblzma's: an .xz stream has it before its index, whose size the footer gives."""
    packed = lzma.compress(data, check=lzma.CHECK_CRC64, preset=0)
    index_bytes = 4 * (int.from_bytes(packed[-8:-4], "little") + 1)
    return packed[-20 - index_bytes : -12 - index_bytes]


def test_the_files_of_version_1_open_and_are_still_what_is_written(fixtures_dir):
    folder = fixtures_dir / "binary-v1"
    assert twistate.load_checkpoint(folder / "checkpoint.safetensors") == sample()
    assert twistate.encode(sample()) == (folder / "checkpoint.safetensors").read_bytes()
    contents = twistate.load(folder / "state.safetensors")
    assert contents.lone_state
    assert Engine(contents.streams["default"])() == np.random.RandomState(42).randint(2**32)


def test_the_safetensors_package_opens_it_and_finds_what_the_manual_says():
    checkpoint = sample()
    checkpoint.arrays["agents"] = [random.Random(seed) for seed in range(30)]
    checkpoint.arrays["long"] = np.arange(20_000, dtype=np.float64)
    checkpoint.arrays |= {name: np.arange(3).astype(name) for name in DTYPES.split()}
    twistate.save("run", checkpoint)
    tensors = safetensors.numpy.load_file("run")
    with safetensors.safe_open("run", "pt") as file:
        metadata = file.metadata()
        assert file.get_slice("long")[5:7].tolist() == [5, 6]
        assert file.get_tensor("int16").tolist() == [0, 1, 2]

    for name in [*DTYPES.split(), "field", "long"]:
        assert tensors[name].dtype == checkpoint.arrays[name].dtype
        assert tensors[name].tobytes() == checkpoint.arrays[name].tobytes()
    assert tensors["waves"].tolist() == [[1, 2]]
    assert tensors["walkers"].tolist() == [[7, 0, 10], [7, 1, 2**63]]
    assert tuple(tensors["agents"][29, 48:].view("<u4")) == random.Random(29).getstate()[1][:624]
    assert tensors["twistate.names"].tobytes() == b"\4\0main\4\0wide"
    record = tensors["twistate.streams"][0].tobytes()
    assert twistate.from_bytes(record + crc64(record)) == checkpoint.streams["main"]
    assert json.loads(metadata["twistate.user"]) == {"step": 1200}
    assert metadata["twistate.label.rank"] == "3"
    assert metadata["twistate.type.agents64"] == "mt19937_64"

    data = Path("run").read_bytes()
    digits = metadata["twistate.checksum"].removeprefix("crc64:")
    header = data[: 8 + int.from_bytes(data[:8], "little")].replace(digits.encode(), b"")
    assert crc64(header)[::-1].hex() == digits
    stated = tensors.pop("twistate.checksums").tobytes()
    expected = b""
    for name, tensor in sorted(tensors.items()):
        has_parts = f"twistate.type.{name}" in metadata or name == "twistate.streams"
        element = tensor.itemsize * (tensor.shape[-1] if has_parts else 1)
        block, values = 65536 // element * element, tensor.tobytes()
        for at in range(0, len(values), block):
            expected += crc64(header + values[at : at + block])
    assert stated == expected


def test_arrays_of_any_layout_come_back():
    grid = np.arange(24.0).reshape(2, 3, 4)
    arrays = {
        "strided": grid[:, ::2],
        "fortran": grid.T,
        "big": grid.astype(">i4"),
        "scalar": np.float32(2.5),
        "empty": np.zeros((3, 0)),
        "complex": grid * 1j,
    }
    again = twistate.decode_checkpoint(twistate.encode(Checkpoint(arrays=arrays))).arrays
    for name, array in arrays.items():
        assert again[name].dtype.name == array.dtype.name
        assert again[name].shape == array.shape
        assert np.array_equal(again[name], array)
    for bad in ([1.0], np.array(["a"]), np.array([None]), np.ma.array([1]), np.zeros(1, "g")):
        with pytest.raises(TypeError, match="array 'x'"):
            twistate.save("run", Checkpoint(arrays={"x": bad}))
    assert not os.listdir()


def test_parts_are_read_alone(refused):
    agents = [random.Random(seed) for seed in range(1100)]
    field = np.arange(12.0).reshape(4, 3)
    arrays = {"agents": agents, "field": field, "spare": [Engine(), sample().streams["main"]]}
    twistate.save("run", Checkpoint({"a": Engine64(1)}, [1], arrays))
    with CheckpointReader("run") as reader:
        reader.verify()
        assert (reader.user, reader.stream_names) == ([1], ["a"])
        assert reader.arrays == {
            "agents": ("mt19937", (1100,)),
            "field": ("float64", (4, 3)),
            "spare": ("mt19937", (2,)),
        }
        assert reader.array("field") == ("float64", (4, 3))
        with refused("not_found", "'field'"):
            reader.array("feld")
        assert Engine64(reader.stream("a"))() == Model64(1)()
        assert reader.stream("agents/1099") == twistate.snapshot(agents[1099])
        assert reader.read("field", range(1, 3)).tolist() == field[1:3].tolist()
        out = np.zeros((4, 3))
        assert reader.read("field", out=out) is out
        assert np.array_equal(out, field)
        restored = reader.read("agents", range(1023, 1026), out=[random.Random() for _ in range(3)])
        assert words_of(restored[1]) == words_of(random.Random(1024))
        assert reader.read("agents") == [twistate.snapshot(agent) for agent in agents]
        for wrong in (np.zeros((3, 4)), np.zeros((4, 3), np.int64), np.zeros((3, 4)).T):
            with refused("invalid_argument", "run: array 'field': out must be"):
                reader.read("field", out=wrong)
        with refused("invalid_argument", "has 4 rows"):
            reader.read("field", range(2, 5))
        with refused("would_lose_data", "run: stream 'spare/1'"):
            reader.read("spare", out=[Engine(), Engine()])
    with refused("invalid_argument", "closed"):
        reader.read("field")
    assert twistate.load_snapshot("run", "agents/5") == twistate.snapshot(agents[5])
    assert twistate.load_checkpoint("run").stream("agents/5") == twistate.snapshot(agents[5])
    with refused("not_found"):
        twistate.load_checkpoint("run").stream("agents/05")
    with refused("invalid_argument", "array 'mixed', item 1: it is not of the same engine"):
        twistate.save("run", Checkpoint(arrays={"mixed": [Engine(), Engine64()]}))
    with pytest.raises(TypeError, match="array 'agents', item 1100: expected a generator"):
        twistate.save("run", Checkpoint(arrays={"agents": [*agents, "text"]}))
    assert os.listdir() == ["run"]


def test_python_loses_no_array(refused):
    twistate.save("run", sample())
    contents = twistate.load("run")
    assert contents.arrays["field"].shape == (2, 3)
    twistate.save("copy", contents)
    assert Path("copy").read_bytes() == Path("run").read_bytes()
    for source in (sample(), contents):
        with refused("would_lose_data", "the array 'field'"):
            twistate.save("other", source, format="json")
        text = twistate.encode(source, format="json", allow_loss=True)
        assert "agents/1" in twistate.decode(text).streams
    with refused("would_lose_data"):
        twistate.save("run", Engine())
    changed = sample()
    assert twistate.diff(changed, contents).identical
    changed.arrays["field"][0, 1] = 0.0
    assert changed != sample()
    assert not twistate.diff(changed, contents).arrays["field"].identical


def test_what_release_1_wrote_as_json_stays_json_under_any_name(command):
    twistate.save("a.safetensors", Checkpoint({"a": Engine(1)}))
    command("seed 1 -o b.safetensors")
    command("split b.safetensors --count 2 -o c.safetensors")
    command("draw words -n 1 --state b.safetensors --save d.safetensors")
    for name in "abcd":
        assert json.loads(Path(f"{name}.safetensors").read_text())["version"] == 1
    command("seed 1 --to safetensors -o binary")
    command("split binary --count 2 -o e.safetensors")
    command("draw words -n 1 --state binary --save f.safetensors")
    for name in "ef":
        assert safetensors.numpy.load_file(f"{name}.safetensors")


def test_a_list_of_bookmarks_is_an_array_of_them(refused):
    marks = [twistate.Bookmark(7, 0, 10), twistate.Bookmark(7, 1, 2**63)]
    twistate.save("run", Checkpoint(arrays={"walkers": marks}))
    assert safetensors.numpy.load_file("run")["walkers"].tolist() == [[7, 0, 10], [7, 1, 2**63]]
    with refused("would_lose_data", "the array 'walkers'"):
        twistate.encode(Checkpoint(arrays={"walkers": marks}), format="json")
    with pytest.raises(TypeError, match="array 'x'"):
        twistate.encode(Checkpoint(arrays={"x": [marks[0], 5]}))


def test_load_snapshot_reads_no_other_named_stream(refused):
    streams = {f"{seed:02}": Engine64(seed) for seed in range(30)}
    data = bytearray(twistate.encode(Checkpoint(streams), format="safetensors"))
    data[data.index(b"\x89twist") + 100] ^= 1
    Path("run").write_bytes(data)
    assert Engine64(twistate.load_snapshot("run", "29"))() == Model64(29)()
    with refused("invalid_format", "checksum"):
        twistate.load_snapshot("run", "00")


def test_states_in_the_user_data_are_compared(command):
    rng, checkpoint = np.random.default_rng(1), sample()
    for name in ("a", "b"):
        state = rng.bit_generator.state
        state["state"] = {key: str(value) for key, value in state["state"].items()}
        checkpoint.user = {"pcg": state, "python": random.Random(name).getstate()}
        twistate.save(name, checkpoint)
        rng.random(5)
    found = command("diff a b --json", 1)["others"]
    assert found["user/pcg"]["distance"] == "5"
    assert not found["user/python"]["identical"]
    assert "5 steps ahead" in command("diff a b --stream user/pcg", 1)
    assert not twistate.diff(twistate.load_checkpoint("a"), twistate.load_checkpoint("b")).identical
    command("dump a --allow-loss -o a.json")
    assert twistate.load("a").others == twistate.load("a.json").others


def test_a_checkpoint_inside_a_pickle_is_read_under_any_name(command):
    for seed in (1, 2):
        blob = twistate.encode(Checkpoint({"main": Engine(seed)}), format="safetensors")
        Path(str(seed)).write_bytes(pickle.dumps({"blob": blob, "rng": random.Random(0)}))
    assert "blob/main: not within" in command("diff 1 2 --within 0", 1)


def test_no_result_takes_the_place_of_a_safetensors_file(command):
    command("seed 1 -o state.json")
    for old in (
        twistate.encode(Checkpoint(arrays={"field": np.ones(3)})),
        twistate.encode(sample())[:-1],
        safetensors.numpy.save({"weights": np.ones(3)}),
    ):
        Path("run").write_bytes(old)
        for line in ("draw words -n 1 --seed 1 -o run", "inspect state.json -o run"):
            assert "safetensors" in command(line, 2)
            assert Path("run").read_bytes() == old
    Path("raw").write_bytes(np.array([8, int.from_bytes(b'{"', "little"), 0]).tobytes())
    command("draw words -n 1 --seed 1 -o raw")


def test_commands_change_one_stream_and_keep_the_rest(command):
    twistate.save("run", sample())
    expected, rng = sample(), random.Random(4)
    drawn = command("draw words --state run --stream agents/1 -n 3 --save run")
    assert [int(word) for word in drawn.split()] == words_of(rng)
    command("advance run --stream agents/1 --by 3 -o next.safetensors")
    words_of(rng)
    expected.arrays["agents"][1] = twistate.snapshot(rng)
    assert twistate.load_checkpoint("next.safetensors") == expected
    assert "is 3 words ahead" in command("diff run next.safetensors", 1)
    command("diff run next.safetensors --stream agents/0")
    command("diff run run --stream agents/0 --stream agents/1 --within 0", 1)
    command("convert - --to safetensors -o piped", input=Path("run").read_bytes())
    assert "field (array): identical" in command("diff run piped")
    assert "and 2 bookmarks in 1 file" in command("audit run --within 1000")

    report = command("inspect run --json --within 0")
    assert list(report["streams"]) == ["agents/0", "agents/1", "agents64/0", "main", "wide"]
    assert report["arrays"]["field"] == {"type": "float64", "shape": [2, 3]}
    assert "array walkers: bookmark[2]" in command("inspect run --within 0")


def test_each_stream_has_its_own_batches_though_the_array_stays_in_the_file(command):
    twistate.save("run", Checkpoint({"main": Engine(3)}, arrays={"agents": [Engine(1), Engine(2)]}))
    line = "batches --samples 9 --batch-size 3 --shuffle"
    for name, seed in ("agents/0", 1), ("main", 3), ("agents/1", 2):
        resumed = [command(f"{line} -n 1 --state run --save run --stream {name}") for _ in range(2)]
        assert "".join(resumed) == command(f"{line} -n 2 --seed {seed}")


def test_commands_lose_no_array(command):
    twistate.save("run", sample())
    twistate.save("other", sample())
    old = Path("run").read_bytes()
    for line in (
        "dump run",
        "convert run --to json -o run",
        "advance run --stream main --by 1",
        "convert run --stream main --to safetensors -o run",
        "advance run --stream agents/0 --by 1 --to cpython -o run",
        "split run --stream main --count 2 --to safetensors -o run",
        "draw words -n 1 --state run --stream main --save out.json",
        "draw words -n 1 --seed 1 --save run",
        "seed 1 --to safetensors -o run",
        "convert other --to safetensors -o run",
    ):
        assert "--allow-loss" in command(line, 2), line
        assert Path("run").read_bytes() == old
    command("advance run --stream agents/0 --by 1 --allow-loss -o moved.json")
    moved = json.loads(Path("moved.json").read_text())
    assert "agents/1" in moved["streams"]
    command("dump run --allow-loss -o run.json")
    assert "field (array): only in run" in command("diff run run.json", 1)

    changed = sample()
    changed.arrays["walkers"][1]["words"] = 5
    twistate.save("other", changed)
    found = command("diff run other --json", 1)["arrays"]
    assert [name for name in found if not found[name]["identical"]] == ["walkers"]
    Path("other").write_bytes(old.replace(np.float64(1.5).tobytes(), bytes(8)))
    assert "array 'field'" in command("diff run other", 2)
    assert list(command("audit other --json", 1)["damaged"]) == ["other"]


def test_split_and_portable_records(command):
    command("seed 1 -o state.json")
    command("split state.json --count 3 --to safetensors -o parts.safetensors")
    streams = twistate.load_checkpoint("parts.safetensors").streams
    Path("gathered").write_bytes(b"".join(twistate.to_bytes(one) for one in streams.values()))
    assert command("diff gathered parts.safetensors").count("identical") == 3
    assert "other streams" in command("advance gathered --stream 1 --by 1 -o gathered", 2)


def test_a_file_that_another_program_saved_again_is_left_alone(command, refused):
    twistate.save("run", sample())
    with safetensors.safe_open("run", "np") as file:
        metadata = file.metadata()
    tensors = safetensors.numpy.load_file("run") | {"weights": np.ones(3)}
    safetensors.numpy.save_file(tensors, "model", metadata)
    with refused("would_lose_data", "twistate did not write"):
        twistate.save("model", sample())
    assert list(command("audit model --json", 1)["unread"]) == ["model"]
