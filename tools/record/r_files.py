"""Records tests/fixtures/r, the first inputs of the fuzzer. Needs Rscript on PATH.

Each file's header has the version of R that wrote it.
"""

import subprocess
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "r"
SCRIPT = """
set.seed(1)
usual <- .Random.seed
set.seed(1, "L'Ecuyer-CMRG")
short <- .Random.seed
e <- new.env(size = 2)
e$self <- e
e$seed <- short
f <- compiler::cmpfun(local(function(x, ...) if (x) function() stats::sd(x) else sum, e))
things <- list(
  f, 1:9, 1i, NA, "a b\\n", sum, asNamespace("stats"), new("externalptr"),
  structure(1, seed = short), asS4(short), setNames(list(short), 5), serialize(short, NULL),
  .Internal(wrap_meta(short, 0L, 0L)))
save(things, .Random.seed, file = "workspace.RData", compress = FALSE)
saveRDS(things, "ascii.rds", ascii = TRUE, version = 2, compress = FALSE)
writeBin(serialize(cbind(usual, usual), NULL, xdr = FALSE), "native.rds")
"""

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    subprocess.run(["Rscript", "-"], input=SCRIPT, text=True, cwd=FOLDER, check=True)
