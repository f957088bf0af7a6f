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


def rounded(value: Number, kind: str) -> Number:
    with mp.workprec(24 if kind == "float" else 53):
        return +value


def fit(
    kind: str,
    target: Function,
    weight: Function,
    ends: tuple[Number, Number],
    degrees: tuple[int, int],
) -> tuple[list[Number], list[Number], Number]:
    """P / Q with a monic Q and nearly the least weighted error, by reweighted least squares.

    The coefficients are rounded one by one, so that those still free make up for each rounding.
    """
    (low, high), (top, bottom), count = ends, degrees, 80
    xs = [low + (high - low) * mp.sinpi((k + HALF) / (2 * count)) ** 2 for k in range(count)]
    points = [(x, target(x), weight(x)) for x in xs]
    terms = [
        [x**k for k in range(top + 1)] + [-y * x**k for k in range(bottom + 1)]
        for x, y, _ in points
    ]
    values = [mp.mpf(0)] * (top + bottom + 1) + [mp.mpf(1)]
    free = list(range(top + bottom + 1))
    emphasis = [mp.mpf(1)] * count
    q = [mp.mpf(1)]
    step = 0
    while free:
        scales = [
            w * mp.sqrt(e) / evaluate(q, x) for (x, _, w), e in zip(points, emphasis, strict=True)
        ]
        rows = [[scale * term for term in row] for scale, row in zip(scales, terms, strict=True)]
        columns = [[row[k] for row in rows] for k in free]
        wanted = [
            -mp.fsum(c * row[k] for k, c in enumerate(values) if k not in free) for row in rows
        ]
        gram = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns])
        for k, value in zip(
            free, mp.lu_solve(gram, [mp.fdot(a, wanted) for a in columns]), strict=True
        ):
            values[k] = value
        step += 1
        if step > 15:
            k = max(free, key=lambda k: max(abs(values[k] * row[k]) for row in rows))
            values[k] = rounded(values[k], kind)
            free.remove(k)
        p, q = values[: top + 1], values[top + 1 :]
        errors = [abs(w * (evaluate(p, x) / evaluate(q, x) - y)) for x, y, w in points]
        if 4 < step < 15:
            emphasis = [e * error for e, error in zip(emphasis, errors, strict=True)]
    return p, q, max(errors)


def quantile_weight(v: Number) -> Number:
    """Rounding costs the most ulps just below 2, so the fit must be closest there."""
    x = centre_slope(v) * mp.sqrt(HALF**2 - v)
    return (HALF**2 - v) / centre_slope(v) * (4 if 1.6 < x < 2.02 else 1)


def centre_slope(v: Number) -> Number:
    """The normal quantile of p, divided by p - 1/2, as a function of v = p (1 - p)."""
    q = mp.sqrt(HALF**2 - v)
    return mp.sqrt(2) * mp.erfinv(2 * q) / q


def tail_quantile(s: Number) -> Number:
    """The x whose upper tail has probability exp(-s^2 / 2)."""
    return mp.sqrt(2) * mp.erfinv(1 - 2 * mp.exp(-s * s / 2))


def literal(value: Number, kind: str) -> str:
    mantissa, exponent = float(rounded(value, kind)).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}{'F' if kind == 'float' else ''}"


def print_constant(name: str, kind: str, value: Number) -> None:
    print(f"static constexpr {kind} {name} = {literal(value, kind)};")


def print_fit(name: str, kind: str, result: tuple[list[Number], list[Number], Number]) -> None:
    p, q, error = result
    print(f"// The weighted relative error of the fit is {mp.nstr(error, 2)}.")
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
        kind,
        lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z,
        lambda z: z / 2,
        (mp.mpf(0), largest),
        (log_degree, 0),
    )
    print_fit("log_series", kind, series)

    print("\n// For p at least 2^-tail_bits from 0 and 1, with q = p - 1/2 and v = p (1 - p), the")
    form = "4 q + 4 q" if kind == "float" else "q"
    print(f"// normal quantile is {form} (centre_offset + q^2 centre_top(v) / centre_bottom(v)).")
    unit, lead = (4, 1) if kind == "float" else (1, 0)
    edge = HALF**tail_bits
    centre = fit(
        kind,
        lambda v: (centre_slope(v) - mp.sqrt(2 * mp.pi)) / (HALF**2 - v) / unit,
        lambda v: quantile_weight(v) * unit,
        (edge * (1 - edge), HALF**2),
        degrees,
    )
    print_fit("centre", kind, centre)
    print_constant("centre_offset", kind, mp.sqrt(2 * mp.pi) / unit - lead)
    print(f"static constexpr int tail_bits = {tail_bits};")


def print_double_only() -> None:
    print("\n// For a tail probability t, with s = sqrt(-2 ln t) and z = s - tail_origin, the")
    print("// quantile's size is s - (tail_gap + z tail_top(z) / tail_bottom(z)).")
    gap = TAIL_ORIGIN - tail_quantile(TAIL_ORIGIN)
    tail = fit(
        "double",
        lambda z: (TAIL_ORIGIN + z - tail_quantile(TAIL_ORIGIN + z) - gap) / z,
        lambda z: z / tail_quantile(TAIL_ORIGIN + z),
        (mp.mpf(0), mp.mpf("8.58") - TAIL_ORIGIN),
        (6, 7),
    )
    print_fit("tail", "double", tail)
    print_constant("tail_origin", "double", TAIL_ORIGIN)
    print_constant("tail_gap", "double", gap)

    print("\n// exp(r) = 1 + r + r^2 exp_series(r), for r within ln(2) / 2 of 0.")
    limit = mp.mpf("0.3467")
    series = fit(
        "double",
        lambda r: (mp.expm1(r) - r) / r**2,
        lambda r: r**2 / mp.exp(r),
        (-limit, limit),
        (9, 0),
    )
    print_fit("exp_series", "double", series)


def print_circle() -> None:
    ends = (mp.mpf(0), HALF**2)
    print("\n// For r within 1/2 of 0, with z = r^2: sin(pi r / 2) = r + r sine_series(z).")
    sine = fit(
        "double",
        lambda z: mp.sinpi(mp.sqrt(z) / 2) / mp.sqrt(z) - 1,
        lambda z: 2 / mp.pi,
        ends,
        (6, 0),
    )
    print_fit("sine_series", "double", sine)
    print("\n// cos(pi r / 2) = 1 + z cosine_series(z).")
    cosine = fit("double", lambda z: (mp.cospi(mp.sqrt(z) / 2) - 1) / z, lambda z: z, ends, (6, 0))
    print_fit("cosine_series", "double", cosine)


def print_base_two() -> None:
    print("\n// For r within 1/2 of 0, with z = r^2:")
    print("// (2^r - 1) / (2^r + 1) = r exp2_top(z) / exp2_bottom(z).")
    ratio = fit(
        "double",
        lambda z: mp.tanh(mp.sqrt(z) * mp.ln2 / 2) / mp.sqrt(z),
        lambda z: 2 / mp.ln2,
        (mp.mpf(0), HALF**2),
        (2, 2),
    )
    print_fit("exp2", "double", ratio)
    print("\n// log2((1 + s) / (1 - s)) = s log2_series(z), with z = s^2.")
    series = fit(
        "double",
        lambda z: 2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) / mp.ln2,
        mp.sqrt,
        (mp.mpf(0), (3 - 2 * mp.sqrt(2)) ** 2 * mp.mpf("1.001")),
        (6, 0),
    )
    print_fit("log2_series", "double", series)


def main() -> None:
    print("// Written by tools/fit_coefficients.py. Polynomials list their lowest power first.")
    print("#pragma once\n\nnamespace twistate::kernel {\n")
    print("template <class Real>\nstruct Coefficients;\n")
    print("template <>\nstruct Coefficients<float> {")
    print_shared("float", log_degree=2, tail_bits=7, degrees=(4, 5))
    print("};\n\ntemplate <>\nstruct Coefficients<double> {")
    print_shared("double", log_degree=6, tail_bits=5, degrees=(8, 9))
    print_double_only()
    print_circle()
    print_base_two()
    print("};\n\n}  // namespace twistate::kernel")


if __name__ == "__main__":
    main()
