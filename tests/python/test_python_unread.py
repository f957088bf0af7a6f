"""diff calls two files identical only if it has read, or compared, all that may hold a state."""

import gzip
import io
import json
import lzma
import pickle
import random
import subprocess
import zipfile
import zlib
from functools import partial

import numpy as np
import pytest
import twistate

PYTHON = random.Random(9).getstate()
alone = partial(lzma.compress, format=lzma.FORMAT_ALONE)


@pytest.fixture
def run(cli_path, tmp_path):
    def call(*words):
        return subprocess.run([cli_path, *map(str, words)], capture_output=True, cwd=tmp_path)

    return call


@pytest.fixture
def diff(run, tmp_path):
    """The report on make(1) and make(2), which must differ though each equals itself."""

    def call(make):
        for seed in 1, 2:
            (tmp_path / str(seed)).write_bytes(make(seed))
        assert run("diff", 1, 1).returncode == 0
        done = run("diff", 1, 2, "--json", "--within", 1000)
        assert done.returncode == 1, done.stderr
        return json.loads(done.stdout)

    return call


def beside_a_state(**values):
    return pickle.dumps({"python": PYTHON, **values})


def state(seed):
    return pickle.dumps(random.Random(seed).getstate())


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("state.pkl"), data)
    return file.getvalue()


def zstd(data):
    """A frame of one raw block."""
    return b"\x28\xb5\x2f\xfd\0\x38" + (len(data) << 3 | 1).to_bytes(3, "little") + data


def checkpoint(run, user):
    return json.dumps({"streams": {"a": json.loads(run("seed", 1).stdout)}, "user": user}).encode()


@pytest.mark.parametrize("pack", [alone, lambda data: lzma.compress(zlib.compress(data))])
def test_packed_states_are_read_under_any_name(diff, pack):
    report = diff(lambda seed: beside_a_state(blob=pack(state(seed))))
    assert not report["streams"]["blob"]["identical"]


def test_a_million_unread_parts_do_not_cost_the_file_its_states(diff):
    frames = [[zstd(bytes([i]) * 1200)] for i in range(3)]
    report = diff(lambda i: beside_a_state(buffer=[*frames[0] * 10**6, *frames, frames[i]]))
    assert report["streams"]["python"]["identical"]
    assert list(report["unread"]) == ["other parts"]


def five_times(data):
    for _ in range(5):
        data = zlib.compress(data)
    return data


@pytest.mark.parametrize("pack", [zstd, zipped, five_times, lambda data: zlib.compress(zstd(data))])
def test_files_that_cannot_be_opened_are_unread_under_any_name(diff, pack):
    assert list(diff(lambda seed: beside_a_state(blob=pack(state(seed))))["unread"]) == ["blob"]


def test_pixels_that_start_as_lzma_are_passed_over(run, tmp_path):
    noise = random.Random(1).randbytes
    frames = [b"]\0\0" + bytes(zeros) + noise(2000) for zeros in range(12) for _ in range(20)]
    (tmp_path / "file").write_bytes(beside_a_state(raw=frames, z=[*map(zlib.compress, frames)]))
    assert run("audit", "file").returncode == 0


def test_unread_bytes_that_end_in_their_own_checksum(diff, run):
    report = diff(lambda seed: beside_a_state() + run("seed", seed, "--to", "portable").stdout)
    assert list(report["unread"]) == ["after part 0"]


def test_every_row_of_a_stack_counts(diff, run):
    def words(seed):
        return np.random.RandomState(seed).get_state()[1]

    def cast(seed):
        return np.frombuffer(run("seed", seed, "--to", "pytorch").stdout, "u1").astype("i8")

    for row in words, cast:
        report = diff(lambda seed, row=row: beside_a_state(rng=np.stack([row(7), row(seed)])))
        assert list(report["unread"]) == ["rng/1"]
    report = diff(lambda seed: beside_a_state(rng=np.stack([words(7), 0 * words(7), words(seed)])))
    assert list(report["unread"]) == ["rng/2"]


def test_a_transposed_stack_does_not_cost_the_file_its_states(diff):
    def make(seed):
        rows = [np.random.RandomState(i).get_state()[1] for i in [*range(3, 300), seed]]
        return pickle.dumps({"python": PYTHON, "rng": np.asfortranarray(rows)}, protocol=2)

    assert list(diff(make)["unread"]) == ["rng/0"]


def test_the_user_data_of_a_checkpoint_inside_a_file(diff, run):
    def make(seed):
        return beside_a_state(blob=checkpoint(run, {"rng": np.random.PCG64(seed).state}))

    assert not diff(make)["others"]["blob/user/rng"]["identical"]


def test_the_arrays_of_a_checkpoint_inside_a_file(diff, tmp_path):
    def make(seed):
        arrays = {"marks": [twistate.Bookmark(1, seed, 3)]}
        twistate.save(tmp_path / "inner", twistate.Checkpoint(arrays=arrays))
        return beside_a_state(blob=(tmp_path / "inner").read_bytes())

    assert list(diff(make)["unread"]) == ["blob/marks"]


def test_user_data_that_only_one_side_can_read(diff, run):
    def make(seed):
        return checkpoint(run, {"rng": [3, [*PYTHON[1][:-1], 400 * seed], None]})

    assert list(diff(make)["unread"]) == ["user"]


def damaged(position):
    return [3, [*PYTHON[1][:-1], 700 + position], None]


def test_a_damaged_state_beside_the_user_data(diff, run):
    def make(seed):
        more = {"format": "twistate", "rng": damaged(seed)}
        return json.dumps(json.loads(checkpoint(run, 0)) | more).encode()

    assert not diff(make)["others"]["user"]["identical"]


def test_unread_user_data_equals_itself_in_any_layout_and_fails_an_audit(run, tmp_path):
    text = checkpoint(run, {"rng": damaged(0)})
    (tmp_path / "a").write_bytes(text)
    (tmp_path / "b").write_text(json.dumps(json.loads(text), indent=2))
    twistate.save(tmp_path / "c", twistate.load(tmp_path / "a"), format="safetensors")
    assert [run("diff", "a", other).returncode for other in "bc"] == [0, 0]
    assert list(json.loads(run("audit", "a", "--json").stdout)["unread"]) == ["a:user"]


def test_states_in_user_data_that_have_one_path(diff, run):
    def make(seed):
        return checkpoint(run, {"a/b": np.random.PCG64(seed).state, "a": {"b": PYTHON}})

    assert not diff(make)["others"]["user/a/b#2"]["identical"]


def test_compressed_user_data_is_bounded_by_the_file(run, tmp_path):
    text = b'{"format": "twistate", "streams": {}, "user": [%b0]}' % (b" " * (80 << 20))
    (tmp_path / "bomb").write_bytes(gzip.compress(text))
    assert b"user data in a file of this size" in run("inspect", "bomb").stderr
