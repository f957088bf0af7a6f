"""diff, audit and inspect on folders that are laid out as Trainer, Accelerate, Lightning and
torch.distributed.checkpoint leave them."""

import argparse
import json
import os
import pickle
import random
import resource
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

TRAINER = "rng_state_{}.pth"
ACCELERATE = "random_states_{}.pkl"
GATE = "--between-files --within 1e6"


@pytest.fixture
def twistate(cli_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0, says="", **options):
        done = subprocess.run(
            [cli_path, *shlex.split(line)], capture_output=True, text=True, timeout=60, **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        if status != 2:
            assert says in done.stderr if says else done.stderr == ""
        return json.loads(done.stdout) if "--json" in line else done.stdout + done.stderr

    return run


def states(seed, words=0):
    """As after set_seed, which gives NumPy and PyTorch one stream."""
    generator = torch.Generator().manual_seed(seed)
    torch.rand(words, generator=generator)
    return {
        "python": random.Random(seed).getstate(),
        "numpy": np.random.RandomState(seed).get_state(),
        "cpu": generator.get_state(),
    }


def save(value, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    torch.save(value, path)


def add_clutter(folder):
    model = torch.nn.Linear(70, 70)
    save({"state": {0: {"exp_avg": torch.rand(624)}}}, folder / "optimizer.pt")
    save({"last_epoch": 3, "base_lrs": [0.1]}, folder / "scheduler.bin")
    save(model.state_dict(), folder / "ema.pth")
    safetensors.torch.save_file(model.state_dict(), folder / "model-00001-of-00002.safetensors")
    texts = {
        "config.json": json.dumps({"seed": 42, "label2id": {str(i): i for i in range(700)}}),
        "all_results.json": json.dumps({"losses": [1 / i for i in range(1, 900)]}),
        "tokenizer.json": json.dumps({"vocab": {f"w{i}": i for i in range(2000)}}),
        "train.log": "".join(f"step {i}\n" for i in range(625)),
        "output.txt": "".join(f"[step {i}] {{'loss': 0.{i}}}\n" for i in range(2000)),
        "hparams.yaml": "seed: 1\n",
        "latest": "global_step3",
        "seed.txt": "42\n",
        "DONE": "",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    (folder / "spiece.model").write_bytes(random.Random(1).randbytes(3000))
    return 5 + len(texts)


def checkpoint(folder, seeds=(1, 2, 3), name=TRAINER, words=0):
    for rank, seed in enumerate(seeds):
        save(states(seed, words), Path(folder, name.format(rank)))
    return add_clutter(Path(folder))


def cut_short(path):
    os.truncate(path, os.path.getsize(path) // 2)


def replace_with(make):
    return lambda path: (os.remove(path), make(path))


HARMS = {
    "cut short": cut_short,
    "empty": lambda path: os.truncate(path, 0),
    "zeroed": lambda path: Path(path).write_bytes(bytes(os.path.getsize(path))),
    "LFS pointer": lambda path: Path(path).write_text("version https://git-lfs.github.com/spec/v1"),
    "no state": lambda path: torch.save({}, path),
    "dangling link": replace_with(lambda path: os.symlink("nowhere", path)),
    "link to itself": replace_with(lambda path: os.symlink(Path(path).name, path)),
    "pipe": replace_with(os.mkfifo),
}


def test_diff_pairs_files_by_relative_path(twistate):
    clutter = checkpoint("a/checkpoint-2")
    checkpoint("b/checkpoint-2")
    assert twistate("diff a b").splitlines()[0] == "checkpoint-2/rng_state_0.pth: identical"

    save(states(2, 116), "b/checkpoint-2/rng_state_1.pth")
    assert "rng_state_1.pth:\n  cpu: b is 116 words ahead of a\n" in twistate("diff a b", 1)
    twistate("diff a b --stream 'n*'")
    assert "no file has a stream 'gpu'" in twistate("diff a b --stream gpu", 2)
    report = twistate("diff a/ b --json", 1)
    name = "checkpoint-2/rng_state_1.pth"
    assert report["files"][name] == twistate(f"diff a/{name} b/{name} --json", 1)
    assert (report["identical"], len(report["passed_over"])) == (False, 2 * clutter)


def test_diff_reports_states_on_one_side(twistate):
    checkpoint("a")
    checkpoint("b", seeds=(1, 2))
    save({"weights": torch.ones(3)}, "a/last.ckpt")
    save({"weights": torch.ones(3), "rng": states(9)}, "b/last.ckpt")
    assert twistate("diff a b --json", 1)["only_in"] == {"rng_state_2.pth": "A", "last.ckpt": "B"}
    assert "rng_state_2.pth: only in a\n" in twistate("diff a b", 1)


def test_a_folder_opposite_a_file_stands_for_its_namesake(twistate):
    checkpoint("a")
    save(states(1, 5), "rng_state_0.pth")
    assert "rng_state_0.pth is 5 words ahead of a/rng" in twistate("diff a rng_state_0.pth", 1)
    assert "5 words behind" in twistate("diff rng_state_0.pth a", 1)
    assert "b: there is no such file or folder" in twistate("diff a b", 2)
    assert "standard input" in twistate("diff - a", 2)


@pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)
def test_a_rank_that_cannot_be_read_is_never_passed_over(twistate, harm):
    checkpoint("a")
    harm("a/rng_state_2.pth")
    for line, status in ("diff a a", 1), (f"audit a {GATE}", 1), ("inspect a --within 0", 2):
        report = twistate(line + " --json", status)
        assert {*report["damaged"], *report["unread"]} == {"a/rng_state_2.pth"}
        assert "a/rng_state_2.pth: " in twistate(line, status)


def test_what_else_should_hold_a_state(twistate):
    for folder in "ab":
        checkpoint(folder)
        twistate(f"seed 7 --to libstdc++ -o {folder}/walker0")
        twistate(f"seed 8 --to libstdc++ -o {folder}/walker1")
        twistate(f"seed 9 --to libstdc++ -o {folder}/engine")
        twistate(f"seed 10 -o {folder}/ours")
        save(states(11), f"{folder}/epoch=1.ckpt")
        Path(folder, "dump").write_bytes(pickle.dumps(states(12)["python"]))
    suspects = {"a/walker1", "a/ours", "a/epoch=1.ckpt", "a/dump"}
    for path in *suspects, "a/engine", "a/optimizer.pt":
        cut_short(path)
    assert set(twistate(f"audit a {GATE} --json", 1)["damaged"]) == suspects
    report = twistate("diff a b --json", 1)
    assert (set(report["damaged"]), report["only_in"]) == (suspects | {"a/engine"}, {})


def test_a_folder_without_states_is_no_success(twistate):
    os.mkdir("empty")
    add_clutter(Path("weights"))
    checkpoint("a")
    for folder in "empty", "weights":
        for line in f"diff {folder} {folder}", f"inspect {folder}", f"audit a {folder}":
            assert "found no state" in twistate(line, 2)
        twistate(f"diff a {folder}", 1)


@pytest.mark.parametrize("name", [TRAINER, ACCELERATE, "rank_{}/state.pt", "step9-rank0{}.pt"])
def test_the_gate_passes_only_a_healthy_checkpoint(twistate, name):
    clutter = checkpoint("a", name=name)
    first, middle, last = (Path("a", name.format(rank)) for rank in range(3))
    assert len(twistate("audit a --within 1e6 --json", 1)["duplicates"]) == 3
    report = twistate(f"audit a {GATE} --ranks 3 --json")
    assert (report["files"], report["streams"], len(report["passed_over"])) == (3, 9, clutter)
    assert "there is a rank 2 in a run of 2 ranks" in twistate(f"audit a {GATE} --ranks 2", 1)
    assert "ranks 3 to 7 are missing" in twistate(f"audit a {GATE} --ranks 8", 1)
    assert "rank 2 is missing" in twistate(f"audit {first} {middle} {GATE} --ranks 3", 1)

    shutil.copy(first, last)
    assert [f"{first}:python", f"{last}:python"] in twistate(f"audit a {GATE} --json", 1)[
        "duplicates"
    ]
    save(states(3), last)
    middle.unlink()
    assert "rank 1 is missing" in twistate(f"audit a {GATE}", 1)


def test_between_files_keeps_an_overlap_behind_a_nearer_one(twistate):
    save({"x": states(1, 0)["cpu"], "y": states(1, 10)["cpu"]}, "a.pt")
    save({"z": states(1, 30)["cpu"]}, "b.pt")
    twistate(f"audit a.pt {GATE}")
    overlaps = twistate(f"audit a.pt b.pt {GATE} --json", 1)["overlaps"]
    assert overlaps == [{"behind": "a.pt:y", "ahead": "b.pt:z", "words": "20"}]


def test_ranks_with_one_seed(twistate):
    checkpoint("a", seeds=(42, 42, 42))
    # Trainer's arguments have this among their attributes.
    arguments = argparse.Namespace(distributed_state=argparse.Namespace(num_processes=3))
    save(arguments, "a/training_args.bin")
    assert "--same-seed" in twistate(f"audit a {GATE}", 1)
    ranks = twistate("audit a --same-seed --json")["ranks"]
    assert ranks == {"a/rng_state_*.pth": {"found": 3, "expected": 3}}
    shutil.copy("a/rng_state_0.pth", "a/rng_state_2.pth")
    copies = twistate("audit a --same-seed --json", 1)["copies"]
    assert copies == [["a/rng_state_0.pth", "a/rng_state_2.pth"]]
    os.remove("a/rng_state_2.pth")
    assert "rank 2 is missing" in twistate("audit a --same-seed", 1)


def test_streams_are_selected_by_names_and_wildcards(twistate):
    for rank in 0, 1:
        gpu = torch.tensor([rank + 1, 8]).view(torch.uint8)
        own = {"numpy": states(rank + 1)["numpy"], "cuda": [gpu]}
        save(states(42) | own, f"a/rng_state_{rank}.pth")
    twistate(f"audit a {GATE}", 1)
    for files in "a", "a/rng_state_0.pth a/rng_state_1.pth":
        report = twistate(f"audit {files} --stream numpy --stream 'cuda*' --within 1e6 --json")
        assert (report["streams"], report["others"]) == (2, 2)
        assert "'gpu'" in twistate(f"audit {files} --stream numpy --stream gpu", 2)


def test_each_step_of_a_run_is_audited_alone(twistate):
    for step in 1, 2, 3:
        checkpoint(f"run/checkpoint-{step}", words=step)
    os.symlink("checkpoint-3", "run/latest")
    assert "4 steps" in twistate(f"audit run {GATE} --ranks 3")
    for path in Path("run/checkpoint-2").glob("rng*"):
        path.unlink()
    assert list(twistate(f"audit run {GATE} --json", 1)["incomplete"]) == ["run/checkpoint-2"]


def test_an_empty_step_fails_the_gate(twistate):
    checkpoint("run/checkpoint-1")
    os.mkdir("run/logs")
    twistate(f"audit run {GATE}")
    os.mkdir("run/checkpoint-2")
    assert list(twistate(f"audit run {GATE} --json", 1)["incomplete"]) == ["run/checkpoint-2"]
    assert "step 1 is not complete" in twistate("audit run --step 1", 1, says="it has none")


def test_steps_may_be_named_one_by_one(twistate):
    for step in 1, 2:
        checkpoint(f"run/checkpoint-{step}", words=step)
    assert "2 steps" in twistate(f"audit run/checkpoint-1 run/checkpoint-2/ {GATE}")
    shutil.copytree("run/checkpoint-1", "other/checkpoint-1")
    for copy in "other/checkpoint-1", "other/checkpoint-1/rng_state_0.pth":
        assert "duplicates" in twistate(f"audit run/checkpoint-1 {copy} {GATE}", 1)


def test_a_rank_that_is_copied_from_another_step(twistate):
    # Nothing is drawn between the first two.
    for step, words in (1, 0), (2, 0), (3, 9), (4, 20):
        checkpoint(f"run/checkpoint-{step}", seeds=(42, 42, 42), words=words)
    os.symlink("checkpoint-4", "run/latest")
    twistate("audit run --same-seed")
    old, new = "run/checkpoint-3/rng_state_0.pth", "run/checkpoint-4/rng_state_1.pth"
    shutil.copy(old, new)
    for folders in "run", "run/checkpoint-3 run/checkpoint-4":
        [copies] = twistate(f"audit {folders} --same-seed --json", 1)["copies"]
        assert {old, new} <= set(copies)


def test_a_rank_that_draws_nothing_gets_a_warning(twistate):
    for step in 1, 2, 3:
        save(states(42, step), f"run/checkpoint-{step}/rng_state_0.pth")
        save(states(42), f"run/checkpoint-{step}/rng_state_1.pth")
    text = twistate("audit run --same-seed", says="drew nothing in between, or its file was copied")
    assert text.count("warning") == 1 and "checkpoint-3/rng_state_1.pth" in text
    shutil.copy("run/checkpoint-1/rng_state_1.pth", "run/checkpoint-2/rng_state_0.pth")
    assert "1 copied file" in twistate("audit run --same-seed", 1)


def test_a_column_of_numbers_is_no_state(twistate):
    checkpoint("a")
    for rank in 0, 1:
        np.savetxt(f"a/indices_{rank}.csv", np.arange(625), "%d")
        np.savetxt(f"a/times_{rank}.log", 1.7e9 + np.arange(624), "%d")
    assert twistate(f"audit a {GATE} --json")["files"] == 3


def test_states_under_the_names_of_logs_and_tables(twistate, fixtures_dir):
    checkpoint("a")
    twistate("seed 7 --to libstdc++ -o a/walker.out")
    shutil.copy(fixtures_dir / "states" / "r_table.csv", "a/table.csv")
    Path("a/run.yaml").write_text(json.dumps(states(8)["python"]))
    assert twistate(f"audit a {GATE} --json")["files"] == 6
    Path("a/job.out").write_text(f"step 1\n{states(1)['python']}\n")
    report = twistate(f"audit a {GATE} --json", says="a/job.out: passed over as a log")
    assert "a/job.out" in report["passed_over"]


def test_ranks_that_are_gathered_in_one_file(twistate):
    def gate(seeds, status):
        for words, name in enumerate(["epoch=0-step=8.ckpt", "last.ckpt"]):
            ranks = [states(seed, words) for seed in seeds]
            save({"state_dict": {"w": torch.ones(2)}, "rng": ranks}, f"checkpoints/{name}")
        return twistate(f"audit checkpoints {GATE} --ranks 3", status)

    assert "all of 3 ranks" in gate((1, 2, 3), 0)
    assert "rank 2 is missing" in gate((1, 2), 1)
    assert "rng/0/python, checkpoints/last.ckpt:rng/2/python" in gate((1, 2, 1), 1)


SAVE_ON_THREE_RANKS = """
import os, torch, torch.distributed as dist, torch.distributed.checkpoint as dcp
children = []
for rank in range(3):
    if rank == 2 or not (child := os.fork()):
        break
    children.append(child)
dist.init_process_group("gloo", init_method=f"file://{os.getcwd()}/store", rank=rank, world_size=3)
state = torch.manual_seed(rank).get_state()
dcp.save({"weights": torch.ones(9), f"rng{rank}": state, "step": 3}, checkpoint_id="each")
dcp.save({"rng": state}, checkpoint_id="one")
dist.barrier()
os._exit(rank == 2 and any(os.waitpid(child, 0)[1] for child in children))
"""


def test_torch_distributed_checkpoint(twistate):
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(
        [sys.executable, "-c", SAVE_ON_THREE_RANKS], check=True, env=environment, timeout=120
    )
    assert twistate(f"audit each {GATE} --ranks 3 --json")["streams"] == 3
    # Two of its ranks had nothing to write.
    assert sorted(path.stat().st_size for path in Path("one").glob("*.distcp"))[1] == 0
    twistate("audit one")
    harms = [
        ("__2_0.distcp", os.remove),
        ("__2_0.distcp", HARMS["empty"]),
        ("__2_0.distcp", lambda path: shutil.copy("each/__0_0.distcp", path)),
        (".metadata", os.remove),
        (".metadata", cut_short),
    ]
    for case, (name, harm) in enumerate(harms):
        shutil.copytree("each", f"{case}")
        harm(f"{case}/{name}")
        assert f"{case}/{name}" in twistate(f"audit {case} {GATE}", 1)


def test_links_hidden_files_and_odd_names(twistate):
    checkpoint("a")
    for name in ".rng_state_0.pth.1-0.tmp", "._rng_state_0.pth", "rng_state_3.pth.tmp":
        Path("a", name).write_bytes(b"PK")
    shutil.copytree("a", "tmp-checkpoint-9")
    shutil.move("tmp-checkpoint-9", "a")
    for link, target in ("self", "."), ("up", ".."), ("gone", "nowhere"):
        os.symlink(target, f"a/{link}")
    os.mkfifo("a/control")
    for i in range(9):
        os.makedirs(f"a/maze/{i}")
        for j in range(9):
            os.symlink(f"../{j}", f"a/maze/{i}/to{j}")
    save(states(4), "elsewhere/state.pt")
    os.symlink("../elsewhere", "a/linked")
    for seed, name in enumerate([b"-", b"a b:c\n\x1b[2J", b"\xff*"], 5):
        Path("a", os.fsdecode(name)).write_bytes(pickle.dumps(states(seed)["numpy"]))
    assert twistate(f"audit a {GATE} --json")["files"] == 7
    text = twistate("diff a a") + twistate("inspect a --within 0")
    assert "\x1b" not in text and "\\xff*: identical" in text.lower()

    replace_with(lambda path: os.symlink("rng_state_0.pth", path))("a/rng_state_1.pth")
    twistate(f"audit a {GATE}", 1)
    twistate("audit a --same-seed", 1)


def test_inspect_describes_each_file(twistate):
    clutter = checkpoint("a", words=7)
    report = twistate("inspect a --within 100 --json")
    assert list(report["files"]) == [TRAINER.format(rank) for rank in range(3)]
    alone = twistate("inspect a/rng_state_1.pth --within 100 --json")
    assert report["files"]["rng_state_1.pth"] == alone
    text = twistate("inspect a --stream cpu")
    assert text.count(" 7 words") == 3
    assert text.endswith(f"3 streams in 3 files; {clutter} passed over\n")


def test_a_report_does_not_replace_a_state_in_the_folder(twistate):
    os.mkdir("a")
    for path in "a/state.json", "state.json":
        twistate(f"seed 1 -o {path}")
    for line in "audit a", "inspect a", "diff a a", "diff a state.json":
        assert "would replace" in twistate(line + " -o a/state.json", 2)
    twistate("diff a state.json")


def test_more_files_than_may_be_open(twistate):
    os.mkdir("a")
    for rank in range(200):
        Path(f"a/rank{rank}.pkl").write_bytes(pickle.dumps(random.Random(rank).getstate()))

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

    for line in "diff a a", "inspect a --within 0", "audit a --same-seed --ranks 200":
        assert "200 " in twistate(line, preexec_fn=limit)


def test_a_torch_save_file_may_be_called_tar(twistate):
    for folder, words in ("a", 0), ("b", 5):
        save(states(1), f"{folder}/rng_state.pth")
        save({"rng": states(2, words)}, f"{folder}/checkpoint.pth.tar")
        shutil.make_archive(f"{folder}/data", "tar", folder, "rng_state.pth")
    assert "5 words ahead" in twistate("diff a b", 1)
    cut_short("a/checkpoint.pth.tar")
    report = twistate(f"audit a {GATE} --json", 1)
    assert [*report["damaged"], *report["passed_over"]] == ["a/checkpoint.pth.tar", "a/data.tar"]


def test_a_rank_without_a_state_fails_the_gate(twistate):
    checkpoint("a", name="rank_{}/state.pt")
    save({"weights": torch.ones(3)}, "a/rank_2/state.pt")
    for ranks in "", "--ranks 3":
        assert "rank_2/state.pt has no state" in twistate(f"audit a {GATE} {ranks}", 1)


def test_a_writer_is_no_iteration(twistate):
    checkpoint("a", seeds=(1, 1), name="writer_{}/state.pt")
    checkpoint("b", seeds=(1, 1), name="iter_{}/state.pt")
    assert "duplicates" in twistate(f"audit a {GATE}", 1)
    assert "2 steps" in twistate(f"audit b {GATE}")
