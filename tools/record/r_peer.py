"""R's calls, made in an Rscript process that runs for the whole recording."""

import math
import re
import struct
import subprocess
from typing import Any

import numpy as np
from numpy.typing import NDArray
from transcript import PeerState, Refused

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
# Each of sample's algorithms has its own name, so that its values are counted apart.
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
        return np.where(np.isnan(values), math.nan, values)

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
