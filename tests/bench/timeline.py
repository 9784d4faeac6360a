"""Measures the Timeline on a million samples and a million waits."""

import random
from pathlib import Path
from statistics import median
from typing import Dict, List, Tuple

import inputs
from report import announce, show
from terminal import Session

WAITS = 1_000_000
THREADS = 16
SESSIONS = 3
WHEEL_UP = "\x1b[<64;100;30M"
WHEEL_DOWN = "\x1b[<65;100;30M"

# Each is played in turn, in one session. The target of 10 ms is for those in STEERING.
SCRIPTS = {
    "open the Timeline": ["5"],
    "move": [*"lll lll ", *"j" * THREADS, *"fjjllhkkkk"],
    "zoom": [*"+" * 18, *"-" * 16, WHEEL_UP, WHEEL_DOWN],
    "pan": [*">>><<", *"+" * 6, *">>><<"],
    "one keystroke of a search": [*"/step_3"],
    "list the waits": ["\r", "W"],
}
STEERING = ["move", "zoom", "pan"]


def write_waits(path: Path) -> None:
    """The threads take turns. In each, one is sampled, wakes the next, and waits."""
    rng = random.Random(1)
    stacks = [
        "".join(f"\t1 step_{rng.randrange(4 * depth)} (/a)\n" for depth in range(6, 0, -1))
        + "\t1 main (/a)\n\n"
        for _ in range(2000)
    ]
    with path.open("w") as out:
        out.write("# event : name = switch-out, \n")
        time = 100.0
        for turn in range(WAITS):
            who = f"w 1/{1 + turn % THREADS}"
            out.write(f"{who} {time:.6f}: PERF_RECORD_SWITCH IN\n")
            time += rng.uniform(20e-6, 200e-6)
            head = f"{who} {time:.6f}:"
            woken = 1 + (turn + 1) % THREADS
            out.write(
                f"{head} 100000 cpu-clock:\n{rng.choice(stacks)}"
                f"{head} 1 sched:sched_waking: comm=w pid={woken} prio=120\n\t1 main (/a)\n\n"
                f"{head} 1 switch-out:\n{rng.choice(stacks)}"
                f"{head} PERF_RECORD_SWITCH OUT\n"
            )


def time_key(session: Session, key: str) -> Tuple[float, float]:
    """Milliseconds until the reply's end, and of CPU time, which a busy machine changes less."""
    before = session.cpu_milliseconds()
    return session.press(key).last * 1000, session.cpu_milliseconds() - before


def bench(folder: Path) -> None:
    path = inputs.provide(folder / "waits.perf", write_waits)
    announce(path, "a million samples and a million waits")
    runs: Dict[str, List[List[Tuple[float, float]]]] = {name: [] for name in SCRIPTS}
    peaks = []
    for _ in range(SESSIONS):
        with Session(["ncflame", "--jobs", "1", str(path)]) as session:
            session.picture()
            for name, keys in SCRIPTS.items():
                runs[name].append([time_key(session, key) for key in keys])
            peaks.append(session.peak_mebibytes())
    for name, run in runs.items():
        by_key = [tuple(map(median, zip(*times))) for times in zip(*run)]
        slowest, most_cpu = map(max, zip(*by_key))
        if not slowest:
            raise SystemExit(f"bench: the keys of '{name}' had no effect")
        show(f"{name}, slowest", slowest, "ms", "<" if name in STEERING else "", 10)
        show(f"{name}, most CPU time", most_cpu, "ms")
    show("browser's peak after all that", max(peaks), "MiB", "<", 200)
