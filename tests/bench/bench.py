"""Usage: bench.py NCFLAME FOLDER

Makes large profiles in FOLDER, then runs ncflame in turn with md5sum, wc and each peer that is on
PATH. Prints the median CPU time of each, its ratio to md5sum's, and the peak memory.
"""

import os
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Callable, List, NamedTuple

import generate

ROUNDS = 5
OUR_COMMANDS = ["info", "fold", "svg", "print", "print --reverse"]


class Run(NamedTuple):
    seconds: float
    kibibytes: int


def measure(argv: List[str]) -> Run:
    with subprocess.Popen(argv, stdout=subprocess.DEVNULL) as process:
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        sys.exit(f"bench: {' '.join(argv)} failed")
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def compare(ncflame: str, path: Path, peers: List[str]) -> None:
    commands = [["md5sum"], ["wc", "-l"]] + [[ncflame, *words.split()] for words in OUR_COMMANDS]
    commands += [peer.split() for peer in peers if shutil.which(peer.split()[0])]
    rounds = [[measure([*command, str(path)]) for command in commands] for _ in range(ROUNDS)]
    yardstick = statistics.median(runs[0].seconds for runs in rounds)
    print(f"\n{path.name}, {path.stat().st_size / 1e6:.0f} MB")
    for command, runs in zip(commands, zip(*rounds)):
        name = " ".join([os.path.basename(command[0]), *command[1:]])
        seconds = statistics.median(run.seconds for run in runs)
        memory = max(run.kibibytes for run in runs) / 1024
        print(f"  {name:32}{seconds:7.2f} s{seconds / yardstick:7.2f} x md5sum{memory:7.0f} MiB")


def provide(path: Path, write: Callable[[Path, int], None], nodes: int) -> Path:
    """Writes in a child, because what this process holds would count as every command's memory."""
    if not path.exists():
        child = os.fork()
        if child == 0:
            write(path.with_suffix(".new"), nodes)
            path.with_suffix(".new").rename(path)
            os._exit(0)
        os.waitpid(child, 0)
    return path


def main(ncflame: str, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    perf = provide(folder / "large.perf", generate.write_perf, 270_000)
    folded = provide(folder / "large.folded", generate.write_folded, 1_000_000)
    compare(ncflame, perf, ["stackcollapse-perf.pl", "inferno-collapse-perf -n 1"])
    compare(ncflame, folded, ["flamegraph.pl", "inferno-flamegraph"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]), Path(sys.argv[2]))
