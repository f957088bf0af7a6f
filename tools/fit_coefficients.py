"""Fits the approximations in src/kernels/coefficients.h and prints that file. Needs mpmath.

The coefficients decide the samplers' output, which never changes, so this is a record of where they
came from rather than a build step.
"""

from collections.abc import Callable
from typing import Any

import mpmath as mp

Number = Any
Function = Callable[[Number], Number]

mp.mp.dps = 70
HALF = mp.mpf(1) / 2
TAIL_ORIGIN = mp.mpf("2.625")


def evaluate(coefficients: list[Number], x: Number) -> Number:
    return mp.fdot((c, x**k) for k, c in enumerate(coefficients))


def fit(
    target: Function, weight: Function, low: Number, high: Number, degrees: tuple[int, int]
) -> tuple[list[Number], list[Number], Number]:
    """P / Q with a monic Q and nearly the least weighted error, by reweighted least squares."""
    top, bottom = degrees
    count = 80
    xs = [low + (high - low) * mp.sinpi((k + HALF) / (2 * count)) ** 2 for k in range(count)]
    ys = [target(x) for x in xs]
    weights = [weight(x) for x in xs]
    emphasis = [mp.mpf(1)] * count
    q = [mp.mpf(1)]
    for step in range(14):
        scales = [weights[i] * mp.sqrt(emphasis[i]) / evaluate(q, x) for i, x in enumerate(xs)]
        points = list(zip(scales, xs, ys, strict=True))
        columns = [[s * x**k for s, x, _ in points] for k in range(top + 1)]
        columns += [[-s * y * x**k for s, x, y in points] for k in range(1, bottom + 1)]
        wanted = [s * y for s, _, y in points]
        gram = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
        solution = list(mp.lu_solve(gram, [mp.fdot(a, wanted) for a in columns]))
        p, q = solution[: top + 1], [mp.mpf(1), *solution[top + 1 :]]
        errors = [
            abs(w * (evaluate(p, x) / evaluate(q, x) - y))
            for x, y, w in zip(xs, ys, weights, strict=True)
        ]
        worst = max(errors)
        if step >= 3:
            emphasis = [e * error / worst for e, error in zip(emphasis, errors, strict=True)]
    return [c / q[-1] for c in p], [c / q[-1] for c in q], worst


def centre_slope(v: Number) -> Number:
    """The normal quantile of p, divided by p - 1/2, as a function of v = p (1 - p)."""
    q = mp.sqrt(HALF**2 - v)
    return mp.sqrt(2) * mp.erfinv(2 * q) / q


def tail_quantile(s: Number) -> Number:
    """The x whose upper tail has probability exp(-s^2 / 2)."""
    return mp.sqrt(2) * mp.erfinv(1 - 2 * mp.exp(-s * s / 2))


def literal(value: Number, kind: str) -> str:
    with mp.workprec(24 if kind == "float" else 53):
        rounded = float(+value)
    mantissa, exponent = rounded.hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{'F' if kind == 'float' else ''}"


def print_constant(name: str, kind: str, value: Number) -> None:
    print(f"static constexpr {kind} {name} = {literal(value, kind)};")


def print_fit(name: str, kind: str, result: tuple[list[Number], list[Number], Number]) -> None:
    p, q, error = result
    print(f"// Adds a relative error of at most {mp.nstr(error, 2)}.")
    parts = {name: p} if len(q) == 1 else {f"{name}_top": p, f"{name}_bottom": q}
    for part, values in parts.items():
        print(
            f"static constexpr {kind} {part}[] = {{{', '.join(literal(v, kind) for v in values)}}};"
        )


def print_shared(kind: str, log_degree: int, tail_bits: int, degrees: tuple[int, int]) -> None:
    print("// ln 2 in two parts; the first times any exponent is exact.")
    scale = 2 ** (15 if kind == "float" else 40)
    high = mp.floor(mp.ln2 * scale) / scale
    print_constant("ln2_high", kind, high)
    print_constant("ln2_low", kind, mp.ln2 - high)

    print("\n// ln((1 + s) / (1 - s)) = 2 s + s z log_series(z), with z = s^2.")
    largest = (3 - 2 * mp.sqrt(2)) ** 2 * mp.mpf("1.001")
    series = fit(
        lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z,
        lambda z: z / 2,
        mp.mpf(0),
        largest,
        (log_degree, 0),
    )
    print_fit("log_series", kind, series)

    print("\n// For p at least 2^-tail_bits from 0 and 1, with q = p - 1/2 and v = p (1 - p), the")
    print("// normal quantile is q (root_two_pi + q^2 centre_top(v) / centre_bottom(v)).")
    edge = HALF**tail_bits
    centre = fit(
        lambda v: (centre_slope(v) - mp.sqrt(2 * mp.pi)) / (HALF**2 - v),
        lambda v: (HALF**2 - v) / centre_slope(v),
        edge * (1 - edge),
        HALF**2,
        degrees,
    )
    print_fit("centre", kind, centre)
    print_constant("root_two_pi", kind, mp.sqrt(2 * mp.pi))
    print(f"static constexpr int tail_bits = {tail_bits};")


def print_double_only() -> None:
    print("\n// For a tail probability t, with s = sqrt(-2 ln t) and z = s - tail_origin, the")
    print("// quantile's size is s - (tail_gap + z tail_top(z) / tail_bottom(z)).")
    gap = TAIL_ORIGIN - tail_quantile(TAIL_ORIGIN)
    tail = fit(
        lambda z: (TAIL_ORIGIN + z - tail_quantile(TAIL_ORIGIN + z) - gap) / z,
        lambda z: z / tail_quantile(TAIL_ORIGIN + z),
        mp.mpf(0),
        mp.mpf("8.58") - TAIL_ORIGIN,
        (6, 7),
    )
    print_fit("tail", "double", tail)
    print_constant("tail_origin", "double", TAIL_ORIGIN)
    print_constant("tail_gap", "double", gap)

    print("\n// exp(r) = 1 + r + r^2 exp_series(r), for r within ln(2) / 2 of 0.")
    limit = mp.mpf("0.3467")
    series = fit(
        lambda r: (mp.expm1(r) - r) / r**2, lambda r: r**2 / mp.exp(r), -limit, limit, (9, 0)
    )
    print_fit("exp_series", "double", series)


def main() -> None:
    print("// Written by tools/fit_coefficients.py. Polynomials list their lowest power first.")
    print("#pragma once\n\nnamespace twistate::kernel {\n")
    print("template <class Real>\nstruct Coefficients;\n")
    print("template <>\nstruct Coefficients<float> {")
    print_shared("float", log_degree=2, tail_bits=7, degrees=(4, 5))
    print("};\n\ntemplate <>\nstruct Coefficients<double> {")
    print_shared("double", log_degree=6, tail_bits=5, degrees=(8, 9))
    print_double_only()
    print("};\n\n}  // namespace twistate::kernel")


if __name__ == "__main__":
    main()
