"""Records tests/fixtures/pickle from the real PyTorch, NumPy and CPython.

Run it once with NumPy 1.x, which records only NumPy's own files, and once with NumPy 2.x and
PyTorch. Each .tsv file lists what the files of its group hold, one entry a line: the file, the
name, then either "unsupported" and a word of the reason, or the dialect, the words that the library
itself draws at offsets 0 and 700, and the spare normal.
"""

import argparse
import collections
import copy
import fractions
import io
import pickle
import platform
import random
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "pickle"
WORDS = 701
Entries = dict[str, str]  # the rest of each line, by name


def stream(dialect: str, words: Any, spare: float | None) -> str:
    return f"{dialect}\t{words[0]}\t{words[-1]}\t{'-' if spare is None else spare.hex()}"


def unsupported(word: str) -> str:
    return f"unsupported\t{word}"


def cpython_generator(seed: int) -> tuple[random.Random, str]:
    generator = random.Random(seed)
    generator.gauss(0, 1)
    words = copy.deepcopy(generator)
    spare = copy.deepcopy(generator).gauss(0, 1)
    return generator, stream("cpython", [words.getrandbits(32) for _ in range(WORDS)], spare)


def random_state(seed: int) -> tuple[np.random.RandomState, str]:
    generator = np.random.RandomState(seed)
    generator.standard_normal(3)
    words = copy.deepcopy(generator).randint(2**32, size=WORDS, dtype=np.uint32)
    return generator, stream("numpy", words, float(copy.deepcopy(generator).standard_normal()))


def bit_generator(seed: int) -> tuple[np.random.MT19937, str]:
    generator = np.random.MT19937(seed)
    generator.random_raw(seed)
    return generator, stream("numpy-generator", copy.deepcopy(generator).random_raw(WORDS), None)


def torch_generator(seed: int) -> tuple[Any, str]:
    import torch

    generator = torch.Generator().manual_seed(seed)
    torch.randn(1, dtype=torch.float64, generator=generator)
    spare = torch.randn(1, dtype=torch.float64, generator=generator.clone_state()).item()
    # An int32 tensor's random_() spends one word a value, and keeps its low 31 bits.
    words = torch.empty(WORDS, dtype=torch.int32).random_(generator=generator.clone_state())
    return generator, stream("pytorch", words.tolist(), spare)


def write_table(group: str, versions: str, files: dict[str, tuple[bytes, Entries]]) -> None:
    lines = [f"# CPython {platform.python_version()}, NumPy {np.__version__}{versions}"]
    for file, (data, entries) in files.items():
        (FOLDER / file).write_bytes(data)
        lines += [f"{file}\t{name}\t{rest}" for name, rest in entries.items()]
    (FOLDER / f"{group}.tsv").write_text("\n".join(lines) + "\n")


def record_numpy(group: str) -> None:
    legacy, legacy_entry = random_state(1)
    bits, bits_entry = bit_generator(2)
    inner, inner_entry = bit_generator(3)
    value = {
        "tuple": legacy.get_state(),
        "RandomState": legacy,
        "MT19937": bits,
        "Generator": np.random.Generator(inner),
        "others": [
            np.random.default_rng(4),
            np.random.Philox(5).state,
            np.random.RandomState(np.random.SFC64(6)),
        ],
        "weights": np.arange(624, dtype=np.float32)[:40],
    }
    entries = {
        "tuple": legacy_entry,
        "RandomState": legacy_entry,
        "MT19937": bits_entry,
        "Generator": inner_entry,
        "others/0": unsupported("PCG64"),
        "others/1": unsupported("Philox"),
        "others/2": unsupported("SFC64"),
    }
    files = {f"{group}_p{p}.pkl": (pickle.dumps(value, p), entries) for p in (2, 5)}
    write_table(group, "", files)


def record_python() -> None:
    generator, entry = cpython_generator(7)
    holder = argparse.Namespace(rng=generator, unrelated=[fractions.Fraction(1, 3), -(10**30), 0.1])
    holder.itself = holder
    value = collections.OrderedDict(
        trainer=holder, queue=collections.deque([b"\xff", {1}, frozenset(), "\u20ac\n", generator])
    )
    entries = {"trainer/rng": entry, "queue/4": entry}
    files = {f"objects_p{p}.pkl": (pickle.dumps(value, p), entries) for p in (0, 1, 3, 4)}
    files["cpython.pkl"] = (pickle.dumps(generator.getstate()), {"default": entry})
    legacy, legacy_entry = random_state(8)
    _, key, pos, has_gauss, gauss = legacy.get_state()
    as_list = ["MT19937", np.asarray(key, dtype=">i8"), np.int64(pos), has_gauss, np.float64(gauss)]
    dumps = pickle.dumps(legacy.get_state(legacy=False)) + pickle.dumps(as_list, 3)
    files["two_dumps.pkl"] = (dumps, {"0": legacy_entry, "1": legacy_entry})
    write_table("python", "", files)


def deflated(archive: bytes) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(output, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), old.read(name), zipfile.ZIP_DEFLATED)
    return output.getvalue()


def record_torch() -> None:
    import torch

    def saved(value: Any, **options: Any) -> bytes:
        output = io.BytesIO()
        torch.save(value, output, **options)
        return output.getvalue()

    first, first_entry = torch_generator(9)
    second, second_entry = torch_generator(10)
    python, python_entry = cpython_generator(11)
    legacy, legacy_entry = random_state(12)
    state = first.get_state()
    gpu = torch.zeros(16, dtype=torch.uint8)  # a seed and an offset, as CUDA's state has
    stacked = torch.stack([state, second.get_state()])
    interleaved = stacked.T.contiguous()

    trainer = {"python": python.getstate(), "numpy": legacy.get_state(), "cpu": state, "cuda": gpu}
    trainer_entries = {
        "python": python_entry,
        "numpy": legacy_entry,
        "cpu": first_entry,
        "cuda": unsupported("GPU"),
    }
    model = {
        "bias": torch.nn.Parameter(torch.zeros(16)),
        "half": torch.zeros(3, dtype=torch.bfloat16),
    }
    small = {"model": model, "view": stacked[1], "torch.cuda": [gpu], "generator": first}
    small_entries = {
        "view": second_entry,
        "torch.cuda/0": unsupported("GPU"),
        "generator": first_entry,
    }
    _, key, *rest = legacy.get_state()
    key_tensor = torch.from_numpy(key)  # uint32, which has no storage class of its own
    views = {
        "ranks": stacked,
        "strided": interleaved[:, 1],
        "numpy": ("MT19937", key_tensor, *rest),
    }
    views_entries = {
        "ranks/0": first_entry,
        "ranks/1": second_entry,
        "strided": second_entry,
        "numpy": legacy_entry,
    }
    files = {
        "tensor.pt": (saved(state), {"default": first_entry}),
        "rng_state.pth": (saved(trainer), trainer_entries),
        "checkpoint.pt": (deflated(saved(small, pickle_protocol=4)), small_entries),
        "views.pt": (deflated(saved(views)), views_entries),
        "legacy.pt": (saved(small, _use_new_zipfile_serialization=False), small_entries),
        "tensors_p2.pkl": (pickle.dumps(small, 2), small_entries),
        "generator_p5.pkl": (pickle.dumps(first, 5), {"default": first_entry}),
    }
    write_table(
        "torch", f", PyTorch {torch.__version__}; PyTorch's words lack their top bit", files
    )


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    major = np.__version__.partition(".")[0]
    record_numpy(f"numpy{major}")
    if major != "1":
        record_python()
        record_torch()


if __name__ == "__main__":
    main()
