"""Measures the naming of Python's functions, beside py-spy."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Dict, List

import commands
import perf_data
from report import show

PATHS = str(perf_data.WORKLOAD / "paths.py")
GAPS = str(perf_data.WORKLOAD / "gaps.py")
TRUE_PATH = re.compile(r"<module>;main(;outer_(.)(;middle_\2(;inner_\2(;work|;<genexpr>)?)?)?)?")
OURS = "ncflame"
RECORDERS = {
    OURS: "ncflame record -o python.folded --",
    "py-spy --native": "py-spy record --native --nolineno -f raw -o python.folded --",
}
ROUNDS = 11
SECONDS = 60  # in which the count of the shortest path has a standard error of 3%


def run(recorder: str, python: str) -> Dict[str, int]:
    """py-spy fails at times, after it has written its file, as its child has gone."""
    commands.run([*recorder.split(), python, "-S", PATHS, str(SECONDS)], may_end_with=1 << 8)
    found: Dict[str, int] = json.loads(Path("paths.json").read_text(encoding="ascii"))
    return found


def judge(stack: str) -> str:
    names = re.findall(r"(<?\w+>?) \(paths.py\)", stack)
    if "[unknown Python functions]" in stack:
        return "marked"
    if not any(re.match("outer|middle|inner|work", name) for name in names):
        return "elsewhere"
    return "right" if TRUE_PATH.fullmatch(";".join(names)) else "impossible"


def bench_truth(name: str, python: str) -> None:
    truth = run(RECORDERS[name], python)
    kinds: Dict[str, int] = Counter()
    paths: Dict[str, int] = Counter()
    for row in Path("python.folded").read_text(encoding="utf-8").splitlines():
        stack, weight = row.rsplit(" ", 1)
        kinds[judge(stack)] += int(weight)
        for path in truth:
            paths[path] += int(weight) * (f"{path} (" in stack) * (1 if name == OURS else 10**7)
    judged = sum(kinds.values()) - kinds["elsewhere"]
    error = max(abs(paths[path] / spent - 1) for path, spent in truth.items())
    for what, value, test, target in [
        ("right", kinds["right"] / judged, ">=", 98),
        ("impossible", kinds["impossible"] / judged, "<", 0.1),
        ("worst error of a path's time", error, "<=", 10),
    ]:
        show(f"{what}, {name}", 100 * value, "%", test if name == OURS else "", target)


def share_running(recorder: str, python: str) -> float:
    commands.run([*recorder.split(), python, "-S", GAPS], may_end_with=1 << 8)
    return 1 - float(Path("gaps.json").read_text(encoding="ascii"))


def bench_slowdown(name: str, python: str) -> None:
    """By the gaps in a thread's running, as a virtual machine's speed varies far more than this."""
    ratios = [share_running("", python) / share_running(RECORDERS[name], python) for _ in range(ROUNDS)]
    show(f"slowdown, {name}", (median(ratios) - 1) * 100, "%", "<=" if name == OURS else "", 3)


def bench(folder: Path, pythons: List[str]) -> None:
    start = Path.cwd()
    os.chdir(folder)
    for python in pythons:
        print("\n" + subprocess.check_output([python, "-V"], text=True).strip(), flush=True)
        for name, line in RECORDERS.items():
            if shutil.which(line.split()[0]) and (name == OURS or python == pythons[0]):
                bench_truth(name, python)
                bench_slowdown(name, python)
    os.chdir(start)
