"""Series and bookmarks from Python, and what `twistate audit` says of a folder."""

import copy
import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import twistate
from twistate import Checkpoint, Engine, Engine64, Series


def on_ranks(count, folder, job):
    """Each rank's future, from a thread with a Series of its own."""
    meeting, offered = threading.Barrier(count, timeout=60), [None] * count

    def run(rank):
        def all_gather(mine):
            offered[rank] = mine
            meeting.wait()
            gathered = list(offered)
            meeting.wait()
            return gathered

        return job(Series(folder, rank=rank, ranks=count, all_gather=all_gather))

    with ThreadPoolExecutor(count) as pool:
        return [pool.submit(run, rank) for rank in range(count)]


def save_on(count, folder, step, arrays_of):
    def job(series):
        series.save(step, Checkpoint(arrays=arrays_of(series.share(10))))

    for rank in on_ranks(count, folder, job):
        rank.result()


def audit(cli_path, *arguments):
    done = subprocess.run([cli_path, "audit", *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_a_fallback_warns_and_no_whole_step_raises(tmp_path):
    series = Series(tmp_path)
    assert series.resume() is None
    for step in range(3):
        series.save(
            step, Checkpoint({"rng": Engine(step)}, {"step": step}, {"t": np.float32(step)})
        )
    older, newer = sorted(tmp_path.iterdir())
    newer.write_bytes(b"")
    with pytest.warns(RuntimeWarning, match=f"skipped step 2: .*{newer.name}") as heard:
        saved = series.resume()
    assert heard[0].filename == __file__
    assert (saved.step, saved.shard().user, saved.read("t").tolist()) == (1, {"step": 1}, 1)
    assert Engine(saved.shard().stream("rng")) == Engine(1)
    with pytest.raises(ZeroDivisionError):
        series.resume(lambda step, reason: 1 / 0)
    older.write_bytes(b"")
    with pytest.raises(twistate.Error, match="no step is whole"):
        series.resume(lambda step, reason: None)


def test_saved_on_four_ranks_and_resumed_on_three(tmp_path):
    points = np.arange(30.0).reshape(10, 3)

    def arrays_of(rows):
        return {
            "points": points[rows],
            "rngs": [Engine64(i) for i in rows],
            "n": np.int8(len(rows)),
        }

    def check(series):
        saved, rows = series.resume(), series.share(10)
        assert saved.read("points", rows).tolist() == points[rows].tolist()
        assert [Engine64(s) for s in saved.read("rngs", rows)] == [Engine64(i) for i in rows]
        assert saved.read("n").tolist() == [2, 3, 2, 3]
        out, rngs = np.empty((len(rows), 3)), [Engine64() for _ in rows]
        assert saved.read("points", rows, out=out) is out
        assert saved.read("rngs", rows, out=rngs) is rngs
        assert (out.tolist(), rngs) == (points[rows].tolist(), [Engine64(i) for i in rows])
        for name, wrong in ("points", out[1:]), ("rngs", rngs[1:]):
            with pytest.raises(twistate.Error, match=f"step 7: array '{name}': out"):
                saved.read(name, rows, out=wrong)
        with pytest.raises(twistate.Error, match="has 10 rows"):
            saved.read("points", range(11))
        return len(rows)

    save_on(4, tmp_path, 7, arrays_of)
    assert [rank.result() for rank in on_ranks(3, tmp_path, check)] == [3, 3, 4]


def test_diff_says_why_shards_are_not_paired(cli_path, tmp_path):
    for ranks in 1, 2:
        save_on(ranks, tmp_path / str(ranks), 1, lambda rows: {"x": np.array(rows)})
    for other, status in ("1", 0), ("2", 1):
        done = subprocess.run([cli_path, "diff", "1", other], cwd=tmp_path, capture_output=True)
        assert (done.returncode, b"numbers of ranks" in done.stdout) == (status, status == 1)


def test_a_share_of_a_numpy_integer_does_not_overflow(tmp_path, refused):
    series = Series(tmp_path, rank=3999, ranks=4000, all_gather=list)
    assert series.share(np.int32(10**6)) == range(999_750, 10**6)
    with refused("invalid_argument", "rows"):
        series.share(-1)


@pytest.mark.parametrize("wrong", [[1.5], [Engine(), Engine64()]], ids=["at once", "while saving"])
def test_one_rank_s_mistake_stops_all(tmp_path, wrong):
    def job(series):
        series.save(1, Checkpoint(arrays={"x": wrong if 1 in series.share(2) else []}))

    other, mistaken = (rank.exception() for rank in on_ranks(2, tmp_path, job))
    assert isinstance(mistaken, TypeError | twistate.Error)
    assert isinstance(other, twistate.Error)
    assert "rank 1: " in str(other)
    assert [path for path in tmp_path.iterdir() if path.suffix != ".first"] == []


def test_a_bookmark_is_numpy_s_keyed_stream():
    peer = np.random.MT19937(np.random.SeedSequence(42, spawn_key=[7]))
    marks = np.array([(42, 7, 1000)], twistate.bookmark_dtype)
    rng = Engine.from_bookmark(marks[0])
    assert rng() == peer.random_raw(1001)[-1]
    marks[0] = copy.deepcopy(copy.copy(rng)).bookmark()
    assert marks.tolist() == [twistate.Bookmark(seed=42, id=7, words=1001)]
    assert rng.has_bookmark()
    rng.seed(1)
    assert not rng.has_bookmark()
    with pytest.raises(twistate.Error, match="has no bookmark"):
        rng.bookmark()


@pytest.mark.parametrize(
    "array_of",
    [
        lambda rows: [Engine(i % 9) for i in rows],
        lambda rows: np.array([(1, i % 9, 0) for i in rows], twistate.bookmark_dtype),
    ],
    ids=["streams", "bookmarks"],
)
def test_audit_compares_the_shards_of_one_step(cli_path, tmp_path, array_of):
    for step in 1, 2:
        save_on(2, tmp_path, step, lambda rows: {"agents": array_of(rows)})
    status, text = audit(cli_path, tmp_path, "--json", "--within", "1000")
    report = json.loads(text)
    assert (status, report["series"][0]["complete"]) == (1, True)
    first, second = sorted(tmp_path.glob("step-*2.try*"))
    assert report["duplicates"] == [[f"{first}:agents/0", f"{second}:agents/4"]]
    assert audit(cli_path, tmp_path, "--no-streams")[0] == 0


def test_audit_of_a_series_reads_what_it_is_given_and_no_more(cli_path, tmp_path):
    run, other = tmp_path / "run", tmp_path / "other.json"
    save_on(1, run, 1, lambda rows: {"agents": [Engine(i) for i in rows]})
    (run / "model-2.pt").write_bytes(b"PK")
    assert audit(cli_path, run, "--step", "1", "--no-streams")[0] == 0
    twistate.save(other, Engine(0))
    status, text = audit(cli_path, run, other, "--within", "1000")
    assert (status, "1 duplicate group" in text) == (1, True)


def test_one_rank_s_refusal_to_fall_back_stops_all(tmp_path):
    for step in 1, 2:
        save_on(2, tmp_path, step, lambda rows: {"x": np.array(rows)})
    max(tmp_path.iterdir()).unlink()

    def job(series):
        series.resume(lambda step, reason: 1 / series.share(2).start)

    refusing, other = (rank.exception() for rank in on_ranks(2, tmp_path, job))
    assert isinstance(refusing, ZeroDivisionError)
    assert "rank 0: " in str(other)


def test_audit_tells_whether_a_step_is_complete(cli_path, tmp_path):
    assert audit(cli_path, tmp_path)[0] == 2
    assert audit(cli_path, tmp_path, "--step", "1")[0] == 1
    for step in 1, 3:
        save_on(2, tmp_path, step, lambda rows: {"x": np.array(rows)})
    status, text = audit(cli_path, tmp_path)
    assert (status, text.splitlines()[0]) == (0, f"{tmp_path}: step 3 is complete")
    assert [audit(cli_path, tmp_path, "--step", step)[0] for step in "01234"] == [1, 0, 1, 0, 1]

    lost = max(tmp_path.iterdir())
    lost.unlink()
    status, text = audit(cli_path, tmp_path)
    assert status == 1
    assert text.splitlines()[:2] == [
        f"skipped: step 3: {lost} is missing",
        f"{tmp_path}: step 3 is not complete; step 1 is",
    ]
    assert audit(cli_path, min(tmp_path.iterdir()), "--step", "1")[0] == 2

    lost.symlink_to(lost)
    status, text = audit(cli_path, tmp_path)
    assert (status, f"{lost}: cannot look at it" in text) == (2, True)
