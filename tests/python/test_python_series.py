"""Series and bookmarks from Python, and what the command says of a folder."""

import copy
import json
import shutil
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


def save_split(count, folder, step, arrays, rest=lambda rank: {}):
    """Deals out each array's rows. `rest` gives a rank's other arguments of Checkpoint."""

    def job(series):
        shares = {name: series.share(len(array)) for name, array in arrays.items()}
        mine = {name: arrays[name][rows.start : rows.stop] for name, rows in shares.items()}
        series.save(step, Checkpoint(**{"arrays": mine, **rest(series.share(count).start)}))

    for rank in on_ranks(count, folder, job):
        rank.result()


def moved(engine, words):
    engine.advance(words)
    return engine


STEP = "step-0000000001.*"
NUMBERS = [np.dtype(code).name for code in "?bHiQefdFD"]


def simulation():
    return {
        **{name: (np.arange(30) % 2).astype(name).reshape(10, 3) for name in NUMBERS},
        "large": np.full((300_000, 2), np.nan),
        "few": np.zeros(2),
        "hollow": np.zeros((10, 0)),
        "marks": np.array([(42, i, 5) for i in range(10)], twistate.bookmark_dtype),
        "agents": [Engine(i) for i in range(1000)],
        "wide": [Engine64(i) for i in range(10)],
    }


def test_diff_joins_steps_of_any_ranks_and_tries(command):
    for folder, ranks, steps in ("a", 4, [1, 2]), ("b", 1, [1, 1, 2]), ("c", 3, [1, 2, 2]):
        for step in steps:
            save_split(ranks, f"{folder}/run", step, simulation())
    for line in "diff a/run b/run", "diff c/run a/run":
        assert command(line).splitlines() == [
            f"{STEP}: identical",
            "step-0000000002.*: identical",
            "2 pairs of steps: 0 different; 0 on one side only, 0 not read, 0 passed over",
        ]
    report = command("diff a c --json")["files"][f"run/{STEP}"]
    assert report["identical"] and report["arrays"].keys() == simulation().keys()


def test_diff_of_steps_says_what_diff_of_whole_files_says(command):
    before, after = simulation(), simulation()
    for name in NUMBERS:
        after[name][7, 0] = after[name][9, 2] = 0
    after["large"][[200_000, -1], 1] = 0
    after["few"] = np.array([0, -0.0])
    after["marks"]["words"][8] = 9
    after["hollow"] = np.zeros((9, 0))
    after["new"] = before["old"] = np.zeros(4)
    after["agents"][900].advance(3)
    after["agents"][901].advance(4)
    before["wide"][9].advance(2)
    for folder, ranks, arrays in ("a", 4, before), ("b", 3, after):
        save_split(ranks, folder, 1, arrays)
        twistate.save(f"{folder}.safetensors", Checkpoint(arrays=arrays))
    whole = command("diff a.safetensors b.safetensors --json", 1)
    joined = command("diff a b --json", 1)["files"][STEP]
    assert joined.keys() == whole.keys()
    assert joined["arrays"].pop("agents")["detail"] == "2 of 1000 elements, the first in row 900"
    assert joined["arrays"].pop("wide")["detail"] == "1 of 10 elements, the first in row 9"
    assert joined["arrays"] == whole["arrays"]
    assert not any(array["identical"] for array in whole["arrays"].values())
    assert joined["streams"] == {name: whole["streams"][name] for name in ("agents/900", "wide/9")}
    assert "agents/900: b is 3 words ahead of a" in command("diff a b", 1)
    assert "b is 4 words ahead of a" in command("diff a b --stream agents/901", 1)
    assert "1 pair of steps: 0 different" in command("diff a b --stream agents/8*")
    assert "no file has a stream 'absent'" in command("diff a b --stream absent", 2)


def test_diff_gathers_the_named_streams_and_user_data_of_all_shards(command):
    def save(folder, ranks, last=0, pcg=0, time=0):
        def rest(rank):
            tasks = {f"task{i}": Engine64(i) for i in range(rank, 6, ranks)}
            main = moved(Engine(1), last * (rank == ranks - 1))
            state = np.random.PCG64(1).advance(pcg).state
            state["state"] = {key: str(value) for key, value in state["state"].items()}
            user = {"time": time, "pcg": state}
            return {"streams": {"main": main, **tasks}, "user": user}

        save_split(ranks, folder, 1, {}, rest)

    save("a", 3)
    save("b", 2)
    assert len(command("diff a b --json")["files"][STEP]["streams"]) == 7
    assert "user data" not in command("diff a b")
    save("b", 2, time=1)
    assert "the user data differ" in command("diff a b")
    save("b", 2, pcg=5)
    assert "b is 5 steps ahead of a" in command("diff a b", 1)
    save("b", 3, last=7)
    assert "main (shard 2): b is 7 words ahead of a" in command("diff a b", 1)
    save("b", 2, last=7)
    assert "main (shard 2): only in a" in command("diff a b", 1)


def test_diff_compares_arrays_that_do_not_join_shard_by_shard(command):
    for folder, value in ("a", 0), ("b", 0), ("c", 1):
        arrays = [{"x": np.zeros((2, 2))}, {"x": np.full((2, 3), float(value))}]
        save_split(2, folder, 1, {}, lambda rank, arrays=arrays: {"arrays": arrays[rank]})
    command("diff a b")
    assert "x (shard 1) (array): differs" in command("diff a c", 1)


def test_diff_reports_what_it_cannot_pair(command, tmp_path):
    for folder, ranks in ("a", 2), ("whole", 3):
        for step in 1, 2:
            save_split(ranks, folder, step, {"x": np.arange(10.0)})

    def fresh():
        shutil.rmtree("b", ignore_errors=True)
        shutil.copytree("whole", "b")
        return sorted((tmp_path / "b").iterdir())

    for shard in fresh()[:3]:
        shard.unlink()
    assert command("diff a b --json", 1)["only_in"] == {STEP: "A"}
    assert command("diff b a --json", 1)["only_in"] == {STEP: "B"}

    for spoil in (
        lambda shard: shard.unlink(),
        lambda shard: shard.write_bytes(shard.read_bytes()[:-1] + b"?"),
        lambda shard: shard.write_bytes(b""),
    ):
        shard = fresh()[1]
        spoil(shard)
        for line in "diff a b --json", "diff b b --json":
            report = command(line, 1)
            assert shard.name in report["damaged"][f"b/{STEP}"]
            assert list(report["files"]) == ["step-0000000002.*"] and not report["only_in"]

    shard = fresh()[0]
    for stray in shard.name.replace("try-1", "try-0"), shard.name.replace("0000000001", "1"):
        shutil.copy(shard, f"b/{stray}")
        assert f"{stray}: only in b" in command("diff a b", 1)
    shutil.copy(fresh()[0], f"b/{shard.name.replace('try-1', 'try-2')}")
    assert "try-2.shard-1-of-3.safetensors is missing" in command("diff a b", 1)

    fresh()
    twistate.save("b/rng.json", Engine(1))
    assert "rng.json: only in b" in command("diff a b", 1)
    twistate.save("a/rng.json", moved(Engine(1), 1))
    assert "2 pairs of steps and 1 pair of files: 1 different" in command("diff a b", 1)

    before = shard.read_bytes()
    command(f"diff a b -o {shard}", 2)
    assert shard.read_bytes() == before


def test_inspect_shows_bookmarks_and_user_data_of_a_binary_checkpoint(command):
    user = {"big": 2**64 - 1, "name": "é\x9b\x7f\n  😀", "text": "x" * 200}
    save_split(2, "run", 1, {"marks": simulation()["marks"]}, lambda rank: {"user": user})
    text = command("inspect run")
    assert text.count("0 streams and 5 bookmarks, with user data\n") == 2
    assert "0 streams and 10 bookmarks in 2 files" in text and text.isascii()
    line = next(line for line in text.splitlines() if line.startswith("user data: {"))
    assert len(line) == 100 and line.endswith("xx...")
    assert [file["user"] for file in command("inspect run --json")["files"].values()] == [user] * 2
    twistate.save("bare.safetensors", Checkpoint(arrays={"x": np.zeros(1)}))
    assert command("inspect bare.safetensors --json")["user"] is None
    twistate.save("old.json", Checkpoint(streams={"main": Engine(1)}, user=user))
    assert "user" not in command("inspect old.json --json")
    assert "user data:" not in command("inspect old.json")
