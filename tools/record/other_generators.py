"""Records tests/fixtures/other_generators.txt: the generators that need no dialect of their own.

Needs ruby, php and octave-cli on PATH, and GSL's shared library.
"""

import ctypes
import ctypes.util
import subprocess
from pathlib import Path

FIXTURE = Path(__file__).resolve().parents[2] / "tests" / "fixtures" / "other_generators.txt"
COUNT = 1000
SEEDS = (0, 1, 1234, 2**31, 2**32 - 1)

RUBY = ("ruby", "-e")
PHP = ("php", "-r")
OCTAVE = ("octave-cli", "--no-history", "--eval")
VERSIONS = {
    "Ruby": (RUBY, "print RUBY_VERSION"),
    "PHP": (PHP, "echo PHP_VERSION;"),
    "Octave": (OCTAVE, "disp(OCTAVE_VERSION)"),
}
# Each prints COUNT values from SEED.
SCRIPTS = {
    "ruby_rand": (RUBY, "r = Random.new(SEED); COUNT.times { puts r.rand }"),
    "ruby_rand_100": (RUBY, "r = Random.new(SEED); COUNT.times { puts r.rand(100) }"),
    "ruby_rand_3e9": (RUBY, "r = Random.new(SEED); COUNT.times { puts r.rand(3 * 10**9) }"),
    "ruby_shuffle": (RUBY, "puts (0...COUNT).to_a.shuffle(random: Random.new(SEED))"),
    "php_mt_rand": (PHP, "mt_srand(SEED); for ($i = 0; $i < COUNT; $i++) echo mt_rand(), ' ';"),
    "octave_rand": (OCTAVE, "rand('twister', SEED); printf('%.17g ', rand(1, COUNT))"),
}


def run(program: tuple[str, ...], script: str) -> list[str]:
    return subprocess.check_output([*program, script], text=True).split()


def gsl_words(gsl: ctypes.CDLL, seed: int) -> list[str]:
    gsl.gsl_rng_alloc.restype = ctypes.c_void_p
    gsl.gsl_rng_get.restype = ctypes.c_ulong
    rng = ctypes.c_void_p(gsl.gsl_rng_alloc(ctypes.c_void_p.in_dll(gsl, "gsl_rng_mt19937")))
    gsl.gsl_rng_set(rng, ctypes.c_ulong(seed))
    words = [str(gsl.gsl_rng_get(rng)) for _ in range(COUNT)]
    gsl.gsl_rng_free(rng)
    return words


def main() -> None:
    gsl = ctypes.CDLL(ctypes.util.find_library("gsl"))
    versions = [f"{name} {run(*command)[0]}" for name, command in VERSIONS.items()]
    versions.append(f"GSL {(ctypes.c_char_p.in_dll(gsl, 'gsl_version').value or b'').decode()}")
    lines = [f"# {', '.join(versions)}", f"# CALL SEED, then the first two and the last of {COUNT}"]
    for seed in SEEDS:
        drawn = {
            name: run(program, script.replace("SEED", str(seed)).replace("COUNT", str(COUNT)))
            for name, (program, script) in SCRIPTS.items()
        }
        drawn["gsl_rng_get"] = gsl_words(gsl, seed)
        lines += [f"{name} {seed} {v[0]} {v[1]} {v[COUNT - 1]}" for name, v in drawn.items()]
    FIXTURE.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
