"""Small profiles, and the means to write more."""

from pathlib import Path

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
