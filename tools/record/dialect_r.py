"""R's calls, made in an Rscript process that runs for the whole recording."""

import math
import random
import re
import struct
import subprocess
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transcript import ArgumentMaker, PeerState, Refused, Transcript

# Reads a function's text and its arguments; writes whether R refused, the results and the state.
# Numbers travel as binary doubles, since R's parser may round them.
SERVER = """
input <- file("stdin", "rb")
output <- file("/dev/stdout", "wb", raw = TRUE)
receive <- function() readBin(input, "double", readBin(input, "double"))
send <- function(x) writeBin(as.double(c(length(x), x)), output)
set.seed(1)
while (length(count <- readBin(input, "double"))) {
  call <- eval(parse(text = intToUtf8(receive())))
  arguments <- lapply(seq_len(count), function(i) receive())
  before <- .Random.seed
  result <- tryCatch(do.call(call, arguments), warning = identity, error = identity)
  refused <- inherits(result, "condition")
  if (refused) .Random.seed <- before
  send(refused)
  send(if (!refused) result)
  send(ifelse(is.na(.Random.seed), -2^31, .Random.seed))
  flush(output)
}
"""

QUIET_KIND = 'suppressWarnings(RNGkind(sample.kind = if (rounding) "Rounding" else "Rejection"))'
SAMPLE = "sample.int(n, size, replace == 1, if (length(prob)) prob)"

# A name that ends in _each is replayed one value at a time, and one in _double into doubles.
# One in _quiet is too, and R's warning about the NaNs among its values is no refusal.
# Each of sample's algorithms has its own name in DRAWS, so that its values are counted apart.
FUNCTIONS = {
    "set_seed": "set.seed",
    "set_rounding": f"function(rounding) {{ {QUIET_KIND}; NULL }}",
    "runif": "runif",
    "rnorm": "rnorm",
    "rexp": "rexp",
    "rgamma": "rgamma",
    "rgamma_scale": "function(n, shape, scale) rgamma(n, shape, scale = scale)",
    "rpois": "rpois",
    "rbinom": "rbinom",
    "rlnorm": "rlnorm",
    "rweibull": "rweibull",
    "rchisq": "rchisq",
    "rchisq_ncp": "rchisq",
    "rt": "rt",
    "rt_ncp": "rt",
    "rt_ncp_each": "function(n, ...) vapply(seq_len(n), function(i) rt(1, ...), 0)",
    "rbeta": "rbeta",
    "rbeta_ncp": "rbeta",
    "rbeta_ncp_each": "function(n, ...) vapply(seq_len(n), function(i) rbeta(1, ...), 0)",
    "rgeom": "rgeom",
    "rnbinom": "rnbinom",
    "rnbinom_mu": "function(n, size, mu) rnbinom(n, size, mu = mu)",
    "rmultinom": "rmultinom",
    "sample": f"function(size, n, replace, prob) {SAMPLE}",
}
COUNTS = ("rpois", "rbinom", "rgeom", "rnbinom", "rnbinom_mu", "rmultinom", "sample")
LOAD = """function(position, key) {
  words <- suppressWarnings(as.integer(ifelse(key < 2^31, key, key - 2^32)))
  .Random.seed <<- c(.Random.seed[1], as.integer(position), words)
  NULL
}"""

INT_MAX = 2**31 - 1
LAST_WORD = 2**32 - 1
INF = math.inf
NAN = math.nan


class R:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            ["Rscript", "--vanilla", "-e", SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        letters = self._run("function() utf8ToInt(R.version.string)")
        self.version = "".join(chr(int(letter)) for letter in letters)

    def call(self, name: str, *args: Any) -> Any:
        base = "sample" if "sample" in name else re.sub("_(each|double|quiet)$", "", name)
        function = FUNCTIONS.get(name, FUNCTIONS[base])
        if name.endswith("_quiet"):
            function = f"function(...) suppressWarnings(({function})(...))"
        values = self._run(function, *args)
        if base in COUNTS and not name.endswith(("_double", "_quiet")):
            return values.astype(np.int64)
        return np.where(np.isnan(values), NAN, values)

    def state(self) -> PeerState:
        kinds, position = self._seed[:2]
        return PeerState(self._seed[2:] % 2**32, int(position), rounding=bool(kinds < 10000))

    def load(self, key: list[int], position: int) -> None:
        self._run(LOAD, position, key)

    def _run(self, function: str, *args: Any) -> NDArray[np.float64]:
        assert self._process.stdin
        self._process.stdin.write(struct.pack("d", len(args)))
        for argument in (list(function.encode()), *args):
            vector = np.array(argument, dtype=np.float64).ravel()
            self._process.stdin.write(struct.pack("d", len(vector)) + vector.tobytes())
        self._process.stdin.flush()
        refused, values = self._receive(), self._receive()
        self._seed = self._receive().astype(np.int64)
        if refused[0]:
            raise Refused
        return values

    def _receive(self) -> NDArray[np.float64]:
        assert self._process.stdout
        (length,) = struct.unpack("d", self._process.stdout.read(8))
        return np.frombuffer(self._process.stdout.read(8 * int(length)), dtype=np.float64)


def make_peer() -> R:
    return R()


def spread(rng: random.Random, low: float, high: float) -> float:
    """Even on a logarithmic scale."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def weights(rng: random.Random, count: int) -> list[int] | list[float]:
    """Half of the time small integers, for their ties and zeros."""
    if count > 40 and count % 2 or rng.random() < 0.5:
        return [1] + [rng.randrange(5) for _ in range(count - 1)]
    return [rng.random() ** 3 for _ in range(count)]


def uniform(rng: random.Random, size: int) -> Sequence[Any]:
    low = rng.uniform(-9, 9)
    return rng.choice([(size, 0.0, 1.0), (size, low, low + spread(rng, 1e-9, 1e9))])


def normal(rng: random.Random, size: int) -> Sequence[Any]:
    return rng.choice([(size, 0.0, 1.0), (size, rng.uniform(-9, 9), spread(rng, 0.01, 100))])


def exponential(rng: random.Random, size: int) -> Sequence[Any]:
    return size, spread(rng, 1e-3, 1e3)


def gamma(rng: random.Random, size: int) -> Sequence[Any]:
    low, high = rng.choice([(1e-3, 1), (1, 3.7), (3.7, 13), (13, 1e3), (1, 1e12)])
    return size, spread(rng, low, high), spread(rng, 0.1, 10)


def poisson(rng: random.Random, size: int) -> Sequence[Any]:
    return size, spread(rng, *rng.choice([(1e-3, 10), (10, 30), (10, 1e4), (10, 1e17)]))


def chance(rng: random.Random, trials: float) -> float:
    """A probability whose rarer outcome has a mean of any size."""
    rare = spread(rng, 0.01, trials / 2) / trials
    return rng.choice([rng.random(), rare, 1 - rare])


def binomial(rng: random.Random, size: int) -> Sequence[Any]:
    trials = float(round(spread(rng, 1, rng.choice([300, 1e5, INT_MAX - 1]))))
    return size, trials, chance(rng, trials)


def huge_binomial(rng: random.Random, size: int) -> Sequence[Any]:
    trials = float(round(spread(rng, INT_MAX, rng.choice([1e11, 1e15, 1e20]))))
    return size, trials, chance(rng, trials)


def weibull(rng: random.Random, size: int) -> Sequence[Any]:
    return size, spread(rng, *rng.choice([(0.2, 5), (1e-3, 1e3)])), spread(rng, 0.1, 10)


def degrees(rng: random.Random, size: int) -> Sequence[Any]:
    return size, 2 * gamma(rng, size)[1]


def beta(rng: random.Random, size: int) -> Sequence[Any]:
    ranges = [(1e-3, 1), (0.3, 3), (1, 100), (1, 1e12)]
    return size, spread(rng, *rng.choice(ranges)), spread(rng, *rng.choice(ranges))


def noncentral(central: ArgumentMaker) -> ArgumentMaker:
    return lambda rng, size: (*central(rng, size), 2 * poisson(rng, size)[1])


def geometric(rng: random.Random, size: int) -> Sequence[Any]:
    return size, rng.choice([1 - rng.random(), spread(rng, 1e-3, 1), spread(rng, 1e-15, 1)])


def negative_binomial_mu(rng: random.Random, size: int) -> Sequence[Any]:
    return size, gamma(rng, size)[1], spread(rng, 0.01, rng.choice([30, 1e3, 1e12]))


def negative_binomial(rng: random.Random, size: int) -> Sequence[Any]:
    _, successes, mean = negative_binomial_mu(rng, size)
    return size, successes, successes / (successes + mean)


def multinomial(rng: random.Random, size: int) -> Sequence[Any]:
    prob = weights(rng, rng.randint(1, rng.choice([4, 12, 300 if size > 2500 else 20])))
    rng.shuffle(prob)
    trials = float(round(spread(rng, 1, rng.choice([30, 3000, INT_MAX]))))
    return -(-size // len(prob)), trials, prob


def replacing(rng: random.Random, size: int) -> Sequence[Any]:
    return size, round(spread(rng, 1, rng.choice([1e5, 4.5e15]))), 1, []


def pooled(rng: random.Random, size: int) -> Sequence[Any]:
    return size, size + rng.choice([0, round(spread(rng, 1, 3e5))]), 0, []


def hashed(rng: random.Random, size: int) -> Sequence[Any]:
    return size, round(spread(rng, 1e7 + 1, rng.choice([2e7, 4.5e15]))), 0, []


def weighted(rng: random.Random, size: int) -> Sequence[Any]:
    count = rng.randint(1, 200 if size > 2500 else 20)
    return size, count, 1, weights(rng, count)


def aliased(rng: random.Random, size: int) -> Sequence[Any]:
    count = rng.randint(400, 12000) if size > 2500 else 301
    return size, count, 1, weights(rng, count)


def weighted_once(rng: random.Random, size: int) -> Sequence[Any]:
    prob = weights(rng, size // 20 + 1 if size > 2500 else size % 40 + 1)
    positives = sum(weight > 0 for weight in prob)
    return rng.randint(positives // 2, positives), len(prob), 0, prob


DRAWS: dict[str, ArgumentMaker] = {
    "runif": uniform,
    "runif_each": uniform,
    "rnorm": normal,
    "rnorm_each": normal,
    "rexp": exponential,
    "rexp_each": exponential,
    "rgamma": gamma,
    "rgamma_each": gamma,
    "rgamma_scale": gamma,
    "rpois": poisson,
    "rpois_each": poisson,
    "rpois_double": poisson,
    "rbinom": binomial,
    "rbinom_each": binomial,
    "rbinom_double": huge_binomial,
    "rlnorm": normal,
    "rlnorm_each": normal,
    "rweibull": weibull,
    "rweibull_each": weibull,
    "rchisq": degrees,
    "rchisq_each": degrees,
    "rchisq_ncp": noncentral(degrees),
    "rchisq_ncp_each": noncentral(degrees),
    "rt": degrees,
    "rt_each": degrees,
    "rt_ncp": lambda rng, size: (*degrees(rng, size), rng.uniform(-9, 9)),
    "rbeta": beta,
    "rbeta_each": beta,
    "rbeta_ncp": noncentral(beta),
    "rgeom": geometric,
    "rgeom_each": geometric,
    "rgeom_double": geometric,
    "rnbinom": negative_binomial,
    "rnbinom_each": negative_binomial,
    "rnbinom_double": negative_binomial,
    "rnbinom_mu": negative_binomial_mu,
    "rnbinom_mu_each": negative_binomial_mu,
    "rnbinom_mu_double": negative_binomial_mu,
    "rmultinom": multinomial,
    "sample_replacing": replacing,
    "sample_each": replacing,
    "sample_pooled": pooled,
    "sample_hashed": hashed,
    "sample_weighted": weighted,
    "sample_aliased": aliased,
    "sample_weighted_once": weighted_once,
}


def record_domains(t: Transcript) -> None:
    """Refusals, and the parameters that give a constant."""
    for seed in (0, -1, INT_MAX, -INT_MAX, INT_MAX + 1, -INT_MAX - 1, 2**32 + 1):
        t.call("set_seed", seed)
    special = (-INF, -1.0, 0.0, 1.0, INF, NAN)
    for first in special:
        t.call("rexp", 2, first)
        t.call("rpois", 2, first)
        for second in special:
            for name in ("runif", "rnorm", "rgamma", "rgamma_scale"):
                t.call(name, 1, first, second)
            for name in ("rlnorm", "rweibull", "rbeta", "rchisq_ncp", "rt_ncp"):
                t.call(name, 2, first, second)
            t.call("rnbinom_mu_double", 2, first, second)
        for name in ("rchisq", "rt", "rgeom"):
            t.call(name, 2, first)
        t.call("rnbinom_double", 2, first, 0.5)
        t.call("rnbinom", 2, 3.0, first)
        for parameters in ((first, 1.0, 1.0), (1.0, first, 1.0), (0.0, 0.0, first)):
            t.call("rbeta_ncp", 2, *parameters)
        t.call("rmultinom", 2, first, [1, 2])
        t.call("rmultinom", 2, 5.0, [1.0, first, 1.0])
        t.call("rbinom", 2, first, 0.5)
        t.call("rbinom", 2, 7.0, first)
    t.call("runif", 2, -1e308, 1e308)
    t.call("rexp", 2, 5e-324)
    t.call("rbinom", 2, 2.5, 0.5)
    for name in ("rchisq", "rt", "rgeom_double"):
        t.call(name, 2, 5e-324)
    for name in ("rchisq_ncp", "rnbinom_double", "rnbinom_mu"):
        t.call(name, 2, 3.0, 5e-324)
    t.call("rnbinom_mu_double", 2, 5e-324, 3.0)
    t.call("rbeta_ncp", 2, 1.0, 1e308, 1.0)
    for trials in (-0.5, 2.7, INT_MAX + 0.5, INT_MAX + 1.0):
        t.call("rmultinom", 2, trials, [1, 2, 3])
    for shares in ([], [0, 0], [3], [0, 1, 0], [1e308, 1e308], [1.0, 1e-30, 1e-30], [5e-324] * 3):
        t.call("rmultinom", 2, 5.0, shares)
    for size, n in ((0, 0), (1, 0), (0, -1), (3, 2), (1, 45 * 10**14), (1, 45 * 10**14 + 1)):
        t.call("sample", size, n, 0, [])
        t.call("sample", size, n, 1, [])
    for prob in ([1, 2], [0, 0, 0], [0, 1, 0], [1, -1, 1], [1.0, NAN, 1.0], [1.0, INF, 1.0]):
        t.call("sample", 2, 3, 0, prob)
        t.call("sample", 2, 3, 1, prob)
    t.call("sample", 3, 3, 0, [1e308, 1e308, 1.0])


def record_branches(t: Transcript) -> None:
    """Both sides of each threshold, with enough values to reach the rare tests."""
    for shape in (1e-300, 0.5, 0.999, 1.0, 3.686, 3.687, 13.022, 13.023, 1e300):
        t.call("rgamma", 4000, shape, 3.0)
    for mean in (1e-300, 9.999, 10.0, 11.2, 40.0, 2.0**31, 2.0**62):
        t.call("rpois", 4000, mean)
    t.call("rpois_double", 100, 1e300)
    for trials, prob in ((59, 0.5), (60, 0.5), (61, 0.51), (200, 0.4), (1000, 0.7), (10**6, 3e-5)):
        t.call("rbinom", 4000, float(trials), prob)
    for size in (INT_MAX - 1.0, float(INT_MAX), 1e12, 2.0**53, 2.0**62):
        for prob in (1e-30, 2 / size, 99 / size, 5000 / size, 0.5, 0.995, 1 - 99 / size):
            t.call("rbinom", 100, size, prob)
    t.call("rbinom_double", 20, 1e300, 0.3)
    for prob in (8e-8, 1e-7, 0.3, 1 - 1e-7):  # around the width from which a guess is trusted
        t.call("rbinom", 3000, 1e12, prob)
    t.call("sample", 3000, 90, 1, [i * i % 7 for i in range(90)])
    t.call("sample", 300, 350, 0, [i * i % 11 for i in range(350)])
    t.call("sample", 90, 90, 0, [0.5**i for i in range(90)])  # shares below the sums' rounding


# Each branch of the calls that are built on other variates, and the parameters that overflow.
COMPOUND_BRANCHES: dict[str, list[Sequence[Any]]] = {
    "rlnorm": [(0.0, 1.0), (0.0, 400.0)],
    "rweibull": [(shape, 3.0) for shape in (5e-324, 2e-3, 0.5, 1.0, 2.0, 1e300)],
    "rchisq": [(1.0,), (2.0,), (10.0,), (30.0,)],
    "rchisq_ncp": [(0.0, 3.0), (1.0, 19.99), (5.0, 20.0), (5.0, 0.0), (1.0, 1e300)],
    "rt": [(0.01,), (1.0,), (2.0,), (10.0,), (30.0,), (INF,)],
    "rt_ncp": [(1.0, 0.0), (5.0, -2.0)],
    "rbeta": [
        *((2.0, 5.0), (5.0, 2.0), (1.001, 1.001), (1e200, 1e200), (1e308, 1e308), (2.0, 1e308)),
        *((1.0, 1.0), (0.5, 3.0), (3.0, 0.5), (1e-3, 2e-3), (5e-324, 1.0), (1e308, 0.5)),
        (0.0, 0.0),
    ],
    "rbeta_ncp": [(2.0, 5.0, 3.0), (1e-3, 1e-3, 0.0)],
    "rgeom": [(1.0,), (0.5,), (0.1,), (1e-3,), (1e-10,), (1e-17,)],
    "rgeom_quiet": [(1e-308,)],
    "rnbinom": [(1e-3, 0.5), (0.5, 0.05), (3.0, 0.5), (10.0, 0.5), (50.0, 0.01), (3.0, 1e-10)],
    "rnbinom_quiet": [(2.0, 1e-308)],
    "rnbinom_mu": [(0.5, 3.0), (5.0, 10.0), (1e12, 9.9999999), (INF, 4.0), (INF, 1e12)],
    "rmultinom": [
        (1.0, [1, 2, 3]),
        (20.0, [1, 0, 7, 2, 0]),
        (150.0, [1, 1, 1, 1]),
        (3000.0, [7, 2, 1]),
        (1e9, [0.3, 1e-9, 0.6, 0.1]),
        (float(INT_MAX), [1e-9, 1.0, 1.0]),
    ],
}


def record_compound_branches(t: Transcript) -> None:
    for name, branches in COMPOUND_BRANCHES.items():
        for parameters in branches:
            t.call(name, max(2000, t.values_per_call), *parameters)
    t.call("rt_ncp_each", 9, 3.0, 1.0)
    t.call("rbeta_ncp_each", 9, 2.0, 3.0, 1.0)
    t.script(2**31, 0)  # a normal of 0, over a chi-squared of 0
    t.call("rt_quiet", 2, 1e-300)
    t.script(LAST_WORD, LAST_WORD)  # an infinite normal
    t.call("rnbinom_quiet", 2, 3.0, 0.5)
    t.script(LAST_WORD, LAST_WORD)
    t.call("rchisq_ncp_quiet", 2, 3.0, 40.0)


def record_extreme_words(t: Transcript) -> None:
    calls: list[tuple[Any, ...]] = [
        ("runif", 9, 0.0, 1.0),
        ("rnorm", 9, 0.0, 1.0),
        ("rnorm_each", 9, 0.0, 1.0),
        ("rexp", 9, 1.0),
        ("rgamma", 4, 1.0, 1.0),
        ("rpois", 9, 9.9),
        ("rpois_double", 4, 10.0),
        ("rbinom", 9, 2e9, 1.45e-8),
        ("rbinom", 4, 60.0, 0.5),
        ("rbinom", 9, 3e9, 1e-9),
        ("rbinom", 9, 3e9, 0.999),
        ("rbinom", 12, 3e9, 0.3),
        ("rbinom", 12, 1e12, 1e-7),
        ("rlnorm", 9, 0.0, 1.0),
        ("rweibull", 40, 2.0, 1.0),
        ("rt", 40, 3.0),
        ("rbeta", 40, 2.0, 5.0),
        ("rbeta", 40, 0.5, 0.01),
        ("rgeom", 40, 0.3),
        ("rmultinom", 4, 100.0, [1, 5, 4]),
    ]
    tail_edge = int(0.075 * 2**32)
    for words in (
        (0, 0, 1, 0, 2, 2**31, 2**31 + 1, 2**31 - 1, 2**30, 0, 0, LAST_WORD),
        (LAST_WORD, 0, LAST_WORD, LAST_WORD - 99, LAST_WORD, LAST_WORD),
        [
            w
            for step in (-32, 0, 32)
            for w in (tail_edge + step, 7, LAST_WORD - tail_edge + step, 7)
        ],
    ):
        for call in calls:
            t.script(*words)
            t.call(*call)
    for prob in (1e-8, 1.1e-8, 1.2e-8):  # masses whose rounded sum may fall short of the uniform
        t.script(LAST_WORD)
        t.call("rbinom", 2, 2e9, prob)
    t.script(2**31)  # the rounding of the masses decides between 6 and 7
    t.call("rpois", 1, 6.6696370745497715)
    t.script(4027286465)  # R's search runs up against the size, and stays there
    t.call("rbinom", 1, 3e9, 0.995)


def record_samples(t: Transcript) -> None:
    for bits in (0, 1, 15, 16, 31, 32, 47, 48):
        for n in (2**bits, 2**bits + 1):
            t.call("sample", 20, n, 1, [])
    for n in (INT_MAX, 2**49 + 1, 2**49 + 2, 2**50 + 2, 2**50 + 3, 2**51 + 5, 2**51 + 6):
        t.call("sample", 20, n, 1, [])
    for size, n in ((1, 1), (2, 2), (700, 700), (700, 90_000), (9000, 10**7), (9000, 10**7 + 1)):
        t.call("sample", size, n, 0, [])
    for count in (200, 201):
        t.call("sample", 300, count, 1, [1] * count)
    t.call("sample", 33, 33, 0, [1] * 33)
    t.call("sample", 1, 201, 0, [1] * 201)
    t.script(*[0] * 300)
    t.call("sample", 3, 2 * 10**7, 0, [])
    for size, n, prob in ((2, 2**40, []), (2, 7, []), (2, 4, [1, 0, 2, 0])):
        t.script(*[LAST_WORD] * 4)
        t.call("sample", size, n, 1, prob)


def record(t: Transcript) -> None:
    record_domains(t)
    record_branches(t)
    record_compound_branches(t)
    record_extreme_words(t)
    reseeds: dict[str, ArgumentMaker] = {
        "set_seed": lambda rng, _: [rng.randint(-INT_MAX, INT_MAX)]
    }
    samples = {name: maker for name, maker in DRAWS.items() if name.startswith("sample")}
    for rounding, draws in ((0, DRAWS), (1, samples)):
        t.call("set_rounding", rounding)
        record_samples(t)
        if t.values_per_call:
            t.call("sample", 5_000_001, 10**7 + 1, 0, [])  # over half of n, so pooled after all
        t.mix({f"rounding_{name}" if rounding else name: draws[name] for name in draws}, reseeds)
