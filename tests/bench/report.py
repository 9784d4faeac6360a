"""Prints the benchmark's figures."""

import operator
from pathlib import Path

TESTS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt}


def show(what: str, value: float, unit: str, test: str = "", target: float = 0) -> None:
    figure = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    verdict = (
        f"target {test} {target:g}: {'met' if TESTS[test](value, target) else 'MISSED'}"
        if test
        else ""
    )
    print(f"  {what:56}{figure:>7} {unit:7}{verdict}".rstrip(), flush=True)


def announce(path: Path, kind: str) -> None:
    print(f"\n{kind}: {path.name}, {path.stat().st_size / 1e6:.0f} MB", flush=True)
