"""The emulated board, and the base of the cases that run on it."""

import os
import select
import shlex
import subprocess
import unittest
from typing import ClassVar, NamedTuple

PATIENCE = 120
SEPARATOR = b"\036"


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Guest:
    """Talks to tests/board/init over the serial console."""

    def __init__(self, kernel: str, initramfs: str) -> None:
        machine = "-M virt -cpu cortex-a53 -smp 2 -m 1024 -nic none -nodefaults -no-reboot"
        # The kernel's tests of its ciphers take seconds, and its messages would garble the answers.
        options = "console=ttyAMA0 loglevel=1 panic=-1 cryptomgr.notests"
        self.qemu = subprocess.Popen(
            ["qemu-system-aarch64", *machine.split(), "-display", "none", "-serial", "stdio"]
            + ["-kernel", kernel, "-initrd", initramfs, "-append", options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""

    def close(self) -> None:
        self.qemu.kill()
        self.qemu.wait()

    def read_field(self) -> str:
        """A guest that does not answer is ended, so that the remaining cases fail at once."""
        assert self.qemu.stdout
        while SEPARATOR not in self.unread:
            ready = select.select([self.qemu.stdout], [], [], PATIENCE)[0]
            more = os.read(self.qemu.stdout.fileno(), 65536) if ready else b""
            if not more:
                self.close()
                raise EOFError(f"the guest does not answer; its last words: {self.unread!r}")
            self.unread += more
        field, _, self.unread = self.unread.partition(SEPARATOR)
        return field.decode(errors="replace")

    def run(self, command: str) -> Result:
        assert self.qemu.stdin and "\n" not in command
        self.qemu.stdin.write(f"{command}\n".encode())
        return Result(int(self.read_field()), self.read_field(), self.read_field())


class BoardTest(unittest.TestCase):
    """All cases share one guest. Each starts in an empty /tmp."""

    guest: ClassVar[Guest]
    is_root = True
    paranoid = 3  # Debian's default

    def setUp(self) -> None:
        self.as_root("rm -rf /tmp/*")
        self.sysctl("kernel.perf_event_paranoid", self.paranoid)

    def sysctl(self, name: str, value: int) -> None:
        """Sets one of the guest's until the case ends."""
        old = self.as_root(f"sysctl -n {name}; sysctl -qw {name}={value}")
        self.addCleanup(self.as_root, f"sysctl -qw {name}={old.strip()}")

    def as_root(self, command: str) -> str:
        result = self.guest.run(f"cd /tmp; {command}")
        self.assertEqual(result.status, 0, f"{command}: {result.err}")
        return result.out

    def as_user(self, command: str) -> Result:
        if not self.is_root:
            command = f"ulimit -l 64; su nobody -c {shlex.quote(command)}"
        return self.guest.run(f"cd /tmp; {command}")

    def start(self, command: str) -> int:
        """Runs a program in the background until the case ends, and returns its pid."""
        pid = int(self.as_user(f"{command} >started.log 2>&1 & echo $!").out)
        self.addCleanup(self.guest.run, f"kill -9 {pid}")
        return pid

    def wait_until(self, condition: str) -> None:
        self.as_root(f"timeout 60 sh -c {shlex.quote(f'until {condition}; do usleep 20000; done')}")
