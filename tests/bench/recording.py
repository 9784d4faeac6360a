"""Measures what recording costs, beside perf record and samply."""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path
from statistics import median
from typing import Any, Dict, List

import commands
import inputs
import perf_data
from report import show

OURS = "ncflame"
SAVED = "saved.data"
RECORDERS = {
    OURS: f"ncflame record --save {SAVED} --",
    "perf record": f"perf record -q -e cpu-clock -F 997 --call-graph dwarf,65528 -m 16M -o {SAVED} --",
    "samply": f"samply record --save-only --rate 997 -o {SAVED} --",
}
# Takes no stack, so that it costs only the interrupt.
BARE_TIMER = f"perf record -q -e cpu-clock -F 997 -o {SAVED} --"
ROUNDS = 61
SECONDS = 10


@functools.lru_cache(maxsize=None)
def present() -> Dict[str, List[str]]:
    """samply needs a kernel.perf_event_paranoid of 1 or less, even as root."""
    usable = {}
    for name, line in RECORDERS.items():
        trial = [*line.split(), "./loads", "spin"]
        if shutil.which(trial[0]) and subprocess.run(trial, capture_output=True, check=False).returncode == 0:
            usable[name] = line.split()
        else:
            print(f"  {name} is missing, or cannot record here")
    return usable


def report(name: str, what: str, value: float, unit: str, test: str, target: float) -> None:
    show(f"{what}, {name}", value, unit, test if name == OURS else "", target)


def facts(*options: str) -> Dict[str, Any]:
    info = ["ncflame", "info", "--json", *options, SAVED]
    found: Dict[str, Any] = json.loads(subprocess.check_output(info, stderr=subprocess.DEVNULL))
    return found


def lost_percent() -> float:
    """ncflame tells of a loss from 0.1% on."""
    shares = [row["share"] for row in facts()["diagnostics"] if row["kind"] == "lost-samples"]
    return 100.0 * sum(shares)


def bench_slowdown(loads: Path) -> None:
    def seconds(recorder: List[str]) -> float:
        commands.run([*recorder, str(loads), "spin"])
        return float(Path("seconds").read_text(encoding="ascii"))

    recorders = dict(present())
    if "perf record" in recorders:
        recorders["perf without stacks"] = BARE_TIMER.split()
    ratios: Dict[str, List[float]] = {name: [] for name in recorders}
    for _ in range(ROUNDS):
        for name, recorder in recorders.items():
            ratios[name].append(seconds(recorder) / seconds([]))
    for name, values in ratios.items():
        report(name, "slowdown at 997 Hz", (median(values) - 1) * 100, "%", "<=", 2)


def bench_own_cost(orders: Path) -> None:
    """The program runs until it has had its seconds of CPU time."""
    for name, recorder in present().items():
        cpu = commands.run([*recorder, str(orders), str(SECONDS)]).cpu
        report(name, "own CPU time, of the program's", (cpu / SECONDS - 1) * 100, "%", "<=", 3)
        size = Path(SAVED).stat().st_size / (997 * SECONDS)
        report(name, "saved for a sample", size, "bytes", "<=", 400)


def bench_losses(loads: Path) -> None:
    for name, recorder in present().items():
        if name != "samply":  # whose file does not tell
            commands.run([*recorder, str(loads), "crowd"])
            report(name, "lost with 200 runnable threads", lost_percent(), "%", "<", 1)
    commands.run(["ncflame", "record", "--off-cpu", "-o", SAVED, str(loads), "switch"])
    waits = facts("--event", "off-cpu")
    show("--off-cpu, switches a second", waits["samples"] / waits["duration_s"], "", ">=", 20000)
    losses = [text for text in waits["warnings"] if "lost" in text or "left out" in text]
    show("--off-cpu, warnings of lost records or stacks", len(losses), "", "<=", 0)


def bench(folder: Path) -> None:
    def build(path: Path) -> None:
        source = perf_data.WORKLOAD / "loads.c"
        subprocess.run(["cc", "-O2", "-pthread", "-o", str(path), str(source)], check=True)

    loads = inputs.provide(folder.resolve() / "loads", build)
    orders = perf_data.build_orders(folder, "orders")
    print("\nrecording", flush=True)
    start = Path.cwd()
    os.chdir(folder)
    bench_slowdown(loads)
    bench_own_cost(orders)
    bench_losses(loads)
    os.chdir(start)
