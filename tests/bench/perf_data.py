"""Measures the opening of perf.data beside perf, samply and hotspot's parser."""

import os
import shutil
import subprocess
from functools import partial
from pathlib import Path
from statistics import median
from typing import Dict, List, Optional

import commands
import inputs
from commands import Cost
from report import announce, show
from terminal import Session

WORKLOAD = inputs.WORKLOAD.parent
OURS = "ncflame fold"
PERF = "perf script -i"
SAMPLY = f"samply import --save-only -o {os.devnull}"
HOTSPOT = f"hotspot-perfparser --output {os.devnull} --input"
PERF_LINES = "perf report --stdio --no-children -g none --sort srcline -i"
PERF_LINES_SECONDS = 120
FIRST_GRAPH = b"samples"  # in the top bar


def measure(path: Path, names: List[str]) -> Dict[str, Cost]:
    present = [name for name in names if shutil.which(name.split()[0])]
    costs = commands.alternate({name: [*name.split(), str(path)] for name in present})
    for name, cost in costs.items():
        label = name.split(" -")[0]
        print(f"  {label:32}{cost.cpu:7.2f} s CPU{cost.wall:8.2f} s{cost.mebibytes:6.0f} MiB")
    return costs


def first_picture(path: Path) -> float:
    seconds = []
    for _ in range(5):
        with Session(["ncflame", str(path)]) as session:
            seconds.append(session.picture(FIRST_GRAPH).last)
    return median(seconds)


def bench_file(path: Path, over_perf: float, over_samply: float = 0) -> None:
    announce(path, "perf.data")
    costs = measure(path, [OURS, PERF, SAMPLY, HOTSPOT])
    for peer, target in [(PERF, over_perf), (SAMPLY, over_samply)]:
        if peer in costs and target:
            lead = costs[peer].cpu / costs[OURS].cpu
            show(f"CPU time, less than {peer.split(' -')[0]}", lead, "x", ">=", target)
    show("first picture", first_picture(path) * 1000, "ms", "<=", 200)


def bench_growth(small: Path, large: Path) -> None:
    announce(large, "perf.data")
    little, much = (measure(path, [OURS])[OURS] for path in [small, large])
    show("size, against the smaller file", large.stat().st_size / small.stat().st_size, "x")
    show("CPU time, against the smaller file", much.cpu / little.cpu, "x", "<=", 12)
    show("peak memory of fold", much.mebibytes, "MiB", "<=", 128)
    with Session(["ncflame", str(large)]) as session:
        session.picture()
        show("peak memory of the browser", session.peak_mebibytes(), "MiB", "<=", 128)


def bench_source(path: Path) -> None:
    announce(path, "the Source view")
    seconds, cpu, peaks = [], [], []
    for _ in range(5):
        with Session(["ncflame", str(path)]) as session:
            session.picture()
            used = session.cpu_milliseconds()
            seconds.append(session.press("7").last)
            cpu.append(session.cpu_milliseconds() - used)
            peaks.append(session.peak_mebibytes())
    show("open the Source view", median(seconds) * 1000, "ms", "<=", 1000)
    show("its CPU time", median(cpu), "ms")
    show("peak memory with the Source view", median(peaks), "MiB", "<=", 150)
    limited = ["timeout", str(PERF_LINES_SECONDS), *PERF_LINES.split(), str(path)]
    cost = commands.run(limited, may_end_with=commands.TIMED_OUT)
    stopped = ", stopped after" if cost.wall >= PERF_LINES_SECONDS else ""
    show(f"perf report --sort srcline{stopped}", cost.wall, "s")
    show("its CPU time", cost.cpu, "s")
    show("its peak memory", cost.mebibytes, "MiB")


def record(path: Path, options: str, command: List[str]) -> None:
    perf = ["perf", "record", "-q", "-e", "cpu-clock", "-m", "16M", *options.split()]
    subprocess.run([*perf, "-o", str(path), *command], stdout=subprocess.DEVNULL, check=True)


def recording(folder: Path, name: str, options: str, *command: object) -> Path:
    write = partial(record, options=options, command=list(map(str, command)))
    return inputs.provide(folder / f"{name}.data", write)


def build_orders(folder: Path, name: str, *flags: str) -> Path:
    def build(path: Path) -> None:
        source = WORKLOAD / "orders.cpp"
        subprocess.run(["c++", "-O2", "-g", *flags, "-o", str(path), str(source)], check=True)

    return inputs.provide(folder.resolve() / name, build)


def python_recording(folder: Path) -> Optional[Path]:
    if not shutil.which("python3-dbg"):
        print("\nno recording of a large program: that needs python3-dbg")
        return None
    options = "-F 1999 --call-graph dwarf"
    return recording(folder, "python", options, "python3-dbg", WORKLOAD / "reports.py", 4)


def bench_recordings(folder: Path) -> None:
    if not shutil.which("c++") or not inputs.recording(folder):
        return
    plain = build_orders(folder, "orders")
    framed = build_orders(folder, "orders-framed", "-fno-omit-frame-pointer")
    dwarf = "-F 4999 --call-graph dwarf,16384"
    copies = recording(folder, "dwarf", dwarf, plain, 5)
    bench_file(copies, over_perf=5, over_samply=2.5)
    python = python_recording(folder)
    if python:
        bench_file(python, over_perf=20)
        bench_source(python)
    bench_growth(copies, recording(folder, "dwarf-long", dwarf, plain, 50))
    bench_growth(*(recording(folder, f"fp-{s}", "-F 24999 -g", framed, s) for s in [4.2, 42]))
