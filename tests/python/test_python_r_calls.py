"""R's calls that are built on other variates, from Python and the command, against Rscript."""

import subprocess

import numpy as np
import pytest
import twistate


def from_r(calls):
    """The values of the calls, one after another from seed 5."""
    script = f"set.seed(5); writeLines(sprintf('%a', as.double(c({', '.join(calls)}))))"
    return list(
        map(float.fromhex, subprocess.check_output(["Rscript", "-e", script], text=True).split())
    )


def test_arguments_are_spelt_as_in_r():
    g = twistate.r.Generator(5)
    calls = {
        "rlnorm(3, sdlog = 2)": g.rlnorm(3, sdlog=2),
        "rweibull(3, 2, 5)": g.rweibull(3, 2, 5),
        "rchisq(3, 4)": g.rchisq(3, 4),
        "rchisq(3, 4, 7)": g.rchisq(3, 4, 7),
        "rt(1, 4)": [g.rt(df=4)],
        "rt(3, 4, ncp = 0)": g.rt(3, 4, ncp=0),
        "rbeta(3, 2, 5)": g.rbeta(shape1=2, shape2=5, out=np.empty(3)),
        "rbeta(3, 2, 5, 1)": g.rbeta(3, 2, 5, 1),
        "rgeom(3, 0.1)": g.rgeom(3, 0.1),
        "rnbinom(3, 2, 0.1)": g.rnbinom(3, 2, 0.1),
        "rnbinom(3, 2, mu = 1e30)": g.rnbinom(3, 2, mu=1e30, dtype=float),
        "rmultinom(1, 9, 1:3)": g.rmultinom(size=9, prob=[1, 2, 3]),
        "rmultinom(2, 50, 1:3)[3, ]": g.rmultinom(2, 50, [1, 2, 3])[2],
        "runif(1)": g.runif(1),
    }
    assert np.concatenate(list(calls.values())).tolist() == from_r(calls)


def test_refusals_draw_nothing(refused):
    g = twistate.r.Generator(5)
    for text, call in {
        "prob or mu": lambda: g.rnbinom(3, 2),
        "not both": lambda: g.rnbinom(3, 2, 0.5, mu=1),
        "ask for doubles": lambda: g.rgeom(3, 1e-30),
        "must not be empty": lambda: g.rmultinom(3, 5, []),
        "one dimension": lambda: g.rmultinom(3, 5, [[1, 2]]),
        "n must": lambda: g.rmultinom(-1, 5, [1, 2]),
    }.items():
        with refused("invalid_argument", text):
            call()
    assert g.rmultinom(0, 5, [1, 2]).shape == (2, 0)
    assert g.snapshot() == twistate.r.Generator(5).snapshot()


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("lognormal --mean 1 --stddev 2", "rlnorm(50, 1, 2)"),
        ("weibull --shape 2 --scale 3", "rweibull(50, 2, 3)"),
        ("chi-squared --degrees 3", "rchisq(50, 3)"),
        ("student-t --degrees 3", "rt(50, 3)"),
        ("beta --a 2 --b 5", "rbeta(50, 2, 5)"),
        ("geometric --p 0.25", "rgeom(50, 0.25)"),
        ("negative-binomial --successes 2.5 --p 0.25", "rnbinom(50, 2.5, 0.25)"),
        ("multinomial --trials 20 --weights 1,2,5", "rmultinom(50, 20, c(1, 2, 5))"),
    ],
)
def test_the_command(cli_path, kind, call):
    command = [cli_path, "draw", *kind.split(), "-n", "50", "--seed", "5", "--dialect", "r"]
    assert list(map(float, subprocess.check_output(command).split())) == from_r([call])
