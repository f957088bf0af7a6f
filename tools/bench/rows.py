"""What is compared with what, and the goals."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import dialect_peers
from peers import IN_CACHE, Key

Times = dict[Key, float]  # nanoseconds a value
GIGABYTE = 1 << 28
ANY_PEER = "(narrow )?(std|Boost)( .*)?|GSL|MKL( SFMT)?|PyTorch|NumPy|CPython|R|randompack"
AT_O2 = "(std|Boost) -O2"


class Result(NamedTuple):
    ours: float
    who: str
    theirs: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def on_kernel(who: str, kernel: str) -> str:
    return f"{who} on {kernel}"


@dataclass(frozen=True)
class Row:
    """Our time against the fastest of the peers whose names match `peers`."""

    title: str
    work: str
    peers: str = ANY_PEER
    goal: float | None = None
    ours: str = "twistate"
    count: int | None = None  # or else any that fits the cache
    our_work: str | None = None  # if it is not the peers'
    avx2_share: float = 0  # of the goal, if there is one on AVX2

    def fastest(self, times: Times, work: str, whom: str) -> tuple[float, str] | None:
        return min(
            (
                (ns, who)
                for (its_work, who, count), ns in times.items()
                if its_work == work
                and (count == self.count if self.count else count <= IN_CACHE)
                and re.fullmatch(whom, who)
            ),
            default=None,
        )

    def measure(self, times: Times) -> Result | None:
        ours = self.fastest(times, self.our_work or self.work, self.ours)
        theirs = self.fastest(times, self.work, self.peers)
        return Result(ours[0], theirs[1], theirs[0]) if ours and theirs else None

    def on_avx2(self) -> "Row":
        goal = max(1, self.goal * self.avx2_share) if self.goal and self.avx2_share else None
        return replace(self, ours=on_kernel(self.ours, "avx2"), goal=goal)


def words(
    title: str, peers: str = ANY_PEER, goal: float | None = None, ours: str = "twistate"
) -> Row:
    return Row(title, "words", peers, goal, ours, IN_CACHE)


ENGINE_ROWS = [
    words("Words", goal=6),
    words("Words through the GSL adapter", "GSL", ours="adapter"),
    Row("Words, 1 GB", "words", "memset", 1 / 1.4, count=GIGABYTE),
    words("Single draws, -O2", AT_O2, 2, "single draws -O2"),
    words("Single draws, native", "(std|Boost) native", 1, "single draws native"),
    Row("Fill of 16 words", "words", "single draws -O2", 1, count=16),
    words("Command line, raw words", "twistate", 1 / 1.5, "command line"),
    Row("64-bit words", "64-bit words", goal=6, avx2_share=1 / 2),
    Row("Single 64-bit draws", "64-bit words", goal=1.5, ours="single draws native"),
    Row("10^8 normals, two threads", "normal double", "twistate", 1.8, "two threads", 10**8),
    Row("Jump near 10^18", "jump"),
    Row("64-bit jump near 10^18", "64-bit jump", goal=10),
    Row("Next substream", "substream", goal=10),
    Row("Keyed stream", "keyed"),
]
# These have no line in the manual, which names only the fastest peer.
GOALS_AGAINST_ONE_PEER = [
    words("Words", "std -O2", 10),
    words("Words", AT_O2, 7),
    Row("Jump near 10^18", "jump", "Boost .*", 18),
    Row("Jump near 10^18", "jump", "MKL", 5),
    Row("uniform double, on MT19937", "numpy random", "NumPy", 8, our_work="uniform double"),
    *(
        Row(work, work, peers, goal)
        for work, peers, goal in [
            ("uniform float", "PyTorch", 10),
            ("uniform double", "Boost -O2", 6),
            ("uniform double", "32-bit Boost -O2", 6),
            ("normal float", "Boost -O2", 6),
            ("normal float", "MKL", 3),
            ("normal double", "Boost -O2", 3),
            ("normal double", "MKL", 1.5),
            ("integers", "std|Boost|GSL|MKL|NumPy", 5),
        ]
    ),
    *(
        Row(work, work, peers, goal, avx2_share=2 / 3)
        for work, peers, goal in [
            ("uniform double", "randompack", 1.3),
            ("normal double", "randompack", 1.4),
            ("exponential double", "randompack", 1.5),
            ("choice of 1000", "NumPy", 15),
        ]
    ),
]


@dataclass(frozen=True)
class Sampler:
    """One of our own. A peer's fill may use any engine, and its single draw uses ours."""

    work: str
    fill_goal: float | None = 2
    single_goal: float = 1

    def fill(self) -> Row:
        return Row(self.work, self.work, goal=self.fill_goal, avx2_share=2 / 3)

    def wide_fill(self) -> Row:
        return Row(f"{self.work}, 64", self.work, our_work=f"{self.work}, 64")

    def single(self, width: str = "") -> Row:
        work = f"{self.work}, single{width}"
        return Row(work, work, goal=self.single_goal, avx2_share=2 / 3)

    def short_fills(self, times: Times) -> list[Row]:
        """The slowest two lengths, since the slowest is nearly always 1."""
        work = f"{self.work}, short"
        fills = [(ns, who) for (w, who, _), ns in times.items() if w == work and "fills" in who]
        slowest = sorted(fills, reverse=True)[:2]
        return [Row(f"{self.work}, {who}", work, "single draws", 1, who) for _, who in slowest]


SAMPLERS = [
    Sampler("uniform float", None, 1.2),
    Sampler("uniform double", None, 1.2),
    Sampler("normal float", None, 1.5),
    Sampler("normal double", None, 1.5),
    Sampler("exponential float", None, 1.5),
    Sampler("exponential double", None, 1.5),
    Sampler("log uniform", None),
    Sampler("lognormal"),
    Sampler("weibull 1.5"),
    Sampler("truncated normal -1 to 2"),
    Sampler("truncated normal 3 to 9"),
    Sampler("gamma 2.5"),
    Sampler("gamma 0.5", 1.2),
    Sampler("beta 2, 5"),
    Sampler("chi squared 5"),
    Sampler("student t 5"),
    Sampler("integers", None, 1.2),
    Sampler("integers below 10^12", None, 1.2),
    Sampler("bernoulli", None, 1.2),
    Sampler("poisson 4", 10),
    Sampler("poisson 100", 5),
    Sampler("binomial 20, 0.3", 10),
    Sampler("binomial 1000, 0.3", 5),
    Sampler("geometric 0.3"),
    Sampler("negative binomial 3, 0.3"),
    Sampler("choice of 1000", None),
    Sampler("permutation"),
    Sampler("shuffle", None),
    Sampler("without replacement from 10^6"),
    Sampler("without replacement from 10^9"),
    Sampler("each normal"),
    Sampler("each bernoulli"),
    Sampler("each poisson 4"),
    Sampler("each poisson 100"),
    Sampler("each binomial 20, 0.3"),
    Sampler("each binomial 1000, 0.3"),
    Sampler("multinomial 20"),
    Sampler("multinomial 1000"),
    Sampler("dirichlet 2.5"),
    Sampler("multivariate normal"),
    Sampler("sphere 3"),
    Sampler("sphere 16"),
]
APPROXIMATION_ROWS = [Row(work, work, "MKL.* POISNORM") for work in ("poisson 4", "poisson 100")]
STANDARD_GOALS = {
    ("uniform real", "twistate"): 2,
    ("uniform int", "twistate"): 2,
    ("normal", "twistate"): 2,
    ("exponential", "twistate"): 1.5,
    ("uniform real", "fill"): 8,
    ("uniform int", "fill"): 8,
    ("normal", "fill"): 3,
}


def standard_rows(times: Times) -> list[Row]:
    """One for each case of standard.cc. None may be slower than the original."""
    return [
        Row(
            work + ", fill" * (who == "fill"),
            work,
            "std",
            STANDARD_GOALS.get((work.removeprefix("standard "), who), 1),
            who,
            avx2_share=2 / 3,
        )
        for work, who, _ in sorted(times)
        if work.startswith("standard ") and who in ("twistate", "fill")
    ]


SIMULATIONS = {"Langevin": 1.5, "Ising": None, "Gillespie": None}
SIMULATION_ROWS = [Row(name, name, "std", goal) for name, goal in SIMULATIONS.items()]
DIALECT_ROWS = [
    Row(row.work, row.work, row.peer, row.goal, avx2_share=2 / 3) for row in dialect_peers.ROWS
]
