"""Times a program on a pseudo-terminal of 200x50, as its user would see it."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path
from typing import NamedTuple, Sequence

QUIET_SECONDS = 0.1
PATIENCE_SECONDS = 600
WORD = re.compile(rb"[a-z]{4}")  # which no escape sequence holds


class Reply(NamedTuple):
    """The seconds to the first word and to the last byte, and how many bytes there were."""

    first: float
    last: float
    size: int


class Session:
    def __init__(self, argv: Sequence[str]) -> None:
        self.fd, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        environment = {"PATH": os.environ["PATH"], "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        self.inputs = {os.path.realpath(word) for word in argv[1:]}
        self.start = time.perf_counter()
        self.process = subprocess.Popen(
            argv,
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.send_signal(signal.SIGTERM)
        os.close(self.fd)
        self.process.wait()

    def status(self, field: str) -> str:
        return Path(f"/proc/{self.process.pid}/status").read_text().split(f"{field}:")[1].split()[0]

    def peak_mebibytes(self) -> float:
        return int(self.status("VmHWM")) / 1024

    def cpu_seconds(self) -> float:
        """Its own, without its children's."""
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def cpu_milliseconds(self) -> float:
        """Its main thread's, and much finer than cpu_seconds()."""
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e6

    def is_busy(self) -> bool:
        """Whether it is running, or still has an input open."""
        files = {os.path.realpath(fd) for fd in Path(f"/proc/{self.process.pid}/fd").iterdir()}
        return bool(files & self.inputs) or self.status("State") != "S"

    def read(self, start: float, until: bytes = b"") -> Reply:
        """Reads until the program rests; or, for one that never does, until it writes `until`."""
        first = last = 0.0
        written = b""
        while not (until and until in written):
            if select.select([self.fd], [], [], QUIET_SECONDS)[0]:
                written += os.read(self.fd, 1 << 20)
                last = time.perf_counter() - start
                first = first or (last if WORD.search(written) else 0)
            elif not until and not self.is_busy() and not select.select([self.fd], [], [], 0)[0]:
                break
            if time.perf_counter() - start > PATIENCE_SECONDS:
                raise SystemExit(f"bench: {self.process.args!r} does not come to rest")
        return Reply(first, last, len(written))

    def picture(self, until: bytes = b"") -> Reply:
        """Waits for the first complete picture."""
        return self.read(self.start, until)

    def press(self, keys: str) -> Reply:
        start = time.perf_counter()
        os.write(self.fd, keys.encode())
        return self.read(start)

    def quit_at_once(self, drawn: bytes) -> float:
        """Quits as soon as `drawn` is on the screen. Returns the seconds from start to exit."""
        self.picture(drawn)
        os.write(self.fd, b"q")
        self.process.wait()
        return time.perf_counter() - self.start
