"""What tmux would hide: the bytes on the line, the terminal's modes, signals and hangups."""

import fcntl
import os
import select
import signal
import statistics
import struct
import subprocess
import termios
from pathlib import Path
from typing import List

from harness.command import NCFLAME, PATIENCE, CommandTest
from harness.profiles import ROBOT

# The mouse is released, the first screen returns, and the cursor is shown.
LEAVING = [b"\x1b[?1000l", b"\x1b[?1049l", b"\x1b[?25h"]


class Line(CommandTest):
    def start(self, *arguments: str, hangups: signal.Handlers = signal.SIG_DFL) -> None:
        """Runs ncflame on a pseudo-terminal of no size, as a serial line has none."""

        def take_terminal() -> None:
            fcntl.ioctl(1, termios.TIOCSCTTY, 0)
            signal.signal(signal.SIGHUP, hangups)

        ours, self.terminal = os.openpty()
        self.line = open(ours, "r+b", buffering=0)
        self.addCleanup(self.line.close)
        self.addCleanup(os.close, self.terminal)
        self.modes = termios.tcgetattr(self.terminal)
        self.received = b""
        self.process = subprocess.Popen(
            [NCFLAME, *arguments],
            stdin=subprocess.PIPE,
            stdout=self.terminal,
            stderr=self.terminal,
            cwd=self.folder,
            env={**self.env, "TERM": "xterm-256color"},
            start_new_session=True,
            preexec_fn=take_terminal,
        )
        self.addCleanup(self.process.communicate)
        self.addCleanup(self.process.kill)

    def browse(self, hangups: signal.Handlers = signal.SIG_DFL) -> None:
        self.start(self.write("profile", ROBOT), hangups=hangups)
        self.expect(b"quit")

    def receive(self) -> bytes:
        while select.select([self.line], [], [], 0)[0]:
            self.received += self.line.read(65536)
        return self.received

    def expect(self, text: bytes) -> None:
        self.wait_until(lambda: text in self.receive(), lambda: f"no {text!r} in {self.received!r}")

    def assert_restored(self, status: int) -> None:
        for sequence in LEAVING:
            self.expect(sequence)
        self.assertEqual(self.process.wait(PATIENCE), status, self.receive())
        self.assertEqual(termios.tcgetattr(self.terminal), self.modes)

    def test_quitting_restores_the_terminal(self) -> None:
        self.browse()
        self.assertNotEqual(termios.tcgetattr(self.terminal), self.modes)
        self.line.write(b"q")
        self.assert_restored(0)

    def test_so_does_ctrl_c(self) -> None:
        self.browse()
        self.line.write(b"\x03")
        self.assert_restored(0)

    def test_so_do_signals(self) -> None:
        for number in [signal.SIGTERM, signal.SIGHUP]:
            self.browse()
            self.process.send_signal(number)
            self.assert_restored(-number)

    def test_a_hangup_ends_it(self) -> None:
        self.browse()
        self.line.close()
        self.assertIn(self.process.wait(PATIENCE), [0, -signal.SIGHUP])

    def test_even_if_the_signal_was_ignored(self) -> None:
        self.browse(hangups=signal.SIG_IGN)
        self.line.close()
        self.assertIn(self.process.wait(PATIENCE), [0, -signal.SIGHUP])

    def activity(self) -> List[str]:
        """Whether the process sleeps, and how often it has been woken."""
        status = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return [line for line in status if "State:" in line or "ctxt_switches" in line]

    def assert_falls_silent(self) -> None:
        """There comes a whole second in which it neither wakes nor writes."""

        def is_silent() -> bool:
            self.receive()
            before = self.activity()
            wrote = select.select([self.line], [], [], 1.1)[0]
            return not wrote and "sleeping" in before[0] and self.activity() == before

        self.wait_until(is_silent, lambda: f"still busy: {self.received[-200:]!r}")

    def test_it_is_silent_while_idle(self) -> None:
        self.browse()
        self.assert_falls_silent()

    def test_it_is_silent_while_a_pipe_is(self) -> None:
        self.start("-")
        assert self.process.stdin
        self.process.stdin.write(ROBOT.encode())
        self.process.stdin.flush()
        self.expect(b"resize")
        self.assert_falls_silent()

    def test_a_move_between_wide_frames_sends_little(self) -> None:
        self.start(self.write("profile", "main;serve;decode 1\n"))
        self.expect(b"quit")
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        self.expect(b"decode 100%" + b" " * 150)
        self.assert_falls_silent()
        self.received = b""
        self.line.write(b"k")
        self.expect(b"main")
        self.assert_falls_silent()
        self.assertLess(len(self.received), 250, self.received)

    def bytes_of_move(self, key: bytes, name: bytes) -> int:
        """Presses a key that selects the named frame, and counts what is sent."""
        self.received = b""
        self.line.write(key)
        self.expect(name)
        self.wait_until(lambda: "sleeping" in self.activity()[0], lambda: "still busy")
        return len(self.receive())

    def test_the_median_move_sends_under_400_bytes(self) -> None:
        self.browse()
        fcntl.ioctl(self.terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        self.assert_falls_silent()
        moves = [(b"k", b"robot"), (b"k", b"main"), (b"l", b"worker"), (b"h", b"main")]
        sizes = [self.bytes_of_move(key, name) for key, name in moves]
        self.assertLess(statistics.median(sizes), 400, sizes)

    def test_folded_output_is_escaped_for_a_terminal(self) -> None:
        self.start("fold", self.write("profile", "main;a\x1b[2Jb 1\n"))
        self.expect(rb"main;a\x1b[2Jb 1")
        self.assertNotIn(b"\x1b", self.received)
