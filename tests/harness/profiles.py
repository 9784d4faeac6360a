"""Small profiles, and the means to write more."""

from pathlib import Path
from typing import List

SAMPLE_DATA = Path(__file__).resolve().parents[2] / "data"

# The weights add up to 100, so that each is also a percentage.
ROBOT = """\
robot;main;frame;decode 10
robot;main;frame;decode;checksum 15
robot;main;frame;resize 40
robot;main;plan 5
robot;main;plan;walk 10
robot;worker;checksum 20
"""

# Sample counts of two builds. Of the total before, slow gains 20%, legacy's 12% are gone, guard
# adds 6% under three callers, and tuned loses 4%.
BEFORE = """\
prog_old;main;parse 3000
prog_old;main;render 2000
prog_old;main;store 2000
prog_old;main;slow 1000
prog_old;main;legacy 1200
prog_old;main;tuned 800
"""
AFTER = """\
prog_new;main;parse 3000
prog_new;main;parse;guard 200
prog_new;main;render 2000
prog_new;main;render;guard 300
prog_new;main;store 2000
prog_new;main;store;guard 100
prog_new;main;slow 3000
prog_new;main;tuned 400
"""


def frame_line(symbol: str, module: str = "/usr/bin/app", address: str = "401a2b") -> str:
    return f"\t{address:>16} {symbol} ({module})\n"


def perf_sample(
    stack: str,
    period: int = 1,
    *,
    comm: str = "app",
    ids: str = "41/42",
    cpu: int = 0,
    time: float = 100.0,
    event: str = "cycles",
) -> str:
    """One sample as `perf script` prints it. The stack is written "main;walk;leaf"."""
    header = f"{comm} {ids:>5} [{cpu:03}] {time:12.6f}: {period:10} {event}: \n"
    names = reversed(stack.split(";"))
    return header + "".join(frame_line(f"{name}+0x1c") for name in names) + "\n"


def perf_timeline(stacks: List[str], seconds: float) -> str:
    """A sample of each stack in turn, evenly spread from the first moment to the last."""
    step = seconds / (len(stacks) - 1)
    return "".join(perf_sample(stack, time=100 + i * step) for i, stack in enumerate(stacks))
