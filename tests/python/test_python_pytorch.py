"""twistate.pytorch beside the real PyTorch: shapes, tensors, initialisers, dropout and loaders."""

import math

import numpy as np
import pytest
import torch
import twistate
from torch.nn import init
from torch.utils.data import DataLoader

HALVES = [torch.float16, torch.bfloat16]
REALS = [torch.float32, torch.float64, *HALVES]


@pytest.fixture
def ours():
    """Starts as PyTorch's global generator, and must end as it."""
    is_plain = torch.backends.cpu.get_cpu_capability() == "DEFAULT"
    torch.manual_seed(3)
    generator = twistate.pytorch.Generator(3, "default" if is_plain else "avx2")
    yield generator
    assert torch.equal(twistate.to_pytorch(generator), torch.get_rng_state())


def check(values, expected):
    torch.testing.assert_close(torch.as_tensor(values), expected, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("name", ["rand", "randn"])
def test_shapes_are_taken_as_torch_takes_them(ours, name):
    sides = [(5,), (2, 3), (2, 0), (2, 3, 4), (np.int64(2), np.int32(3)), (2, torch.tensor(3))]
    for shape in [*sides, ((2, 3),), ([2, 3],), (torch.Size([4, 5]),), ((),)]:
        values = getattr(ours, name)(*shape)
        assert isinstance(values, np.ndarray)
        check(values, getattr(torch, name)(*shape))
        for dtype in REALS:
            values = getattr(ours, name)(*shape, dtype=dtype)
            assert isinstance(values, torch.Tensor)
            check(values, getattr(torch, name)(*shape, dtype=dtype))
    check(ours.randint(high=9, size=torch.Size([2, 3])), torch.randint(high=9, size=(2, 3)))
    check(ours.randint(9, (2,), dtype=torch.int32), torch.randint(9, (2,), dtype=torch.int32))


def test_a_second_argument_that_is_no_integer_is_still_the_dtype(ours):
    for dtype in (np.float64, "float64", float, np.dtype("f8")):
        check(ours.rand(3, dtype), torch.rand(3, dtype=torch.float64))
    check(ours.rand((2, 3), None), torch.rand(2, 3))
    check(ours.rand(size=3, dtype=np.float16), torch.rand(3, dtype=torch.float16))
    check(ours.rand(3, "bfloat16"), torch.rand(3, dtype=torch.bfloat16))
    check(ours.rand(None, None, out=np.empty(3, np.float32)), torch.rand(3))
    assert ours.rand(None, np.float64) == torch.rand((), dtype=torch.float64).item()
    for dtype in HALVES:
        assert ours.randn(dtype=dtype) == torch.randn((), dtype=dtype).item()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.rand(2, size=3), TypeError, "twice"),
        (lambda g: g.rand(2, float, dtype=float), TypeError, "twice"),
        (lambda g: g.rand(2, 3, 4.5), TypeError, "float"),
        (lambda g: g.rand(2, -3), ValueError, "negative"),
        (lambda g: g.rand(2, dtype=torch.int64), TypeError, "bfloat16, not int64"),
        (lambda g: g.randint(), TypeError, "high"),
        (lambda g: g.random_(torch.ones(3).bfloat16()), TypeError, "not bfloat16"),
        (lambda g: g.bernoulli(torch.ones(3).bfloat16()), TypeError, "input .* not bfloat16"),
        (lambda g: g.normal_(torch.ones(3, dtype=torch.int16)), TypeError, "not int16"),
        (lambda g: g.normal_(torch.ones(3, 2).bfloat16().T), twistate.Error, "contiguous"),
        (lambda g: g.kaiming_normal_(torch.ones(3)), twistate.Error, "2 dimensions"),
        (lambda g: g.kaiming_normal_(torch.ones(3, 2), mode="avg"), twistate.Error, "'avg'"),
        (lambda g: g.xavier_normal_(torch.ones(3, 2), -1), twistate.Error, "gain"),
        (lambda g: g.trunc_normal_(torch.ones(3), a=1, b=0), twistate.Error, "a is 1"),
        (lambda g: g.dataloader_order(0), twistate.Error, "empty"),
    ],
)
def test_a_refusal_draws_nothing(ours, call, error, message):
    with pytest.raises(error, match=message):
        call(ours)


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("uniform_", (-0.3, 2)),
        ("normal_", (1, 0.02)),
        ("kaiming_uniform_", (math.sqrt(5),)),
        ("kaiming_normal_", (0, "fan_out", "relu")),
        ("xavier_uniform_", ()),
        ("xavier_normal_", (5 / 3,)),
    ],
)
def test_a_parameter_is_filled_as_nn_init_fills_it(ours, dtype, name, arguments):
    weight, expected = (torch.nn.Parameter(torch.ones(7, 5, 3, dtype=dtype)) for _ in range(2))
    loss = (weight * weight).sum()
    assert getattr(ours, name)(weight, *arguments) is weight
    check(weight, getattr(init, name)(expected, *arguments))
    assert (weight._version, weight.requires_grad, weight.is_leaf) == (
        expected._version,
        True,
        True,
    )
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_models_output_is_an_input_that_autograd_keeps(ours):
    weights = torch.linspace(-1, 2, 12, requires_grad=True).view(3, 4).softmax(1)
    check(ours.multinomial(weights, 2), torch.multinomial(weights, 2))
    check(ours.multinomial(weights.T, 1), torch.multinomial(weights.T.contiguous(), 1))
    check(ours.bernoulli(weights), torch.bernoulli(weights))
    weights.sum().backward()


def test_gains():
    for arguments in [("conv2d",), ("tanh",), ("selu",), ("leaky_relu",), ("leaky_relu", 0.2)]:
        assert twistate.pytorch.calculate_gain(*arguments) == init.calculate_gain(*arguments)


@pytest.mark.parametrize("dtype", REALS)
def test_dropout_multiplies_by_the_mask(ours, dtype):
    x = torch.linspace(-3, 3, 600, dtype=dtype).reshape(4, 6, 5, 5)
    for p in (0, 0.1, 1):
        check(x * ours.dropout_mask(torch.empty_like(x), p), torch.nn.Dropout(p)(x))
    check(x * ours.dropout_mask(x.new_empty(4, 6, 1, 1)), torch.nn.Dropout2d()(x))
    check(ours.dropout_mask(np.empty(x.shape, bool), 0.3), torch.nn.Dropout(0.3)(x + 4) != 0)


def test_dropout_draws_in_the_order_of_memory(ours):
    x = torch.ones(2, 3, 4, 5).contiguous(memory_format=torch.channels_last)
    mask = ours.dropout_mask(torch.empty(2, 4, 5, 3))
    check(mask.permute(0, 3, 1, 2), torch.nn.Dropout()(x))


def test_a_loader_that_does_not_shuffle_draws_a_seed(ours):
    list(DataLoader(range(5)))
    ours.random_(np.empty(1, np.int64))
    check(ours.rand(3), torch.rand(3))


@pytest.mark.filterwarnings("ignore")  # of workers and forks
@pytest.mark.parametrize("own", [False, True])
@pytest.mark.parametrize("workers", ["none", "fresh", "persistent"])
def test_epochs_of_a_loader(ours, own, workers):
    loader = DataLoader(
        range(23),
        batch_size=4,
        shuffle=True,
        generator=torch.default_generator if own else None,
        num_workers=int(workers != "none"),
        persistent_workers=workers == "persistent",
    )
    later = ours.sampler_order if workers == "persistent" else ours.dataloader_order
    check(ours.dataloader_order(23, own_generator=own), torch.cat(list(loader)))
    check(later(23, own_generator=own), torch.cat(list(loader)))


# tools/record/pytorch_builds.py makes the exact comparison, which needs a second build.
@pytest.mark.filterwarnings("ignore:mean is more than")
@pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="needs MKL's erfinv")
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("bounds", [(-2, 2), (-math.inf, math.inf), (2, 9), (-9, -3.5)])
def test_trunc_normal_is_within_an_ulp_of_mkl(ours, dtype, bounds):
    arguments = (0, 1 / math.sqrt(2), *bounds)  # erfinv alone
    expected = init.trunc_normal_(torch.empty(200_000, dtype=dtype), *arguments).numpy()
    values = ours.trunc_normal_(np.empty_like(expected), *arguments)
    assert np.all(np.nextafter(values, expected) == expected)
    assert np.mean(values != expected) < 0.015


@pytest.mark.filterwarnings("ignore:mean is more than")
@pytest.mark.parametrize("dtype", REALS)
def test_trunc_normal_keeps_nans(ours, dtype):
    for arguments in [(0, math.inf, -2, 2), (math.inf, 1, -2, 2)]:
        expected = init.trunc_normal_(torch.empty(21, dtype=dtype), *arguments)
        assert expected.isnan().all()
        check(ours.trunc_normal_(torch.empty_like(expected), *arguments), expected)
