"""The manual's checksum script and schema agree with the library, and jq breaks nothing."""

import json
import random
import struct
import subprocess
from pathlib import Path

import jsonschema
import pytest

ROOT = Path(__file__).resolve().parents[2]
KEPT = ROOT / "tests" / "fixtures" / "format-v1"
KEPT_2 = KEPT.with_name("format-v2")


@pytest.fixture(scope="module")
def checksum():
    script = (ROOT / "docs" / "json.md").read_text().split("```python")[1].split("```")[0]
    names = {"__name__": "manual"}
    exec(script, names)
    return names["checksum"]


def pipe(text, *command):
    return subprocess.run(
        command, input=text, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


@pytest.mark.parametrize("path", sorted(KEPT.glob("*.json")), ids=lambda path: path.name)
def test_kept_files_meet_the_definition(path, checksum):
    document = json.loads(path.read_bytes())
    schema = json.loads((ROOT / "docs" / "twistate-v1.schema.json").read_text())
    jsonschema.validate(document, schema)
    assert not jsonschema.Draft202012Validator(schema).is_valid({**document, "version": 2})
    assert checksum(document) == document["checksum"]


def validator(version):
    schema = json.loads((ROOT / "docs" / f"twistate-v{version}.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("path", sorted(KEPT_2.glob("*.json")), ids=lambda path: path.name)
def test_kept_files_of_version_2_meet_the_definition(path, checksum):
    document = json.loads(path.read_bytes())
    validator(2).validate(document)
    assert not validator(1).is_valid(document)
    assert not validator(2).is_valid({**document, "version": 3})
    assert checksum(document) == document["checksum"]


def test_the_portable_bytes_of_version_2_have_the_checksum_of_their_json():
    state = json.loads((KEPT_2 / "state.json").read_bytes())
    *_, crc = fields = struct.unpack("<8sIIQiIIfd312QQ", (KEPT_2 / "portable.bin").read_bytes())
    assert [str(word) for word in fields[9:-1]] == state["state"]
    assert f"crc64:{crc:016x}" == state["checksum"]


def test_64_bit_words_written_in_python_survive_jq(cli_path, checksum):
    generator = random.Random(2)
    words = [2**64 - 1, 2**63, 2**53 + 1, 0, *(generator.getrandbits(64) for _ in range(308))]
    state = {**json.loads((KEPT_2 / "state.json").read_text()), "state": list(map(str, words))}
    state["checksum"] = checksum(state)
    narrow = json.loads((KEPT / "native.json").read_text())
    document = {"format": "twistate", "version": 2, "streams": {"a": state, "b": narrow}}
    document["checksum"] = checksum(document)
    validator(2).validate(document)
    assert not validator(2).is_valid({**state, "dialect": "numpy"})
    dumped = json.loads(pipe(pipe(json.dumps(document), "jq", "."), cli_path, "dump", "-"))
    assert dumped == {**document, "user": None}


def test_a_checkpoint_written_in_python_survives_jq(cli_path, checksum):
    generator = random.Random(1)
    doubles = [x for x in struct.unpack("<2000d", generator.randbytes(16000)) if x - x == 0]
    wholes = [float(generator.getrandbits(bits)) for bits in range(100)]
    state = {**json.loads((KEPT / "pytorch.json").read_text()), "spare_normal": "-0.0"}
    state["checksum"] = checksum(state)
    user = {"numbers": [*doubles, *wholes, 0, -0.0, 1500, 2**53], "\U0001f3b2": "", "\uffee": [{}]}
    document = {
        "format": "twistate",
        "version": 1,
        "streams": {"é": state, "z": state},
        "user": user,
    }
    document["checksum"] = checksum(document)
    for text in (json.dumps(document), pipe(json.dumps(document), "jq", "--sort-keys", ".")):
        assert json.loads(pipe(text, cli_path, "dump", "-"))["checksum"] == document["checksum"]
