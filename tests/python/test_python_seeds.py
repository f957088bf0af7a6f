"""Seeds recovered from the states of the real NumPy, PyTorch, CPython, R and C++."""

import json
import pickle
import random
import subprocess

import numpy as np
import pytest
import torch
import twistate

DRAWN = [0, 1, 623, 624, 625, 100_000]


@pytest.mark.parametrize("drawn", DRAWN)
def test_seeds_of_numpy_and_cpython(drawn):
    for seed in 0, 42, 2**32 - 1:
        legacy = np.random.RandomState(seed)
        legacy.randint(2**32, size=drawn, dtype=np.uint32)
        assert twistate.recover_seed(legacy) == (seed, "init_genrand", drawn)
    for seed in 0, 42, 2**32, 2**64 + 5, 2**128 - 1:
        bits = np.random.MT19937(seed)
        bits.random_raw(drawn)
        assert twistate.recover_seed(bits) == (seed, "SeedSequence", drawn)
        generator = random.Random(-seed)
        generator.getrandbits(32 * drawn)
        assert twistate.recover_seed(generator) == (seed, "init_by_array", drawn)


def test_a_key_that_repeats_gives_the_shortest_seed_with_those_words():
    assert twistate.recover_seed(random.Random(7 + 6 * 2**32)).seed == 7
    seed = 7 + 5 * 2**64 + (2**32 - 2) * 2**96  # repeats the key [7, 0], which is no integer
    assert twistate.recover_seed(random.Random(seed)).seed == seed


def test_a_spawned_child_gives_a_seed_with_the_same_words():
    child = np.random.MT19937(np.random.SeedSequence(3).spawn(2)[1])
    found = twistate.recover_seed(child)
    assert list(np.random.MT19937(found.seed).random_raw(700)) == list(child.random_raw(700))


def test_pytorch_uses_only_the_low_bits_of_its_seed():
    generator = torch.Generator().manual_seed(2**40 + 9)
    torch.rand(1000, generator=generator)
    assert twistate.recover_seed(generator) == (9, "init_genrand", 1000)


def test_seeds_of_r():
    seeds = [0, 123, -(2**31) + 1, 2**31 - 1]
    script = "".join(
        f"set.seed({seed}); x <- runif(5000); cat(.Random.seed, '\\n');" for seed in seeds
    )
    lines = subprocess.check_output(["Rscript", "-e", script]).splitlines(keepends=True)
    found = [twistate.recover_seed(twistate.pick_stream(twistate.decode(line))) for line in lines]
    assert found == [(seed, "set.seed", 5000) for seed in seeds]


@pytest.mark.parametrize("peer", ["libstdcxx", "libcxx", "boost"])
def test_seeds_of_cpp(fixtures_dir, peer):
    form = "libstdc++" if peer == "libstdcxx" else "std"
    streams = twistate.load(fixtures_dir / "cpp" / f"{peer}_run.txt", format=form).streams
    found = [twistate.recover_seed(streams[name]) for name in "1234"]
    recorded = (2024, 349), (3, 5), (42, 0), (7, 0)  # in tools/record/cpp_texts.cc
    assert found == [(seed, "init_genrand", words) for seed, words in recorded]


def test_other_ways_of_seeding_give_no_answer():
    for source in random.Random("text"), random.Random(2**128), np.random.MT19937(1).jumped():
        assert twistate.recover_seed(source, within=2**22) is None


def inspect(cli_path, *arguments):
    return subprocess.check_output([cli_path, "inspect", *arguments], text=True)


def test_inspect_keeps_a_recovered_seed_apart_from_a_recorded_one(cli_path, tmp_path):
    near, far = np.random.RandomState(77), np.random.MT19937(78)
    near.random_sample(5)
    far.random_raw(3_000_000, output=False)
    path = tmp_path / "states.pkl"
    path.write_bytes(pickle.dumps({"near": near, "far": far}))

    streams = json.loads(inspect(cli_path, path, "--json"))["streams"]
    assert streams["far"]["recovered"] == {"seed": "78", "rule": "SeedSequence", "words": "3000000"}
    keys = "seed", "seed_known", "words_since_seed", "recovery_within"
    assert [streams["far"][key] for key in keys] == ["0", False, None, str(2**32)]

    text = inspect(cli_path, path, "--within", "2^20")
    assert (
        "77 (not recorded; recovered by the rule init_genrand)\n  since the seed 10 words" in text
    )
    assert "not recorded, and none found within 2^20 words" in text


def test_inspect_shares_its_bound_between_streams(cli_path, tmp_path):
    for count, bound in (16, 2**29), (17, 2**20), (1001, None):
        path = tmp_path / "many.pkl"
        path.write_bytes(pickle.dumps([random.Random(1 + seed) for seed in range(count)]))
        last = json.loads(inspect(cli_path, path, "--json"))["streams"][str(count - 1)]
        assert last["recovery_within"] == (bound and str(bound))
        assert last["recovered"] == (
            bound and dict(seed=str(count), rule="init_by_array", words="0")
        )
    path.write_bytes(pickle.dumps([random.Random(1 + seed) for seed in range(2)]))
    streams = json.loads(inspect(cli_path, path, "--json", "--within", "2^38"))["streams"]
    assert streams["0"]["recovery_within"] == str(2**35)
