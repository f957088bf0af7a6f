"""The real PyTorch loads what `--to pt` writes, and what it saves is read."""

import collections
import copy
import pickle
import random
import subprocess

import numpy as np
import pytest
import torch


@pytest.fixture
def twistate(cli_path):
    def run(*arguments):
        result = subprocess.run([cli_path, *map(str, arguments)], capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return run


def torch_generator(seed):
    generator = torch.Generator().manual_seed(seed)
    torch.randn(1, dtype=torch.float64, generator=generator)  # leaves a spare normal
    return generator


def torch_draws(generator):
    return [torch.randn(n, dtype=torch.float64, generator=generator).tolist() for n in (1, 1000)]


@pytest.mark.parametrize("options", [{}, {"mmap": True}])
def test_a_lone_state_loads_as_a_tensor(twistate, tmp_path, options):
    original = torch_generator(1)
    (tmp_path / "in.bin").write_bytes(original.get_state().numpy().tobytes())
    twistate("convert", tmp_path / "in.bin", "--to", "pt", "-o", tmp_path / "out.pt")
    state = torch.load(tmp_path / "out.pt", **options)
    assert torch.equal(state, original.get_state())
    assert torch_draws(torch.Generator().set_state(state)) == torch_draws(original)


def test_each_library_continues_from_a_rewritten_file(twistate, tmp_path):
    cpu, python = torch_generator(2), random.Random(3)
    legacy, bits = np.random.RandomState(4), np.random.MT19937(5).jumped(1)
    python.gauss(0, 1)
    legacy.standard_normal(3)
    numpy = {"legacy": legacy.get_state(), "bits": bits.state}
    torch.save({"cpu": cpu.get_state(), "python": python, "numpy": numpy}, tmp_path / "in.pth")
    with pytest.raises(pickle.UnpicklingError):
        torch.load(tmp_path / "in.pth")

    twistate("convert", tmp_path / "in.pth", "--to", "pt", "-o", tmp_path / "out.pth")
    loaded = torch.load(tmp_path / "out.pth")

    assert torch_draws(torch.Generator().set_state(loaded["cpu"])) == torch_draws(cpu)
    new_python, new_legacy, new_bits = random.Random(), np.random.RandomState(), np.random.MT19937()
    new_python.setstate(loaded["python"])
    new_legacy.set_state(loaded["numpy"]["legacy"])
    new_bits.state = loaded["numpy"]["bits"]
    assert all(new_python.gauss(0, 1) == python.gauss(0, 1) for _ in range(1000))
    assert np.array_equal(new_legacy.standard_normal(1000), legacy.standard_normal(1000))
    assert np.array_equal(new_bits.random_raw(1000), bits.random_raw(1000))


SAVERS = {
    "pickle": lambda value, path, protocol: path.write_bytes(pickle.dumps(value, protocol)),
    "zip": lambda value, path, protocol: torch.save(value, path, pickle_protocol=protocol),
    "legacy": lambda value, path, protocol: torch.save(
        value, path, pickle_protocol=protocol, _use_new_zipfile_serialization=False
    ),
}


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
@pytest.mark.parametrize("saver", SAVERS)
def test_a_training_checkpoint_gives_up_its_states(twistate, tmp_path, saver, protocol):
    model = torch.nn.Sequential(torch.nn.Linear(16, 16), torch.nn.BatchNorm1d(16))
    cpu, python, legacy = torch_generator(6), random.Random(7), np.random.RandomState(8)
    state = cpu.get_state()
    in_array = np.empty((), dtype=object)
    in_array[()] = legacy.get_state()
    checkpoint = {
        "model": model,
        "lightning": {"torch": state, "python": python.getstate(), "numpy": legacy.get_state()},
        "accelerate": collections.OrderedDict(step=1, torch_manual_seed=state.clone()),
        "other": [state.numpy(), state.numpy().tobytes(), state.tolist(), in_array],
        "view": torch.cat([torch.ones(7, dtype=torch.uint8), state])[7:],
    }
    SAVERS[saver](checkpoint, tmp_path / "in", protocol)
    twistate("convert", tmp_path / "in", "--to", "pt", "-o", tmp_path / "out.pt")
    loaded = torch.load(tmp_path / "out.pt")

    assert set(loaded) == set(checkpoint) - {"model"}
    tensors = [loaded["lightning"]["torch"], loaded["accelerate"]["torch_manual_seed"]]
    tensors += [loaded["view"], *(loaded["other"][key] for key in "012")]
    assert all(torch.equal(tensor, state) for tensor in tensors)
    assert loaded["lightning"]["python"] == python.getstate()
    for numpy in (loaded["lightning"]["numpy"], loaded["other"]["3"]):
        restored = np.random.RandomState()
        restored.set_state(numpy)
        assert restored.bytes(4000) == copy.deepcopy(legacy).bytes(4000)


def test_an_archive_saved_without_crcs_is_read(twistate, tmp_path):
    state = torch_generator(9).get_state()
    torch.serialization.set_crc32_options(False)
    try:
        torch.save(state, tmp_path / "in.pt")
    finally:
        torch.serialization.set_crc32_options(True)
    twistate("convert", tmp_path / "in.pt", "--to", "pytorch", "-o", tmp_path / "out.bin")
    assert (tmp_path / "out.bin").read_bytes() == state.numpy().tobytes()
