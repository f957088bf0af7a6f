"""Times twistate and its peers in interleaved rounds, and reports each side's best."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import dialect_peers
import report
import rows
import verdicts
from peers import IN_CACHE, Key, installed_peers
from sampler_peers import add_sampler_peers

DOCS = Path(__file__).resolve().parents[2] / "docs"
PROGRAMS = ("bench", "bench_native", "bench_samplers")
# Patterns for the "who/values" in a case's name.
SMALL_CASES = "[^/]*/[0-9]{1,7}/"
LARGE_CASES = "[^/]*/[0-9]{8,}/"
QUICK_LARGE_CASES = "(twistate|two threads|memset)/[0-9]{8,}/"
KERNEL_CASES = "(twistate|fill)/[0-9]{1,5}/"
ROUNDS_BETWEEN_SLOW_CASES = 5
MOST_KERNEL_PASSES = 6
OPTIONAL_PEERS = {"PyTorch", "MKL", "randompack", "R"}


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
    def __init__(self, build: Path, only: str, repeats: int) -> None:
        self.build, self.only, self.repeats = build, re.compile(only), repeats
        self.peers = installed_peers()
        add_sampler_peers(self.peers)
        self.times: rows.Times = {}
        # Only the programs that hold the chosen rows need to be built.
        paths = [build / "tools" / "bench" / name for name in PROGRAMS]
        self.cases = {
            path: subprocess.check_output([path, "--benchmark_list_tests"], text=True).splitlines()
            for path in paths
            if path.exists() or not only
        }
        if not self.cases:
            sys.exit(f"no benchmark has been built in {build}")
        program, names = next(iter(self.cases.items()))
        command = [str(program), f"--benchmark_filter=^{names[0]}", "--benchmark_format=json"]
        self.context: dict[str, str] = json.loads(subprocess.check_output(command))["context"]

    def record(self, key: Key, nanoseconds: float) -> None:
        self.times[key] = min(nanoseconds, self.times.get(key, nanoseconds))

    def run_cases(self, cases: str, repeats: int, kernel: str = "", works: str = "") -> None:
        works = works or f"({self.only.pattern or '.'})[^/]*"
        pattern = f"^({works})/{cases}"
        environment = os.environ | ({"TWISTATE_KERNEL": kernel} if kernel else {})
        for program, names in self.cases.items():
            if not any(re.match(pattern, name) for name in names):
                continue
            command = [
                str(program),
                f"--benchmark_filter={pattern}",
                f"--benchmark_repetitions={repeats}",
                "--benchmark_enable_random_interleaving",
                "--benchmark_format=json",
            ]
            output = json.loads(subprocess.check_output(command, env=environment))
            if kernel and output["context"]["kernel"] != kernel:
                sys.exit(f"{program} did not take the kernel {kernel}")
            for case in output["benchmarks"]:
                if case["run_type"] == "iteration":
                    work, who, count = case["name"].split("/")[:3]
                    who = rows.on_kernel(who, kernel) if kernel else who
                    self.record((work, who, int(count)), case["real_time"] / int(count))

    def kernels(self) -> list[str]:
        """The one in use, and then the narrower ones."""
        supported = self.context["kernels"].split()
        return supported[supported.index(self.context["kernel"]) :]

    def judge_kernels(self, passes: int) -> str:
        """Times the suspects afresh, since one quick spell of the machine makes many."""
        kernels = verdicts.timed_kernels(self.times, self.kernels())
        for index in range(passes):
            if not (suspects := verdicts.slower_when_wider(self.times, kernels)):
                break
            if index == 0:
                self.times = {}
            works = "|".join({re.sub(r"\W", ".", work) for work, _, _ in suspects})
            for kernel in ["", *kernels[1:]]:
                self.run_cases(KERNEL_CASES, self.repeats, kernel, works)
        return verdicts.slow_kernels(self.times, kernels)

    def run_command_line(self) -> None:
        count = 10**9
        command = [str(self.build / "tools" / "cli" / "twistate"), "draw", "words", "--seed", "1"]
        command += ["-n", str(count), "--format", "raw"]
        elapsed = best_nanoseconds(
            lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), 1
        )
        self.record(("words", "command line", IN_CACHE), elapsed / count)

    def run_simulations(self) -> None:
        for name in filter(self.only.match, rows.SIMULATIONS):
            results = set()
            for who in ("std", "twistate"):
                program = self.build / "tools" / "bench" / f"programs_{who}"
                start = time.perf_counter_ns()
                results.add(subprocess.check_output([program, name]))
                self.record((name, who, 1), time.perf_counter_ns() - start)
            if len(results) != 1:
                sys.exit(f"the {name} simulation gave different results: {results}")

    def run_round(self, index: int) -> None:
        turn = index % ROUNDS_BETWEEN_SLOW_CASES
        self.run_cases(SMALL_CASES, self.repeats)
        if turn == 0:
            self.run_cases(LARGE_CASES, 1)
        else:
            self.run_cases(QUICK_LARGE_CASES, self.repeats)
        for kernel in self.kernels()[1:]:
            if kernel == "avx2" or turn == 1:
                self.run_cases(KERNEL_CASES, self.repeats, kernel)
        for key, call in self.peers.calls:
            if self.only.match(key[0]):
                self.record(key, best_nanoseconds(call, self.repeats + 1) / key[2])
        calls = [row for row in dialect_peers.ROWS if self.only.match(row.work)]
        for key, nanoseconds in dialect_peers.time_rows(calls, self.repeats + 1).items():
            self.record(key, nanoseconds)
        if self.only.match("words"):
            self.run_command_line()
        self.run_simulations()

    def machine(self, rounds: int) -> str:
        boost = self.context["boost"].replace("_", ".")
        return (
            f"Measured on {cpu_name()}, with {self.context['num_cpus']} cores and the "
            f"`{self.context['kernel']}` kernel, in {rounds} rounds. "
            f"{self.context['compiler']}, Boost {boost}, {', '.join(self.peers.versions)}."
        )


def update_manual(text: str) -> None:
    page = DOCS / "performance.md"
    before, start, rest = page.read_text().partition("<!-- measured -->\n")
    _, end, after = rest.partition("<!-- end of measured -->")
    page.write_text(before + start + text + "\n" + end + after)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder with -Dbenchmarks=true")
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--repeats", type=int, default=3, help="of each case in a round")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", default="", metavar="REGEX", help="works that begin with a match")
    choice.add_argument("--update-manual", action="store_true", help="rewrite docs/performance.*")
    choice.add_argument("--checkpoints", metavar="STREAMS", help="time binary checkpoints instead")
    arguments = parser.parse_args()
    if arguments.checkpoints:
        program = arguments.build / "tools" / "bench" / "bench_checkpoints"
        os.execv(program, [program, arguments.checkpoints, arguments.build])

    run = Run(arguments.build, arguments.only, arguments.repeats)
    missing = OPTIONAL_PEERS - {version.split()[0] for version in run.peers.versions}
    if arguments.update_manual and missing:
        sys.exit(f"the manual needs every peer; not found: {', '.join(sorted(missing))}")
    for index in range(arguments.rounds):
        print(f"round {index + 1} of {arguments.rounds}", file=sys.stderr)
        run.run_round(index)
    if not run.times:
        sys.exit(f"no work begins with {arguments.only!r}")
    text = report.for_the_manual(run.times, run.machine(arguments.rounds))
    print(text, verdicts.goals(run.times), report.details(run.times), sep="\n", flush=True)
    if arguments.update_manual:
        update_manual(text)
    if not arguments.only:
        chart = (DOCS if arguments.update_manual else arguments.build) / "performance.svg"
        report.draw_chart(run.times, cpu_name(), chart)
        print(f"The chart is in {chart}", file=sys.stderr)
    print(run.judge_kernels(min(arguments.rounds - 1, MOST_KERNEL_PASSES)))


if __name__ == "__main__":
    main()
