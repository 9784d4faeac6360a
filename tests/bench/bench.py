"""Measures ncflame beside md5sum, wc and each peer that is on PATH; see doc/performance.md."""

import argparse
import os
import random
import shutil
import sys
from pathlib import Path
from statistics import median
from typing import Callable, Dict, List, NamedTuple, Sequence

import commands
import heap
import inputs
import json_files
import perf_data
import python
import recording
import timeline
from commands import Cost
from report import announce, show
from terminal import Reply, Session

PERL_FOLD = "stackcollapse-perf.pl"
INFERNO_FOLD = "inferno-collapse-perf -n 1"
PERF_COMMANDS = [
    "md5sum",
    "wc -l",
    "ncflame info --jobs 1",
    "ncflame info --jobs 2",
    "ncflame fold --jobs 1",
    "ncflame fold --jobs 2",
    INFERNO_FOLD,
    "inferno-collapse-perf -n 2",
    PERL_FOLD,
]
FOLDED_COMMANDS = [
    "md5sum",
    "wc -l",
    "ncflame info --jobs 1",
    "ncflame info --jobs 2",
    "ncflame info",
    "ncflame svg --jobs 1",
    "ncflame svg",
    "inferno-flamegraph",
    "flamegraph.pl",
]
SESSIONS = 5
PAGE_UP = "\x1b[5~"
PAGE_DOWN = "\x1b[6~"
WHEEL_DOWN = "\x1b[<65;10;10M"
ALL_VIEWS = "234561r2341"  # top-down, then bottom-up


def compare(path: Path, names: Sequence[str]) -> Dict[str, Cost]:
    present = [name for name in names if shutil.which(name.split()[0])]
    costs = commands.alternate({name: [*name.split(), str(path)] for name in present})
    print(f"  {'':32}{'CPU':>9}{'x md5sum':>10}{'wall':>10}{'peak':>10}")
    for name, cost in costs.items():
        ratio = cost.cpu / costs["md5sum"].cpu
        print(
            f"  {name:32}{cost.cpu:7.2f} s{ratio:10.2f}{cost.wall:8.2f} s{cost.mebibytes:6.0f} MiB"
        )
    return costs


def show_reading(costs: Dict[str, Cost], target: float) -> None:
    ratio = costs["ncflame info --jobs 1"].cpu / costs["md5sum"].cpu
    show("info, one job, CPU time against md5sum's", ratio, "x", "<=", target)


def show_lead(costs: Dict[str, Cost], ours: str, peer: str, target: float) -> None:
    if peer in costs:
        show(
            f"{ours.split(maxsplit=1)[1]}, faster than {peer}",
            costs[peer].wall / costs[ours].wall,
            "x",
            ">=",
            target,
        )


def show_slowest(what: str, replies: List[Reply], target_ms: float) -> None:
    show(
        f"{what}, median of {len(replies)} keys",
        median(reply.last for reply in replies) * 1000,
        "ms",
    )
    show(f"{what}, slowest", max(reply.last for reply in replies) * 1000, "ms", "<", target_ms)


def typical(replies: Sequence[Reply]) -> Reply:
    return Reply(*map(median, zip(*replies)))


class Browsing(NamedTuple):
    replies: Dict[str, List[Reply]]  # by script: the median for each of its keys
    peak_mebibytes: float


def browse(paths: List[Path], scripts: Dict[str, Sequence[str]]) -> Browsing:
    """Plays the scripts one after another, in several sessions of one job."""
    runs: Dict[str, List[List[Reply]]] = {name: [] for name in scripts}
    peaks = []
    command = ["ncflame", "diff"] if len(paths) > 1 else ["ncflame"]
    for _ in range(SESSIONS):
        with Session([*command, "--jobs", "1", *map(str, paths)]) as session:
            session.picture()
            for name, keys in scripts.items():
                runs[name].append([session.press(key) for key in keys])
            peaks.append(session.peak_mebibytes())
    # A move at the edge of the graph writes nothing, and would flatter the median.
    replies = {
        name: [reply for reply in map(typical, zip(*run)) if reply.size]
        for name, run in runs.items()
    }
    for name, keys in scripts.items():
        if len(replies[name]) < len(keys) / 3:
            raise SystemExit(f"bench: most keys of '{name}' had no effect")
    return Browsing(replies, max(peaks))


def time_first_picture(path: Path, programs: Dict[str, bytes]) -> Dict[str, Reply]:
    """Each program comes with a text of its first picture, or with none if it comes to rest."""
    replies: Dict[str, List[Reply]] = {
        name: [] for name in programs if shutil.which(name.split()[0])
    }
    peaks: Dict[str, float] = {}
    for _ in range(SESSIONS):
        for name in replies:
            commands.warm(path)
            with Session([*name.split(), str(path)]) as session:
                replies[name].append(session.picture(programs[name]))
                peaks[name] = session.peak_mebibytes()
    for name, runs in replies.items():
        show(f"complete first picture, {name} ({peaks[name]:.0f} MiB)", typical(runs).last, "s")
    return {name: typical(runs) for name, runs in replies.items()}


def bench_perf(path: Path) -> None:
    announce(path, "perf script text")
    costs = compare(path, PERF_COMMANDS)
    show_reading(costs, 0.7)
    show_lead(costs, "ncflame fold --jobs 1", INFERNO_FOLD, 5)
    show_lead(costs, "ncflame fold --jobs 1", PERL_FOLD, 30)
    gain = costs["ncflame info --jobs 1"].wall / costs["ncflame info --jobs 2"].wall
    show("info, two jobs faster than one", gain, "x", ">=", 1.5)
    outputs = {commands.digest(["ncflame", "fold", "--jobs", jobs, str(path)]) for jobs in "12"}
    show("fold, different outputs of one and two jobs", len(outputs) - 1, "", "<=", 0)

    scripts = {
        "bottom-up": "rr",
        "a filter": ["H", "F", "u", "x", "u", "m", "u", "R", "u", "&e\r", "u"],
        "a time range": ["&time 10%-60%\r", "u", "5", "H", "\r", "u"],
        "another view": ALL_VIEWS,
    }
    browsing = browse([path], scripts)
    for name, replies in browsing.replies.items():
        show_slowest(name, replies, 200)
    show("browser's peak after all that, one job", browsing.peak_mebibytes, "MiB", "<=", 64)


def bench_first_picture(path: Path) -> None:
    programs = {"ncflame": b"", "ncflame --jobs 1": b"", "flamelens": b"100.00%"}
    pictures = time_first_picture(path, programs)
    show("something on screen", pictures["ncflame"].first * 1000, "ms", "<=", 100)
    if "flamelens" in pictures:
        lead = pictures["flamelens"].last / pictures["ncflame"].last
        show("first picture, sooner than flamelens", lead, "x", ">=", 10)


def show_output(what: str, replies: List[Reply]) -> None:
    sizes = [reply.size for reply in replies]
    show(f"{what}, median output", median(sizes), "bytes", "<", 400)
    show(f"{what}, largest output", max(sizes), "bytes")


def bench_keys(path: Path, after: Path) -> None:
    rng = random.Random(1)
    scripts = {
        "move": rng.choices("hjkkl", k=60),
        "zoom": "Gkk\rkkl\rkl\r0Gkk\r",
        "move while zoomed": ["k", *rng.choices("hkl", k=30)],
        "s and i": "0ssii",
        "unfold": "GC",
        "scroll": [PAGE_UP, PAGE_UP, PAGE_DOWN, "g", *[WHEEL_DOWN] * 5, "G"],
        "search": "/e.*ha[a-z]+er\r",
        "views": ALL_VIEWS,
    }
    replies, peak = browse([path], scripts)
    for name in ["move", "scroll", "zoom", "s and i"]:
        show_slowest(name, replies[name], 5)
    show_slowest("search", replies["search"], 50)
    for name in ["move", "move while zoomed"]:
        show_output(name, replies[name])
    slowest = max(reply.last for reply in replies["views"])
    show("bottom-up and other views, slowest", slowest * 1000, "ms")
    show("browser's peak after all that, one job", peak, "MiB", "<=", 100)
    peak = browse([path, after], {"views": ALL_VIEWS}).peak_mebibytes
    show("comparison of two, peak after every view", peak, "MiB", "<=", 200)


def bench_folded(path: Path, folder: Path) -> None:
    announce(path, "folded stacks")
    costs = compare(path, FOLDED_COMMANDS)
    show_reading(costs, 0.7)
    slowing = costs["ncflame info"].wall / costs["ncflame info --jobs 1"].wall
    show("info, the default against one job", slowing, "x", "<=", 1.05)  # a margin for noise
    show_lead(costs, "ncflame svg", "inferno-flamegraph", 3)  # each with its default threads
    if "inferno-flamegraph" in costs:
        share = costs["ncflame svg"].mebibytes / costs["inferno-flamegraph"].mebibytes
        show("svg, memory against inferno-flamegraph's", share, "x", "<=", 0.25)
    bench_first_picture(path)
    bench_keys(path, inputs.reweighed(folder, path))

    shuffled = inputs.shuffled(folder, path)
    announce(shuffled, "folded stacks")
    show_reading(compare(shuffled, FOLDED_COMMANDS[:4]), 1.2)


def bench_growth(what: str, small: Path, large: Path) -> None:
    costs = commands.alternate(
        {path.name: ["ncflame", "print", "--jobs", "1", str(path)] for path in [small, large]}
    )
    little, much = costs[small.name], costs[large.name]
    show(f"{what}: size of the file", large.stat().st_size / small.stat().st_size, "x")
    show(f"{what}: CPU time of print", much.cpu / little.cpu, "x", "<=", 12)
    show(f"{what}: peak memory, from {little.mebibytes:.0f} MiB to", much.mebibytes, "MiB")


def bench_many_files(path: Path) -> None:
    """The same file counts as a run each time that it is named."""
    ways: Dict[str, Callable[[int], List[str]]] = {
        "top": lambda count: [str(path)] * count,
        "top --base": lambda count: [f"--base={path}", str(path)] * (count // 2),
    }
    for what, arguments in ways.items():
        costs = commands.alternate(
            {str(count): ["ncflame", "top", *arguments(count)] for count in [100, 1000]}
        )
        show(f"files: CPU time of {what}", costs["1000"].cpu / costs["100"].cpu, "x", "<=", 12)


def bench_scale(folder: Path) -> None:
    few_samples = inputs.made_up_perf(folder, 27_000)
    many_samples = inputs.made_up_perf(folder, 27_000, repeats=40)
    few_stacks = inputs.made_up_folded(folder, 100_000)
    many_stacks = inputs.made_up_folded(folder, 1_000_000)
    small = inputs.made_up_folded(folder, 1000)
    print("\nten times the input")
    bench_growth("samples", few_samples, many_samples)
    bench_growth("stacks", few_stacks, many_stacks)
    bench_many_files(small)
    announce(small, "a small profile")
    seconds = []
    for _ in range(21):
        with Session(["ncflame", str(small)]) as session:
            seconds.append(session.quit_at_once(b"quit"))
    show("start, draw and quit", median(seconds) * 1000, "ms", "<", 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ncflame", type=Path, help="the program, which must have that name")
    parser.add_argument("folder", type=Path, help="where inputs are made and kept")
    for kind in ["perf", "folded", "perf-data"]:
        parser.add_argument(
            f"--{kind}",
            type=Path,
            action="append",
            metavar="FILE",
            help="measure this instead of the usual one",
        )
    parser.add_argument(
        "--only",
        choices=["perf", "folded", "scale", "timeline", "json", "perf-data", "recording", "python", "heap"],
        help="run one part",
    )
    parser.add_argument(
        "--python", action="append", metavar="PROGRAM", help="record this one instead of this script's"
    )
    options = parser.parse_args()
    os.environ["PATH"] = f"{options.ncflame.resolve().parent}:{os.environ['PATH']}"
    folder = options.folder
    folder.mkdir(exist_ok=True)

    def usual_recording(suffix: str) -> List[Path]:
        text = inputs.recording(folder)
        if not text:
            print("\nno real recording: that needs cc, java, node and a perf that may record")
        return [text.with_suffix(suffix)] if text else []

    if options.only in (None, "perf"):
        for path in options.perf or [
            *usual_recording(".perf"),
            inputs.made_up_perf(folder, 270_000),
        ]:
            bench_perf(path)
    if options.only in (None, "folded"):
        for path in options.folded or [inputs.made_up_folded(folder, 1_000_000)]:
            bench_folded(path, folder)
    if options.only in (None, "scale"):
        bench_scale(folder)
    if options.only in (None, "timeline"):
        timeline.bench(folder)
    if options.only in (None, "json"):
        json_files.bench_files(folder)
    if options.only in (None, "recording"):
        recording.bench(folder)
    if options.only in (None, "python"):
        python.bench(folder, options.python or [sys.executable])
    if options.only in (None, "heap"):
        heap.bench(folder)
    if options.only in (None, "perf-data"):
        for path in options.perf_data or usual_recording(".data"):
            perf_data.bench_file(path, over_perf=5, over_samply=2)
        if not options.perf_data:
            perf_data.bench_recordings(folder)


if __name__ == "__main__":
    main()
