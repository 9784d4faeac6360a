"""Measures the reading of V8's and speedscope's JSON beside Python's json.load."""

import json
import random
import sys
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List

import commands
import inputs
from report import announce, show
from terminal import Session

PEER = "json.load"
LOAD = "import json, sys; json.load(open(sys.argv[1]))"
FUNCTIONS = 5000


def dump(path: Path, profile: Dict[str, Any]) -> None:
    path.write_text(json.dumps(profile, separators=(",", ":")))


def parents(rng: random.Random, count: int) -> List[int]:
    """Of the nodes of a tree that is some tens of frames deep. Node 0 is the root."""
    return [0] + [rng.randrange(key * 2 // 5, key) for key in range(1, count)]


def hot_nodes(rng: random.Random, nodes: int, count: int) -> Iterator[int]:
    """Half of the samples fall on a thousandth of the nodes."""
    return (nodes - 1 - int((nodes - 1) * rng.random() ** 10) for _ in range(count))


def write_v8(path: Path, node_count: int, sample_count: int) -> None:
    rng = random.Random(1)
    nodes: List[Dict[str, Any]] = []
    for key, parent in enumerate(parents(rng, node_count)):
        function = rng.randrange(FUNCTIONS)
        frame = {
            "functionName": f"handleRequest{function}" if key else "(root)",
            "scriptId": str(function // 20),
            "url": f"file:///srv/shop/src/part{function // 20}.js",
            "lineNumber": function % 20 * 30,
            "columnNumber": 16,
        }
        ticks = [{"line": function % 20 * 30 + 3, "ticks": 1}]
        nodes.append({"id": key + 1, "callFrame": frame, "hitCount": 1, "positionTicks": ticks})
        if key:
            nodes[parent].setdefault("children", []).append(key + 1)
    samples = [key + 1 for key in hot_nodes(rng, node_count, sample_count)]
    deltas = [1050 + int(rng.random() * 60) for _ in samples]
    times = {"startTime": 0, "endTime": sum(deltas) + 1000}
    dump(path, {"nodes": nodes, **times, "samples": samples, "timeDeltas": deltas})


def write_speedscope(path: Path) -> None:
    rng = random.Random(1)
    stacks: List[List[int]] = [[]]
    for parent in parents(rng, 100_000)[1:]:
        stacks.append([*stacks[parent], rng.randrange(FUNCTIONS)])
    samples = [stacks[key] for key in hot_nodes(rng, len(stacks), 1_500_000)]
    thread = {"type": "sampled", "unit": "seconds", "samples": samples}
    frames = [
        {"name": f"step{key // 4}", "file": f"/srv/shop/part{key // 80}.py", "line": key % 80 + 1}
        for key in range(FUNCTIONS)
    ]
    profiles = [{**thread, "weights": [0.01] * len(samples)}]
    dump(path, {"profiles": profiles, "shared": {"frames": frames}})


WRITERS: Dict[str, Callable[[Path], None]] = {
    "many-nodes.cpuprofile": lambda path: write_v8(path, 800_000, 2_000_000),
    "many-samples.cpuprofile": lambda path: write_v8(path, 100_000, 16_200_000),
    "speedscope.json": write_speedscope,
}


def bench_file(path: Path) -> None:
    announce(path, "JSON")
    ours = "ncflame top"
    costs = commands.alternate(
        {ours: [*ours.split(), str(path)], PEER: [sys.executable, "-c", LOAD, str(path)]}
    )
    for name, cost in costs.items():
        print(f"  {name:32}{cost.cpu:7.2f} s CPU{cost.wall:8.2f} s{cost.mebibytes:6.0f} MiB")
    size = path.stat().st_size / 2**20
    show(f"CPU time, less than {PEER}", costs[PEER].cpu / costs[ours].cpu, "x", ">=", 2)
    show("peak memory of top, against the file", costs[ours].mebibytes / size, "x", "<", 3)
    with Session(["ncflame", str(path)]) as session:
        session.picture()
        peak = session.peak_mebibytes()
    show(f"peak memory of the browser ({peak:.0f} MiB), likewise", peak / size, "x", "<", 3)


def bench_files(folder: Path) -> None:
    for name, write in WRITERS.items():
        bench_file(inputs.provide(folder / name, write))
