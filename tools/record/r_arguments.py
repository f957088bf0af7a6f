"""Random arguments for each of R's calls."""

import math
import random
from collections.abc import Sequence
from typing import Any

from transcript import ArgumentMaker

INT_MAX = 2**31 - 1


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
