"""Times twistate and its peers in interleaved rounds, and reports each side's best."""

import argparse
import json
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import report
from peers import IN_CACHE, Key, installed_peers, time_r

DOCS = Path(__file__).resolve().parents[2] / "docs"
LARGE_CASES = r"/[0-9]{8,}/"
QUICK_LARGE_CASES = r"/(twistate|two threads|memset)" + LARGE_CASES
ROUNDS_BETWEEN_SLOW_CASES = 5


def cpu_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", text, re.MULTILINE))
    if len(fields) < 3:
        return platform.machine()
    return f"{fields['model name']}, family {fields['cpu family']} model {fields['model']}"


def best_nanoseconds(call: Callable[[], object], repeats: int) -> int:
    def once() -> int:
        start = time.perf_counter_ns()
        call()
        return time.perf_counter_ns() - start

    return min(once() for _ in range(repeats))


class Run:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.peers = installed_peers()
        self.times: report.Times = {}
        self.context: dict[str, str] = {}

    def record(self, key: Key, nanoseconds: float) -> None:
        self.times[key] = min(nanoseconds, self.times.get(key, nanoseconds))

    def run_program(self, name: str, cases: str, repetitions: int) -> None:
        command = [
            str(self.build / "tools" / "bench" / name),
            f"--benchmark_filter={cases}",
            f"--benchmark_repetitions={repetitions}",
            "--benchmark_enable_random_interleaving",
            "--benchmark_format=json",
        ]
        output = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        self.context = output["context"]
        for case in output["benchmarks"]:
            if case["run_type"] == "iteration":
                work, who, count = case["name"].split("/")[:3]
                self.record((work, who, int(count)), case["real_time"] / int(count))

    def run_command_line(self) -> None:
        count = 10**9
        command = [str(self.build / "tools" / "cli" / "twistate"), "draw", "words", "--seed", "1"]
        command += ["-n", str(count), "--format", "raw"]
        elapsed = best_nanoseconds(
            lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), 1
        )
        self.record(("words", "command line", IN_CACHE), elapsed / count)

    def run_simulations(self) -> None:
        for name in report.SIMULATIONS:
            results = set()
            for who in ("std", "twistate"):
                program = self.build / "tools" / "bench" / f"programs_{who}"
                start = time.perf_counter_ns()
                results.add(subprocess.check_output([program, name]))
                self.record((name, who, 1), time.perf_counter_ns() - start)
            if len(results) != 1:
                sys.exit(f"the {name} simulation gave different results: {results}")

    def run_round(self, with_slow_cases: bool) -> None:
        for program in ("bench", "bench_native"):
            self.run_program(program, "-" + LARGE_CASES, 3)
            if with_slow_cases:
                self.run_program(program, LARGE_CASES, 1)
        self.run_program("bench", QUICK_LARGE_CASES, 3)
        for key, call in self.peers.calls:
            self.record(key, best_nanoseconds(call, 10) / key[2])
        for key, nanoseconds in time_r().items():
            self.record(key, nanoseconds)
        self.run_command_line()
        self.run_simulations()

    def machine(self, rounds: int) -> str:
        boost = self.context["boost"].replace("_", ".")
        return (
            f"Measured on {cpu_name()}, with {self.context['num_cpus']} cores and the "
            f"`{self.context['kernel']}` kernel, in {rounds} rounds. Compiler "
            f"{self.context['compiler']}, Boost {boost}, {', '.join(self.peers.versions)}. "
            "MKL may do better on an Intel CPU."
        )


def update_manual(text: str) -> None:
    page = DOCS / "performance.md"
    before, start, rest = page.read_text().partition("<!-- measured -->\n")
    _, end, after = rest.partition("<!-- end of measured -->")
    page.write_text(before + start + text + "\n" + end + after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with -Dbenchmarks=true")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--update-manual", action="store_true", help="rewrite docs/performance.*")
    arguments = parser.parse_args()

    run = Run(arguments.build)
    for index in range(arguments.rounds):
        print(f"round {index + 1} of {arguments.rounds}", file=sys.stderr)
        run.run_round(index % ROUNDS_BETWEEN_SLOW_CASES == 0)
    text = report.markdown(run.times, run.machine(arguments.rounds))
    print(text)
    chart = (DOCS if arguments.update_manual else arguments.build) / "performance.svg"
    report.draw_chart(run.times, cpu_name(), chart)
    print(f"The chart is in {chart}", file=sys.stderr)
    if arguments.update_manual:
        update_manual(text)


if __name__ == "__main__":
    main()
