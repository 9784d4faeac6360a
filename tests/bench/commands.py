"""Times whole commands."""

import contextlib
import ctypes
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Dict, List, NamedTuple, Sequence

ROUNDS = 15
SLOW_SECONDS = 2.5  # what takes longer runs in every fifth round
PR_SET_CHILD_SUBREAPER = 36
TIMED_OUT = 124 << 8  # the status of timeout(1), as wait4() gives it


class Cost(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float


def warm(path: Path) -> None:
    """Brings a file into the page cache, which the system may have emptied during a slow run."""
    subprocess.run(["wc", "-l", path], stdout=subprocess.DEVNULL, check=True)


def run(argv: Sequence[str], may_end_with: int = 0) -> Cost:
    """Its CPU time includes the children that it abandons, as perf does its addr2line."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    start = time.perf_counter()
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, process.returncode, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    if process.returncode not in (0, may_end_with):
        raise SystemExit(f"bench: {' '.join(argv)} failed")
    cpu = usage.ru_utime + usage.ru_stime
    with contextlib.suppress(ChildProcessError):
        while True:
            cpu += sum(os.wait4(-1, 0)[2][:2])
    return Cost(cpu, wall, usage.ru_maxrss / 1024)


def alternate(commands: Dict[str, List[str]]) -> Dict[str, Cost]:
    """Runs them in turn, round after round, and gives the medians. Each ends with its input."""
    costs: Dict[str, List[Cost]] = {name: [] for name in commands}
    for number in range(ROUNDS):
        for name, argv in commands.items():
            if number % 5 == 0 or costs[name][0].wall < SLOW_SECONDS:
                warm(Path(argv[-1]))
                costs[name].append(run(argv))
    return {name: Cost(*map(statistics.median, zip(*runs))) for name, runs in costs.items()}


def digest(argv: Sequence[str]) -> bytes:
    """The checksum of what a command writes."""
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        checksum = subprocess.check_output(["md5sum"], stdin=process.stdout)
    if process.returncode:
        raise SystemExit(f"bench: {' '.join(argv)} failed")
    return checksum
