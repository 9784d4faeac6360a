"""Spins for a second, and writes to gaps.json the share of it in which it did not run."""

import json
from time import perf_counter_ns

WARM_UP_NS = 300_000_000
LENGTH_NS = 1_000_000_000
LEAST_GAP_NS = 3_000


def share_lost(length: int) -> float:
    start = last = perf_counter_ns()
    lost = 0
    while last - start < length:
        now = perf_counter_ns()
        lost += now - last if now - last > LEAST_GAP_NS else 0
        last = now
    return lost / (last - start)


share_lost(WARM_UP_NS)
with open("gaps.json", "w", encoding="ascii") as out:
    json.dump(share_lost(LENGTH_NS), out)
