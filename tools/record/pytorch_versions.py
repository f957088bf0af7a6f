"""Prints a hash of each call's values and state. Run it under two PyTorch versions, and diff."""

import hashlib
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import init
from torch.utils.data import DataLoader

f32, f64 = torch.float32, torch.float64
WEIGHTS = [1.0 + i % 7 for i in range(50)]
REAL_CALLS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "rand": lambda x: torch.rand(len(x), dtype=x.dtype),
    "uniform_": lambda x: x.uniform_(-1.3, 2.9),
    "randn short": lambda x: torch.cat([torch.randn(7, dtype=x.dtype) for _ in range(200)]),
    "randn long": lambda x: torch.randn(len(x), dtype=x.dtype),
    "normal_ short": lambda x: torch.cat([x[:7].clone().normal_(0.3, 1.7) for _ in range(200)]),
    "normal_ long": lambda x: x.normal_(0.3, 1.7),
    "bernoulli": lambda x: torch.bernoulli(x.fill_(0.3)),
    "bernoulli_": lambda x: x.bernoulli_(0.3),
    "exponential_": lambda x: x.exponential_(1.7),
    "multinomial replace": lambda x: torch.multinomial(x.new_tensor(WEIGHTS), 1000, True),
    "multinomial distinct": lambda x: torch.multinomial(x.new_tensor(WEIGHTS), 20),
    "multinomial one": lambda x: torch.multinomial(x.new_tensor([WEIGHTS] * 20), 1, True),
    "dropout": lambda x: torch.nn.functional.dropout(x.fill_(1), 0.13),
    "kaiming_uniform_": lambda x: init.kaiming_uniform_(x.view(7, -1), 0.3),
    "kaiming_normal_": lambda x: init.kaiming_normal_(x.view(7, -1), 0, "fan_out", "relu"),
    "xavier_uniform_": lambda x: init.xavier_uniform_(x.view(7, -1), 1.3),
    "xavier_normal_": lambda x: init.xavier_normal_(x.view(7, -1), 1.3),
    "trunc_normal_": lambda x: init.trunc_normal_(x, 0.3, 1.7),
}


def show(name: str, values: torch.Tensor) -> None:
    for part in (values, torch.get_rng_state()):
        name += " " + hashlib.sha256(repr(part.tolist()).encode()).hexdigest()[:8]
    print(name)
    torch.manual_seed(1)


print(torch.__version__)
torch.manual_seed(1)
for name, call in REAL_CALLS.items():
    for dtype in (f32, f64, torch.float16, torch.bfloat16):
        try:
            show(f"{name} {dtype}", call(torch.empty(10_003, dtype=dtype)))
        except RuntimeError:
            show(f"{name} {dtype} is missing", torch.empty(0))
for high in (1000, 2**28 - 1, 2**28, 2**32 - 1, 2**32, 2**40):
    show(f"randint {high}", torch.randint(high, (1000,)))
for dtype in (torch.int32, torch.int64):
    show(f"random_ {dtype}", torch.empty(1000, dtype=dtype).random_())
show("randperm", torch.randperm(100_000))
indices: Any = range(1000)
for generator in (None, torch.default_generator):
    loader = DataLoader(indices, 64, shuffle=True, generator=generator)
    show(f"DataLoader, own generator {generator is not None}", torch.cat(list(loader)))
