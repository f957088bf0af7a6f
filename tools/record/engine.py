"""Records tests/fixtures/engine.txt: PyTorch's state fields and NumPy's seeding by key."""

import struct
from pathlib import Path

import numpy as np
import torch

FIXTURE = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "engine.txt"


def pod_line(seed: int, drawn: int) -> str:
    generator = torch.Generator().manual_seed(seed)
    torch.rand(drawn, generator=generator)  # one word each
    saved = generator.get_state().numpy().tobytes()
    stored_seed, left, seeded, next_index, *key = struct.unpack_from("<QiiQ624Q", saved)
    weighted = sum((i + 1) * word for i, word in enumerate(key))
    return f"pod {seed} {drawn} {stored_seed} {left} {seeded} {next_index} {weighted}"


def key_line(length: int) -> str:
    key = [(i * 2654435761 + 7) % 2**32 for i in range(length)]
    words = np.random.RandomState(key).randint(0, 2**32, 700, dtype=np.uint32)
    return f"key {length} {words[0]} {words[699]}"


def main() -> None:
    lines = [
        f"# torch {torch.__version__}, numpy {np.__version__}",
        "# pod SEED DRAWN seed left seeded next sum((i + 1) * state[i])",
        "# key LENGTH word[0] word[699], where key[i] = i * 2654435761 + 7",
    ]
    for seed in (0, 42, 2**63 + 12345):
        lines += [pod_line(seed, drawn) for drawn in (0, 1, 623, 624, 625, 1248, 100_000)]
    lines += [key_line(length) for length in (1, 2, 623, 624, 625, 2000)]
    FIXTURE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
