"""Every sampler in a public header is a row of its table of calls, or is listed here."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Each front writes these by hand.
IRREGULAR = {
    "cpython.Random": "choices",
    "numpy.Generator": "choice",
    "numpy.RandomState": "choice",
    "pytorch.Generator": "bernoulli multinomial kaiming_normal_ kaiming_uniform_ "
    "xavier_normal_ xavier_uniform_",
    "r.Generator": "sample",
}
NOT_FILLS = {
    "cpython.Random": "choice from_digits from_float from_string getrandbits_digits seed shuffle",
    "numpy.Generator": "jumped seed_seq shuffle spawn",
    "numpy.RandomState": "from_key seed shuffle",
    "pytorch.Generator": "capability initial_seed manual_seed",
    "r.Generator": "sample_kind set_sample_kind set_seed",
}
IRREGULAR_FILLS = (
    "bernoulli choice dirichlet integers integers_inclusive multinomial multivariate_normal "
    "on_sphere permutation without_replacement words"
)


def read(path):
    return re.sub(r"//.*", "", (ROOT / path).read_text())


def assert_described_once(samplers, rows, irregular):
    assert sorted(samplers) == sorted(rows + irregular.split())


def public_members(generator):
    dialect, name = generator.split(".")
    header = read(f"include/twistate/{dialect}.h")
    public = re.search(rf"class TWISTATE_API {name} {{(.*?)\n private:", header, re.DOTALL)[1]
    # Members are indented by two spaces, and their bodies by more.
    members = re.findall(r"^  (?! |requires)[^(=\n]*?(\w+)\(", public, re.MULTILINE)
    return set(members) - {name, "engine", "restore", "snapshot"}


@pytest.mark.parametrize("generator", IRREGULAR)
def test_every_bulk_call_is_in_the_benchmark(generator):
    dialect = "numpy-generator" if generator == "numpy.Generator" else generator.split(".")[0]
    rows = runpy.run_path(ROOT / "tools" / "bench" / "dialect_peers.py")["ROWS"]
    timed = {row.our_call.partition("(")[0] for row in rows if row.dialect == dialect}
    not_bulk = set(NOT_FILLS[generator].split()) - {"getrandbits_digits", "shuffle"}
    assert timed == public_members(generator) - not_bulk
    assert len({row.work for row in rows}) == len(rows)


@pytest.mark.parametrize("generator", IRREGULAR)
def test_a_dialect(generator):
    dialect, name = generator.split(".")
    samplers = public_members(generator) - set(NOT_FILLS[generator].split())
    # A file may hold the tables of several generators, and rows that they share.
    other_table = rf"struct [\w:]*Table<(?![\w:]*::{name}>).*?\n}};"
    table = re.sub(other_table, "", read(f"src/dialects/{dialect}/calls.h"), flags=re.DOTALL)
    rows = re.findall(r"TWISTATE_MEMBER\((\w+)\)", table)
    assert_described_once(samplers, rows, IRREGULAR[generator])


def test_every_table_is_checked():
    folders = {path.parent.name for path in ROOT.glob("src/dialects/*/calls.h")}
    assert folders == {generator.split(".")[0] for generator in IRREGULAR}


def test_our_own_samplers():
    headers = "".join(read(path) for path in (ROOT / "include/twistate").rglob("*.h"))
    samplers = set(re.findall(r"void fill_(\w+)\(\s*(?:Engine&|Rng&&)", headers))
    rows = re.findall(r"TWISTATE_FILL\((\w+)\)", read("src/sampling/calls.h"))
    assert_described_once(samplers, rows, IRREGULAR_FILLS)
    assert [name for name in samplers if f"twistate_fill_{name}" not in headers] == []


def test_the_manual_shows_a_real_row():
    row = re.search(r"^row\(.*?;", read("docs/architecture.md"), re.DOTALL | re.MULTILINE)[0]
    assert " ".join(row.split()) in " ".join(read("src/dialects/r/calls.h").split())
