"""Series and bookmarks from Python."""

import copy

import numpy as np
import pytest
import twistate
from ranks import on_ranks, save_on
from twistate import Checkpoint, Engine, Engine64, Series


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


def test_one_rank_s_refusal_to_fall_back_stops_all(tmp_path):
    for step in 1, 2:
        save_on(2, tmp_path, step, lambda rows: {"x": np.array(rows)})
    max(tmp_path.iterdir()).unlink()

    def job(series):
        series.resume(lambda step, reason: 1 / series.share(2).start)

    refusing, other = (rank.exception() for rank in on_ranks(2, tmp_path, job))
    assert isinstance(refusing, ZeroDivisionError)
    assert "rank 0: " in str(other)
