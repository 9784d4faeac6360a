"""A real busy program to record, for tests that need a perf that works."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path

from harness.command import PATIENCE, CommandTest

# Says hello in colour, leaves its pid in a file, and spins for ever or for argv[1] milliseconds.
BUSY = r"""
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static volatile unsigned long sink;
static void hot_spot(void) { for (int i = 0; i < 1000000; i++) sink += i; }
static void outer(void) { hot_spot(); }
int main(int argc, char **argv)
{
    FILE *file = fopen("busy.pid", "w");
    fprintf(file, "%d\n", (int)getpid());
    fclose(file);
    puts("\033[2Jhello from busy");
    fflush(stdout);
    while (argc < 2 || clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000))
        outer();
    return 7;
}
"""


@functools.lru_cache(maxsize=None)
def can_record(event: str) -> bool:
    """Asked once, as perf takes a second to end."""
    trial = ["perf", "record", "-q", "-N", "-e", event, "-o", "/dev/null", "true"]
    done = subprocess.run(
        trial, stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE, check=False
    )
    return done.returncode == 0


def need_perf(test: CommandTest, event: str = "cpu-clock") -> None:
    test.need("perf")
    if not can_record(event):
        test.lacks("perf", "cannot record here")


@functools.lru_cache(maxsize=None)
def compiled(source: str) -> bytes:
    with tempfile.NamedTemporaryFile() as program:
        command = ["cc", "-w", "-pthread", "-xc", "-o", program.name, "-"]
        subprocess.run(command, input=source.encode(), timeout=PATIENCE, check=True)
        return Path(program.name).read_bytes()


def build_program(test: CommandTest, name: str, source: str) -> None:
    """Makes NAME.c and NAME. Cases that share a program compile it once."""
    test.write(f"{name}.c", source)
    (test.folder / name).unlink(missing_ok=True)
    (test.folder / test.write(name, compiled(source))).chmod(0o755)


def build_busy(test: CommandTest) -> None:
    """Makes ./busy, or skips the test where it could not be recorded."""
    need_perf(test)
    test.need("cc")
    build_program(test, "busy", BUSY)


def busy_pid(test: CommandTest) -> int:
    path = test.folder / "busy.pid"
    test.wait_until(lambda: path.exists() and path.read_text().endswith("\n"), lambda: "no pid")
    return int(path.read_text())


def is_running(pid: int) -> bool:
    """A zombie that nobody has reaped yet does not count."""
    try:
        with open(os.path.join("/proc", str(pid), "stat"), encoding="ascii") as stat:
            return stat.read().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
