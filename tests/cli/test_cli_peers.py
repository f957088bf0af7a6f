"""The command against real PyTorch, NumPy, CPython and R."""

import io
import json
import os
import random
import shlex
import subprocess

import numpy as np
import pytest
import torch

SEED = 2024
# Five more than a whole number of draw's chunks, whatever the dtype.
LONG = 65541


@pytest.fixture
def twistate(cli_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        done = subprocess.run([cli_path, *shlex.split(line)], capture_output=True)
        assert done.returncode == status, done.stderr.decode()
        return done.stdout

    return run


@pytest.fixture
def draw(twistate):
    """Gives the values of a draw, and the two uniforms that follow from its saved state."""

    def run(dialect, kind, count):
        line = f"draw {kind} -n {count} --seed {SEED} --dialect {dialect} --format npy --save s"
        values = np.load(io.BytesIO(twistate(line)))
        after = twistate("draw uniform -n 2 --state s --dtype float64")
        return values, [float(word) for word in after.split()]

    return run


def assert_same(ours, theirs):
    assert ours.dtype == theirs.dtype
    assert ours.tobytes() == theirs.tobytes()


PYTORCH = {
    "uniform": torch.rand,
    "uniform --low -1 --high 3 --dtype float64": lambda n: torch.empty(n).double().uniform_(-1, 3),
    "normal": torch.randn,
    "normal --dtype float64": lambda n: torch.randn(n, dtype=torch.float64),
    "normal --mean -2 --stddev 0.3": lambda n: torch.empty(n).normal_(-2, 0.3),
    "integers --low -5 --high 1000": lambda n: torch.randint(-5, 1000, (n,)),
    "integers --high 2^40": lambda n: torch.randint(2**40, (n,)),
    "permutation": torch.randperm,
    "exponential --rate 3": lambda n: torch.empty(n).exponential_(3),
    "bernoulli --p 0.3": lambda n: torch.empty(n).bernoulli_(0.3).byte(),
    "choice --weights 1,0,2.5,3": lambda n: torch.multinomial(
        torch.tensor([1, 0, 2.5, 3]), n, True
    ),
}


@pytest.mark.parametrize("kind", PYTORCH)
def test_pytorch(draw, kind):
    is_avx2 = torch.backends.cpu.get_cpu_capability() != "DEFAULT"
    capability = " --cpu-capability " + ("avx2" if is_avx2 else "default")
    for count in 1, 15, 16, 17, LONG - 4, LONG, LONG + 12:
        torch.manual_seed(SEED)
        values, after = draw("pytorch", kind + capability, count)
        assert_same(values, PYTORCH[kind](count).numpy())
        assert after == torch.rand(2, dtype=torch.float64).tolist()


NUMPY = {
    "uniform": lambda g, n: g.random(n),
    "uniform --low -1 --high 3": lambda g, n: g.uniform(-1, 3, n),
    "normal": lambda g, n: g.standard_normal(n),
    "normal --mean -2 --stddev 0.3": lambda g, n: g.normal(-2, 0.3, n),
    "lognormal --mean 1 --stddev 0.5": lambda g, n: g.lognormal(1, 0.5, n),
    "permutation": lambda g, n: g.permutation(n),
    "exponential --rate 3": lambda g, n: g.exponential(1 / 3, n),
    "gamma --shape 2.5 --scale 3": lambda g, n: g.gamma(2.5, 3, n),
    "beta --a 0.5 --b 3": lambda g, n: g.beta(0.5, 3, n),
    "poisson --mean 40": lambda g, n: g.poisson(40, n),
    "binomial --trials 200 --p 0.3": lambda g, n: g.binomial(200, 0.3, n),
    "choice --weights 1,0,2,4": lambda g, n: g.choice(4, n, p=np.array([1, 0, 2, 4]) / 7),
    "sample --population 1e5": lambda g, n: g.choice(10**5, n, replace=False),
    "chi-squared --degrees 3": lambda g, n: g.chisquare(3, n),
    "student-t --degrees 1.5": lambda g, n: g.standard_t(1.5, n),
    "weibull --shape 1.5 --scale 3": lambda g, n: 3 * g.weibull(1.5, n),
    "laplace --mean -2 --scale 0.3": lambda g, n: g.laplace(-2, 0.3, n),
    "triangular --low -1 --mode 0 --high 3": lambda g, n: g.triangular(-1, 0, 3, n),
    "geometric --p 0.2": lambda g, n: g.geometric(0.2, n),
    "negative-binomial --successes 2.5 --p 0.2": lambda g, n: g.negative_binomial(2.5, 0.2, n),
    "multinomial --trials 9 --weights 1,2,4": lambda g, n: g.multinomial(9, [1 / 7, 2 / 7, 0], n),
    "dirichlet --concentrations 0.5,1,4": lambda g, n: g.dirichlet([0.5, 1, 4], n),
}
RANDOM_STATE = NUMPY | {
    "integers --low -5 --high 1000": lambda g, n: g.randint(-5, 1000, n),
    "integers --high 2^64": lambda g, n: g.randint(0, 2**64, n, np.uint64),
}
GENERATOR = NUMPY | {
    "integers --low -5 --high 1000": lambda g, n: g.integers(-5, 1000, n),
    "integers --high 2^64": lambda g, n: g.integers(0, 2**64, n, np.uint64),
    "uniform --dtype float32": lambda g, n: g.random(n, np.float32),
    "normal --dtype float32": lambda g, n: g.standard_normal(n, np.float32),
    "exponential --dtype float32": lambda g, n: g.standard_exponential(n, np.float32),
    "gamma --shape 2 --dtype float32": lambda g, n: g.standard_gamma(2, n, np.float32),
}


@pytest.mark.parametrize(
    ("dialect", "kind"),
    [("numpy", kind) for kind in RANDOM_STATE] + [("numpy-generator", kind) for kind in GENERATOR],
)
def test_numpy(draw, dialect, kind):
    for count in 0, 1, LONG:
        if dialect == "numpy":
            generator, call = np.random.RandomState(SEED), RANDOM_STATE[kind]
        else:
            generator, call = np.random.Generator(np.random.MT19937(SEED)), GENERATOR[kind]
        values, after = draw(dialect, kind, count)
        expected = call(generator, count)
        assert_same(values, expected)
        assert values.shape == expected.shape
        assert after == generator.random(2).tolist()


def shuffled(rng, count):
    items = list(range(count))
    rng.shuffle(items)
    return items


CPYTHON = {
    "words": lambda g, n: [g.getrandbits(32) for _ in range(n)],
    "uniform --low -1 --high 3": lambda g, n: [g.uniform(-1, 3) for _ in range(n)],
    "normal --mean -2 --stddev 0.3": lambda g, n: [g.gauss(-2, 0.3) for _ in range(n)],
    "integers --low -5 --high 1000": lambda g, n: [g.randrange(-5, 1000) for _ in range(n)],
    "integers --high 2^64": lambda g, n: [g.randrange(2**64) for _ in range(n)],
    "permutation": shuffled,
    "exponential --rate 3": lambda g, n: [g.expovariate(3) for _ in range(n)],
    "choice --weights 1,0,2,4": lambda g, n: g.choices(range(4), [1, 0, 2, 4], k=n),
    "sample --population 1e5": lambda g, n: g.sample(range(10**5), n),
}


@pytest.mark.parametrize("kind", CPYTHON)
def test_cpython(draw, kind):
    for count in 0, 1, LONG:
        rng = random.Random(SEED)
        values, after = draw("cpython", kind, count)
        assert values.tolist() == CPYTHON[kind](rng, count)
        assert after == [rng.random(), rng.random()]


R = {
    "uniform --low -1 --high 3": "runif(n, -1, 3)",
    "normal --mean -2 --stddev 0.3": "rnorm(n, -2, 0.3)",
    "integers --low -5 --high 1000": "sample(-5:999, n, replace = TRUE)",
    "permutation": "sample(n) - 1",
    "exponential --rate 3": "rexp(n, 3)",
    "gamma --shape 2.5 --scale 3": "rgamma(n, 2.5, scale = 3)",
    "poisson --mean 40": "rpois(n, 40)",
    "binomial --trials 200 --p 0.3": "rbinom(n, 200, 0.3)",
    "choice --weights 1,0,2,4": "sample(4, n, replace = TRUE, prob = c(1, 0, 2, 4)) - 1",
    "sample --population 1e5": "sample(1e5, n) - 1",
    "beta --a 0.5 --b 3": "rbeta(n, 0.5, 3)",
    "lognormal --mean 1 --stddev 0.5": "rlnorm(n, 1, 0.5)",
    "weibull --shape 1.5 --scale 3": "rweibull(n, 1.5, 3)",
    "chi-squared --degrees 3": "rchisq(n, 3)",
    "student-t --degrees 1.5": "rt(n, 1.5)",
    "geometric --p 0.2": "rgeom(n, 0.2)",
    "negative-binomial --successes 2.5 --p 0.2": "rnbinom(n, 2.5, 0.2)",
    "multinomial --trials 9 --weights 1,2,4": "rmultinom(n, 9, c(1, 2, 4))",
}


@pytest.mark.parametrize("sample_kind", ["Rejection", "Rounding"])
def test_r(draw, sample_kind):
    seed = f'set.seed({SEED}, sample.kind = "{sample_kind}")'
    script = f"n <- {LONG}; " + "; ".join(
        f'{seed}; writeBin(as.double(c({call}, runif(2))), "r{i}")'
        for i, call in enumerate(R.values())
    )
    subprocess.run(["Rscript", "-"], input=script.encode(), check=True)
    for i, kind in enumerate(R):
        values, after = draw("r", f"{kind} --sample-kind {sample_kind.lower()}", LONG)
        assert values.ravel().tolist() + after == np.fromfile(f"r{i}").tolist(), kind


def test_pytorch_continues_from_a_state_that_we_advanced(twistate):
    torch.manual_seed(SEED)
    torch.get_rng_state().numpy().tofile("state.bin")
    torch.rand(100_000)
    expected = torch.get_rng_state()
    twistate("advance state.bin --by 1e5 -o state.bin")
    ours = torch.from_numpy(np.fromfile("state.bin", np.uint8))
    assert torch.equal(ours, expected)
    following = torch.randn(20)
    torch.set_rng_state(ours)
    assert torch.equal(torch.randn(20), following)


def save_rng_state(path):
    gpu = torch.zeros(16, dtype=torch.uint8)
    states = {"python": random.getstate(), "numpy": np.random.get_state()}
    torch.save(states | {"cpu": torch.get_rng_state(), "cuda": gpu}, path)


def test_a_resumed_run_is_diagnosed_and_repaired(twistate):
    torch.manual_seed(SEED)
    torch.randn(3)
    save_rng_state("unbroken.pth")
    expected = torch.randn(5).tolist(), np.random.randn(), random.random()
    states = torch.load("unbroken.pth", weights_only=False)

    def restore(states):
        torch.set_rng_state(states["cpu"])
        np.random.set_state(states["numpy"])
        random.setstate(states["python"])

    restore(states)
    iter(torch.utils.data.DataLoader(range(3)))
    save_rng_state("resumed.pth")
    streams = json.loads(twistate("diff unbroken.pth resumed.pth --json", 1))["streams"]
    distances = {name: stream["distance"] for name, stream in streams.items()}
    assert distances == {"cpu": "2", "numpy": "0", "python": "0"}

    twistate("advance resumed.pth --stream cpu --by -2 -o resumed.pth", 2)
    for _ in range(2):
        twistate("advance resumed.pth --stream cpu --by -2 -o repaired.pth")
    twistate("diff unbroken.pth repaired.pth")
    restore(torch.load("repaired.pth"))
    assert (torch.randn(5).tolist(), np.random.randn(), random.random()) == expected


def test_a_gpu_state_shows_its_seed_and_offset(twistate):
    gpu = torch.tensor([2**40 + 42, 12]).view(torch.uint8)
    torch.save({"cpu": torch.get_rng_state(), "cuda": gpu}, "rng_state.pth")
    assert f"seed {2**40 + 42}, offset 12" in twistate("inspect rng_state.pth").decode()


def test_a_model_is_not_overwritten(twistate):
    torch.save({"weights": torch.ones(5000), "rng": torch.get_rng_state()}, "model.pt")
    size = os.path.getsize("model.pt")
    twistate("draw words -n 1 --state model.pt --save model.pt", 2)
    twistate("advance model.pt --by 1 -o state.json")
    twistate("convert state.json --to pt -o model.pt", 2)
    assert os.path.getsize("model.pt") == size
