"""A small program's source, and profiles that point into it."""

from typing import Tuple

# Line n reads "step_n();".
SOURCE = "".join(f"step_{number}();\n" for number in range(1, 61))

# As py-spy writes them.
PY_SPY = """\
main (job.py:3);work (job.py:11) 20
main (job.py:3);work (job.py:12);dumps (json/__init__.py:231) 40
main (job.py:4);work (job.py:13) 10
main (job.py:5);rest (job.py:21) 30
"""

Frame = Tuple[str, str]  # a function and its "file:line"


def sample(weight: int, *frames: Frame, thread: str = "app 7", time: float = 1) -> str:
    """As `perf script -F +srcline` writes it. The frames run from the root."""
    stack = "".join(f"\t    1000 {name} (/srv/app)\n  {at}\n" for name, at in reversed(frames))
    return f"{thread} {time:.6f}: {weight} cycles:\n{stack}\n"


def perf_text(path: str = "app.c") -> str:
    """The lines of `work` have the totals 10 (20), 11 (45, of which 40 in `leaf`) and 40 (30)."""
    main = ("main", f"{path}:3")
    return (
        sample(20, main, ("work", f"{path}:10"), time=1)
        + sample(5, main, ("work", f"{path}:11"), time=2)
        + sample(40, main, ("work", f"{path}:11"), ("leaf", f"{path}:50"), time=3)
        + sample(30, main, ("work", f"{path}:40"), thread="helper 8", time=4)
        + sample(5, ("main", f"{path}:4"), time=5)
    )
