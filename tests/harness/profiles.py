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


def perf_switch(what: str, time: float, comm: str, tid: int) -> str:
    """`what` is "IN", "OUT" or "OUT preempt"."""
    return f"{comm} 41/{tid} [000] {time:12.6f}: PERF_RECORD_SWITCH {what}\n"


def missed_deadline() -> str:
    """
    One second of `record --off-cpu`. "control" computes for 10 ms in every 100, but is preempted
    at 0.205 s, and from 0.51 s waits 80 ms for "logger", which lets go in a tail call.
    """
    lines = []

    def sample(time: float, comm: str, tid: int, event: str, stack: str, rest: str = "") -> None:
        text = perf_sample(stack, 1000000, comm=comm, ids=f"41/{tid}", time=100 + time, event=event)
        lines.append((time, text.replace(": \n", f": {rest}\n", 1)))

    def wait(start: float, end: float, comm: str, tid: int, stack: str, how: str = "OUT") -> None:
        sample(start, comm, tid, "switch-out", stack)
        lines.append((start, perf_switch(how, 100 + start, comm, tid)))
        lines.append((end, perf_switch("IN", 100 + end, comm, tid)))

    for comm, tid in ("control", 42), ("logger", 43):
        lines.append((0, perf_switch("IN", 100, comm, tid)))
    for tick in range(10):
        sample(tick / 10 + 0.002, "control", 42, "cpu-clock", "main;compute")
        stack = "main;read_state;pthread_mutex_lock" if tick == 5 else "main;nap"
        wait(tick / 10 + 0.01, tick / 10 + (0.09 if tick == 5 else 0.1), "control", 42, stack)
    wait(0.205, 0.208, "control", 42, "main;compute", "OUT preempt")
    wait(0.001, 0.5, "logger", 43, "main;rest")
    wait(0.501, 0.588, "logger", 43, "main;log_state;flush")
    waking = "comm=control pid=42 prio=120 target_cpu=000"
    sample(0.589, "logger", 43, "sched:sched_waking", "main;pthread_mutex_unlock", waking)
    wait(0.5895, 1, "logger", 43, "main;rest")
    lines.sort(key=lambda line: line[0])
    return "# event : name = switch-out, \n" + "".join(text for _, text in lines)
