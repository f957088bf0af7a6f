"""R's calls that are built on other variates, against Rscript."""

import subprocess

import numpy as np
import pytest
import torch
import twistate


def from_r(calls):
    """The values of the calls, one after another from seed 5."""
    script = f"set.seed(5); writeLines(sprintf('%a', as.double(c({', '.join(calls)}))))"
    return list(
        map(float.fromhex, subprocess.check_output(["Rscript", "-e", script], text=True).split())
    )


def test_arguments_are_spelt_as_in_r():
    g, matrix = twistate.r.Generator(5), np.empty((3, 4), np.int64, "F")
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
        "rmultinom(4, 50, 1:3)": g.rmultinom(None, 50, [1, 2, 3], out=matrix).ravel("F"),
        "rmultinom(1, 7, 1:2)": g.rmultinom(size=7, prob=[1, 2], out=np.empty(2, np.int64)),
        "runif(1)": g.runif(1),
    }
    assert np.concatenate(list(calls.values())).tolist() == from_r(calls)


@pytest.mark.filterwarnings("error")
def test_rmultinom_fills_tensors():
    g = twistate.r.Generator(5)
    vector, matrix = torch.empty(3, dtype=torch.int64), torch.empty(2, 3, dtype=torch.int64).T
    for out in vector, matrix:
        assert g.rmultinom(size=9, prob=[1, 2, 3], out=out) is out
    assert [*vector.tolist(), *matrix.T.ravel().tolist()] == from_r(["rmultinom(3, 9, 1:3)"])


def test_refusals_draw_nothing(refused):
    g = twistate.r.Generator(5)
    for text, call in {
        "prob or mu": lambda: g.rnbinom(3, 2),
        "not both": lambda: g.rnbinom(3, 2, 0.5, mu=1),
        "ask for doubles": lambda: g.rgeom(3, 1e-30),
        "must not be empty": lambda: g.rmultinom(3, 5, []),
        "one dimension": lambda: g.rmultinom(3, 5, [[1, 2]]),
        "a row for each": lambda: g.rmultinom(None, 5, [1, 2], out=np.empty(4, np.int64)),
        "transpose is not C": lambda: g.rmultinom(None, 5, [1, 2], out=np.empty((2, 2), np.int64)),
        "size or out": lambda: g.rmultinom(1, 5, [1, 2], out=np.empty(2, np.int64)),
        "n must": lambda: g.rmultinom(-1, 5, [1, 2]),
    }.items():
        with refused("invalid_argument", text):
            call()
    assert g.rmultinom(0, 5, [1, 2]).shape == (2, 0)
    assert g.snapshot() == twistate.r.Generator(5).snapshot()
