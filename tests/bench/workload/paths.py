"""Usage: paths.py SECONDS. Makes calls of about 20 microseconds along three paths, in random order.

Only outer_X calls middle_X, and only that calls inner_X. It writes to "paths.json" the CPU time
of each path, less that of reading the clock, which is a system call and belongs to main.
"""

import json
import random
import sys
import time
from typing import Callable, Dict


def work(steps: int) -> int:
    total = 0
    for step in range(steps):
        total += step * step
    return total


def inner_a(steps: int) -> int:
    return work(steps)


def inner_b(steps: int) -> int:
    return work(2 * steps)


def inner_c(steps: int) -> int:
    return sum(step * step for step in range(steps))


def middle_a(steps: int) -> int:
    return inner_a(steps)


def middle_b(steps: int) -> int:
    return max(map(inner_b, [steps]))


def middle_c(steps: int) -> int:
    return inner_c(steps)


def outer_a(steps: int) -> int:
    return middle_a(steps)


def outer_b(steps: int) -> int:
    return middle_b(steps)


def outer_c(steps: int) -> int:
    return middle_c(steps)


def main(seconds: float) -> None:
    paths: Dict[Callable[[int], int], int] = {outer_a: 0, outer_b: 0, outer_c: 0}
    rng = random.Random(1)
    while sum(paths.values()) < seconds * 1e9:
        for path in rng.choices(list(paths), k=1000):
            earlier = time.thread_time_ns()
            before = time.thread_time_ns()
            path(600)
            paths[path] += time.thread_time_ns() - before - (before - earlier)
    with open("paths.json", "w", encoding="ascii") as out:
        json.dump({path.__name__: spent for path, spent in paths.items()}, out)


main(float(sys.argv[1]))
