"""seeds.py FOLDER: writes the first inputs of each fuzz target to FOLDER/TARGET."""

import bz2
import gzip
import json
import lzma
import shutil
import sys
import zipfile
import zlib
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
DISTANCES = ["-624", "1e12", "2.5e9", "2^128", "3*2^64-1", "0x270", "1_000"]

Seeds = dict[str, bytes]


def fixtures(*patterns: str) -> list[Path]:
    found = [[path for path in FIXTURES.glob(pattern) if path.is_file()] for pattern in patterns]
    assert all(found), f"one of {patterns} matches no fixture"
    return [path for paths in found for path in paths]


def contents(paths: list[Path]) -> Seeds:
    return {"-".join(path.relative_to(FIXTURES).parts): path.read_bytes() for path in paths}


def pickles_inside(archives: list[Path]) -> Seeds:
    seeds = {}
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            for index, name in enumerate(archive.namelist()):
                if name.endswith("/data.pkl"):
                    seeds[f"{path.name}-{index}.pkl"] = archive.read(name)
    return seeds


def header_then_data(file: bytes) -> bytes:
    end = 8 + int.from_bytes(file[:8], "little")
    return file[8:end] + b"\0" + file[end:]


def many_blocks() -> bytes:
    """A header that calls for several blocks of each array, and one stream to repeat in them."""
    tensors = {
        "agents": ("U8", [30, 2544], 30 * 2544),
        "field": ("U16", [50_000, 3], 300_000),
        "twistate.checksums": ("U8", [7, 8], 56),
        "twistate.names": ("U8", [0], 0),
        "twistate.streams": ("U8", [0, 2544], 0),
    }
    metadata = {"checksum": "crc64:" + 16 * "0", "version": "1", "type.agents": "mt19937"}
    header: dict[str, object] = {"__metadata__": {f"twistate.{k}": v for k, v in metadata.items()}}
    end = 0
    for name, (dtype, shape, size) in tensors.items():
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [end, end := end + size]}
    text = json.dumps(header, separators=(",", ":")).replace(":{", ":{\n", 1)
    state = header_then_data((FIXTURES / "binary-v1" / "state.safetensors").read_bytes())
    return text.encode() + state[state.index(b"\0") :][: 1 + 2544]


def seeds_by_target() -> dict[str, Seeds]:
    saved = fixtures("pickle/*.pkl", "pickle/*.pt*")
    archives = [path for path in saved if zipfile.is_zipfile(path)]
    arrays = contents(fixtures("containers/*.np?", "containers/*.joblib", "containers/model.*"))
    states = contents(fixtures("states/**/*", "format-v*/*", "binary-v*/*", "cpp/*_*.txt"))
    return {
        "arrays": arrays,
        "compressed": {
            f"{name}.{module.__name__}": module.compress(data[:99]) + module.compress(data[99:])
            for name, data in arrays.items()
            for module in (bz2, gzip, lzma, zlib)
        }
        | arrays,
        "pickle": contents([path for path in saved if path not in archives]),
        "torch_save": contents(archives) | pickles_inside(archives),
        "checkpoint": {
            name: header_then_data(file) for name, file in contents(fixtures("binary-v*/*")).items()
        }
        | {"many-blocks": many_blocks()},
        "rds": contents(fixtures("r/*")),
        "decode": states,
        "repair": states | arrays | contents(saved) | pickles_inside(archives),
        "trace": {"pair": b"\0".join(contents(fixtures("trace-v*/*")).values())},
        "text": contents(fixtures("states/boost.txt", "states/lib*cxx.txt"))
        | {f"distance-{index}": text.encode() for index, text in enumerate(DISTANCES)},
    }


if __name__ == "__main__":
    for target, seeds in seeds_by_target().items():
        folder = Path(sys.argv[1]) / target
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for name, data in seeds.items():
            (folder / name).write_bytes(data)
