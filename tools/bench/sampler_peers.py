"""randompack, MKL and NumPy, under the names of samplers.cc."""

import ctypes
import importlib
import importlib.metadata
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray
from peers import IN_CACHE, Mkl, Peers, buffer

CATEGORIES = 8
POINTS = IN_CACHE // CATEGORIES
Reals = NDArray[np.float64]


def around(typical: float, count: int = IN_CACHE) -> Reals:
    """As in parameters.h."""
    return typical * (0.75 + np.arange(count, dtype=np.float64) * 0.618034 % 1 / 2)


MEAN = around(1, CATEGORIES)
COVARIANCE = np.eye(CATEGORIES) + 0.5
SHARES = MEAN / MEAN.sum()


def add_composed(peers: Peers, who: str, uniform: Any, normal: Any) -> None:
    """What a user writes with NumPy around a library's `uniform(out=)` and `normal(out=)`."""
    out, flags = buffer(), buffer(bool)
    means, stddevs, chances = around(1), around(2), around(0.3)

    def each_normal() -> None:
        normal(out=out)
        np.add(np.multiply(out, stddevs, out=out), means, out=out)

    def bernoulli(p: float | Reals) -> None:
        uniform(out=out)
        np.less(out, p, out=flags)

    def log_uniform() -> None:
        uniform(out=out)
        np.exp(np.multiply(out, np.log(1000), out=out), out=out)

    def truncated_normal() -> None:
        normal(out=out)
        out.compress((out >= -1) & (out <= 2))

    def add_sphere(dimensions: int) -> None:
        points = out[: IN_CACHE // dimensions * dimensions].reshape(-1, dimensions)

        def sphere() -> None:
            normal(out=points)
            scales = 1 / np.sqrt(np.einsum("ij,ij->i", points, points))
            np.multiply(points, scales[:, None], out=points)

        peers.add(who, f"sphere {dimensions}", sphere, points.size)

    peers.add(who, "each normal", each_normal)
    peers.add(who, "bernoulli", lambda: bernoulli(0.3))
    peers.add(who, "each bernoulli", lambda: bernoulli(chances))
    peers.add(who, "log uniform", log_uniform)
    kept = round(IN_CACHE * (NormalDist().cdf(2) - NormalDist().cdf(-1)))
    peers.add(who, "truncated normal -1 to 2", truncated_normal, kept)
    add_sphere(3)
    add_sphere(16)


def add_numpy(peers: Peers) -> None:
    rng, n = np.random.default_rng(1), IN_CACHE
    out, floats = buffer(), buffer(np.float32)
    weights, chances = around(1, 1000) / around(1, 1000).sum(), around(0.3)
    few, many = around(4), around(100)
    short, long = around(20).astype(np.int64), around(1000).astype(np.int64)
    calls = {
        "uniform float": lambda: rng.random(dtype=np.float32, out=floats),
        "uniform double": lambda: rng.random(out=out),
        "normal float": lambda: rng.standard_normal(dtype=np.float32, out=floats),
        "normal double": lambda: rng.standard_normal(out=out),
        "exponential float": lambda: rng.standard_exponential(dtype=np.float32, out=floats),
        "exponential double": lambda: rng.standard_exponential(out=out),
        "lognormal": lambda: rng.lognormal(1, 0.5, n),
        "weibull 1.5": lambda: rng.weibull(1.5, n),
        "gamma 2.5": lambda: rng.standard_gamma(2.5, out=out),
        "gamma 0.5": lambda: rng.standard_gamma(0.5, out=out),
        "beta 2, 5": lambda: rng.beta(2, 5, n),
        "chi squared 5": lambda: rng.chisquare(5, n),
        "student t 5": lambda: rng.standard_t(5, n),
        "integers": lambda: rng.integers(0, 1000, n, dtype=np.int32),
        "integers below 10^12": lambda: rng.integers(0, 10**12, n),
        "poisson 4": lambda: rng.poisson(4, n),
        "poisson 100": lambda: rng.poisson(100, n),
        "binomial 20, 0.3": lambda: rng.binomial(20, 0.3, n),
        "binomial 1000, 0.3": lambda: rng.binomial(1000, 0.3, n),
        "geometric 0.3": lambda: rng.geometric(0.3, n),
        "negative binomial 3, 0.3": lambda: rng.negative_binomial(3, 0.3, n),
        "each poisson 4": lambda: rng.poisson(few),
        "each poisson 100": lambda: rng.poisson(many),
        "each binomial 20, 0.3": lambda: rng.binomial(short, chances),
        "each binomial 1000, 0.3": lambda: rng.binomial(long, chances),
        "choice of 1000": lambda: rng.choice(1000, n, p=weights),
        "permutation": lambda: rng.permutation(n),
        "shuffle": lambda: rng.shuffle(out),
        "without replacement from 10^6": lambda: rng.choice(10**6, n, replace=False),
        "without replacement from 10^9": lambda: rng.choice(10**9, n, replace=False),
        "multinomial 20": lambda: rng.multinomial(20, SHARES, POINTS),
        "multinomial 1000": lambda: rng.multinomial(1000, SHARES, POINTS),
        "dirichlet 2.5": lambda: rng.dirichlet(2.5 * MEAN, POINTS),
        "multivariate normal": lambda: rng.multivariate_normal(
            MEAN, COVARIANCE, POINTS, check_valid="ignore", method="cholesky"
        ),
    }
    for work, call in calls.items():
        peers.add("NumPy", work, call)
    add_composed(peers, "NumPy", rng.random, rng.standard_normal)


def add_randompack(peers: Peers) -> None:
    try:
        rng = importlib.import_module("randompack").Rng()
    except ImportError:
        return
    peers.versions.append(f"randompack {importlib.metadata.version('randompack')}")
    rng.seed(1)
    n = IN_CACHE
    out, floats, ints, longs = map(buffer, ("f8", "f4", "i4", "i8"))
    points, columns = out.reshape(POINTS, CATEGORIES), buffer().reshape(CATEGORIES, POINTS)

    def dirichlet() -> None:
        for shape, column in zip(2.5 * MEAN, columns, strict=True):
            rng.gamma(shape=shape, out=column)
        np.multiply(columns, 1 / columns.sum(0), out=points.T)

    def geometric() -> None:
        rng.exp(scale=-1 / np.log(0.7), out=out)
        np.copyto(longs, out, casting="unsafe")

    calls = {
        "uniform float": lambda: rng.unif(out=floats),
        "uniform double": lambda: rng.unif(out=out),
        "normal float": lambda: rng.normal(out=floats),
        "normal double": lambda: rng.normal(out=out),
        "exponential float": lambda: rng.exp(out=floats),
        "exponential double": lambda: rng.exp(out=out),
        "lognormal": lambda: rng.lognormal(mu=1, sigma=0.5, out=out),
        "weibull 1.5": lambda: rng.weibull(shape=1.5, scale=2, out=out),
        "gamma 2.5": lambda: rng.gamma(shape=2.5, out=out),
        "gamma 0.5": lambda: rng.gamma(shape=0.5, out=out),
        "beta 2, 5": lambda: rng.beta(a=2, b=5, out=out),
        "chi squared 5": lambda: rng.chi2(nu=5, out=out),
        "student t 5": lambda: rng.t(nu=5, out=out),
        "integers": lambda: rng.int(0, 999, out=ints),
        "integers below 10^12": lambda: rng.int(0, 10**12 - 1, out=longs),
        "geometric 0.3": geometric,
        "dirichlet 2.5": dirichlet,
        "permutation": lambda: rng.perm(n, out=ints),
        "without replacement from 10^6": lambda: rng.sample(10**6, n, out=ints),
        "without replacement from 10^9": lambda: rng.sample(10**9, n, out=ints),
        "multivariate normal": lambda: rng.mvn(Sigma=COVARIANCE, mu=MEAN, out=points),
    }
    for work, call in calls.items():
        peers.add("randompack", work, call)
    add_composed(peers, "randompack", rng.unif, rng.normal)


def add_mkl(peers: Peers, mkl: Mkl) -> None:
    def add(work: str, function: str, *parameters: object, methods: int = 1) -> None:
        for method in range(methods):
            peers.add(mkl.who, work, mkl.fill(function, method, IN_CACHE, *parameters))

    zero, one = ctypes.c_float(0), ctypes.c_float(1)
    add("uniform float", "vsRngUniform", zero, one)
    add("uniform double", "vdRngUniform", 0.0, 1.0)
    add("normal float", "vsRngGaussian", zero, one, methods=3)
    add("normal double", "vdRngGaussian", 0.0, 1.0, methods=3)
    add("exponential float", "vsRngExponential", zero, one)
    add("exponential double", "vdRngExponential", 0.0, 1.0)
    add("lognormal", "vdRngLognormal", 1.0, 0.5, 0.0, 1.0, methods=2)
    add("weibull 1.5", "vdRngWeibull", 1.5, 0.0, 2.0)
    add("gamma 2.5", "vdRngGamma", 2.5, 0.0, 1.0)
    add("gamma 0.5", "vdRngGamma", 0.5, 0.0, 1.0)
    add("beta 2, 5", "vdRngBeta", 2.0, 5.0, 0.0, 1.0)
    add("chi squared 5", "vdRngChiSquare", 5)
    add("integers", "viRngUniform", 0, 1000)
    add("bernoulli", "viRngBernoulli", 0.3)
    add("poisson 4", "viRngPoisson", 4.0)
    add("poisson 100", "viRngPoisson", 100.0)
    add("binomial 20, 0.3", "viRngBinomial", 20, 0.3)
    add("binomial 1000, 0.3", "viRngBinomial", 1000, 0.3)
    add("geometric 0.3", "viRngGeometric", 0.3)
    add("negative binomial 3, 0.3", "viRngNegbinomial", 3.0, 0.3)
    for mean in (4, 100):
        approximation = mkl.fill("viRngPoisson", 1, IN_CACHE, float(mean))
        peers.add(f"{mkl.who} POISNORM", f"poisson {mean}", approximation)
        add(f"each poisson {mean}", "viRngPoissonV", around(mean))
    for trials in (20, 1000):
        call = mkl.fill("viRngMultinomial", 0, POINTS, trials, CATEGORIES, SHARES)
        peers.add(mkl.who, f"multinomial {trials}", call)
    factor = np.linalg.cholesky(COVARIANCE)
    for method in range(3):
        call = mkl.fill("vdRngGaussianMV", method, POINTS, CATEGORIES, 0, MEAN, factor)
        peers.add(mkl.who, "multivariate normal", call)

    def add_truncated(low: int, high: int) -> None:
        uniform = mkl.fill("vdRngUniform", 0, IN_CACHE, *map(NormalDist().cdf, (low, high)))

        within_4_ulp = ctypes.c_longlong(1)  # VML_LA, which is as accurate as we are

        def by_inverse_cdf() -> None:
            uniform()
            mkl.library.vmdCdfNormInv(IN_CACHE, mkl.out, mkl.out, within_4_ulp)

        peers.add(mkl.who, f"truncated normal {low} to {high}", by_inverse_cdf)

    add_truncated(-1, 2)
    add_truncated(3, 9)


def add_sampler_peers(peers: Peers) -> None:
    add_numpy(peers)
    add_randompack(peers)
    for mkl in peers.mkl:
        add_mkl(peers, mkl)
