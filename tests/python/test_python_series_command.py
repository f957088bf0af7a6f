"""What audit, diff and inspect say of a series."""

import json
import shutil
import subprocess

import numpy as np
import pytest
import twistate
from ranks import on_ranks, save_on
from twistate import Checkpoint, Engine, Engine64


def audit(cli_path, *arguments):
    done = subprocess.run([cli_path, "audit", *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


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
