"""Measures record --heap, beside heaptrack."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from statistics import median
from typing import Dict

import commands
import perf_data
from report import show

OURS = "ncflame record --heap -o heap.data --"
ROUNDS = 5_000  # which leak 50 MB
RUNS = 9
WINDOW_SECONDS = (3, 12)
CHURN = "#include <stdlib.h>\n#include <unistd.h>\nint main(void) { for (;; usleep(1)) free(malloc(1 << 20)); }"


def run(recorder: str) -> Dict[str, float]:
    commands.run([*recorder.split(), "./mapper", str(ROUNDS)])
    truth: Dict[str, float] = json.loads(Path("mapper.json").read_text(encoding="ascii"))
    return truth


def bench_cost_and_truth() -> None:
    ratios, rates = [], []
    errors = dict.fromkeys(("alloc_space", "peak_space", "inuse_space"), 0.0)
    for _ in range(RUNS):
        truth = run("")
        rates.append(truth["alloc_objects"] / truth["seconds"] / 1e6)
        ratios.append(run(OURS)["seconds"] / truth["seconds"])
        found = json.loads(subprocess.check_output(["ncflame", "info", "--json", "heap.data", "--event", "peak_space"]))["heap"]
        errors = {event: max(worst, abs(found[event] / truth[event] - 1)) for event, worst in errors.items()}
    show("allocations a second, alone", median(rates), "million", "", 0)
    show("slowdown, ncflame", (median(ratios) - 1) * 100, "%", "<=", 15)
    if shutil.which("heaptrack"):
        ratio = run("heaptrack -o heaptrack")["seconds"] / run("")["seconds"]
        show("slowdown, heaptrack", (ratio - 1) * 100, "%", "", 0)
    for event, worst in errors.items():
        show(f"worst error of {event}", 100 * worst, "%", "<=", 10)


def bench_window() -> None:
    subprocess.run(["cc", "-x", "c", "-o", "churn", "-"], input=CHURN, text=True, check=True)
    for seconds in WINDOW_SECONDS:
        line = f"ncflame record --heap --window 1 --duration {seconds} -o heap.folded -- ./churn"
        show(f"memory under --window 1, after {seconds} s", commands.run(line.split()).mebibytes, "MiB", "", 0)


def bench(folder: Path) -> None:
    start = Path.cwd()
    os.chdir(folder)
    print("\nThe heap", flush=True)
    subprocess.run(["cc", "-g", "-O2", "-o", "mapper", str(perf_data.WORKLOAD / "mapper.c")], check=True)
    bench_cost_and_truth()
    bench_window()
    os.chdir(start)
