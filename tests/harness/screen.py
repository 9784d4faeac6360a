"""Drives ncflame in a tmux server of the test's own."""

import re
import shlex
from typing import Callable, List, Optional, Tuple

from harness.command import NCFLAME, CommandTest, Content
from harness.profiles import ROBOT

TOP_BAR = 0
DETAIL_LINE = -2
LAST_LINE = -1

PROMPT = "ready>"

TMUX_CONFIG = """\
set -g default-shell /bin/sh
set -g default-terminal screen-256color
set -g escape-time 0
set -g status off
"""


class ScreenTest(CommandTest):
    """Nothing here waits for a fixed time: each expectation waits until the screen meets it."""

    def setUp(self) -> None:
        super().setUp()
        self.need("tmux")
        self.env["TMUX_TMPDIR"] = str(self.folder)
        self.lines: List[str] = []  # the screen as last seen

    def tmux(self, *arguments: str) -> str:
        result = self.execute(["tmux", "-u", "-L", "test", "-f", "tmux.conf", *arguments])
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def start(self, script: str, width: int = 80, height: int = 24) -> None:
        """Runs a shell script. "[exit N]" appears when it has ended."""
        self.write("tmux.conf", TMUX_CONFIG)
        self.write("pane.sh", f'{script}\necho "[exit $?]"\nexec cat\n')
        self.tmux("new-session", "-d", "-x", str(width), "-y", str(height), "exec sh pane.sh")
        self.addCleanup(self.tmux, "kill-server")

    def start_shell(self) -> None:
        """Starts a shell with job control."""
        self.need("bash")
        self.start(f"PS1='{PROMPT} ' HISTFILE= bash --norc --noprofile -i")
        self.expect(PROMPT)

    def browse(
        self, *options: str, profile: Content = ROBOT, width: int = 80, height: int = 24
    ) -> None:
        """Opens a profile, and waits for its graph."""
        self.start(shlex.join([NCFLAME, *options, self.write("profile", profile)]), width, height)
        self.wait_for(is_loaded, "a loaded profile")

    def press(self, *keys: str) -> None:
        """Keys as tmux names them: "q", "Enter", "Up", "C-c"."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", "--", re.sub(";$", r"\\;", text))

    def mouse(self, button: int, x: int, y: int, times: int = 1) -> None:
        """Presses and releases a button on a cell. The wheel is 64 (up) and 65 (down)."""
        report = f"\033[<{button};{x + 1};{y + 1}"
        self.type((f"{report}M" + (f"{report}m" if button < 64 else "")) * times)

    def click(self, text: str, times: int = 1) -> None:
        self.mouse(0, *self.locate(text), times)

    def resize(self, width: int, height: int) -> None:
        self.tmux("resize-window", "-x", str(width), "-y", str(height))

    def pane(self, variable: str) -> str:
        """One of tmux's variables, such as "alternate_on"."""
        return self.tmux("display-message", "-p", f"#{{{variable}}}").strip()

    def styled_screen(self) -> str:
        """The screen with the escape sequences of its colours and attributes."""
        return self.tmux("capture-pane", "-p", "-e")

    def wait_for(self, holds: Callable[[List[str]], object], what: str) -> None:
        """Waits until the lines of the screen pass a test."""

        def look() -> object:
            self.lines = self.tmux("capture-pane", "-p").split("\n")[:-1]
            return holds(self.lines)

        self.wait_until(look, lambda: "\n".join([f"expected {what} on this screen:", *self.lines]))

    def expect(self, *texts: str, row: Optional[int] = None) -> None:
        """Waits until all the texts are on the screen, or in one row of it."""
        self.wait_for(lambda lines: all(text in part(lines, row) for text in texts), repr(texts))

    def expect_match(self, pattern: str, row: Optional[int] = None) -> None:
        self.wait_for(lambda lines: re.search(pattern, part(lines, row), re.M), f"/{pattern}/")

    def expect_gone(self, text: str, row: Optional[int] = None) -> None:
        self.wait_for(lambda lines: text not in part(lines, row), f"no {text!r}")

    def expect_selected(self, name: str) -> None:
        self.expect_match(rf"^ {re.escape(name)}  ", DETAIL_LINE)

    def locate(self, text: str) -> Tuple[int, int]:
        """The column and row where a text first appears."""
        self.expect(text)
        return next((line.index(text), y) for y, line in enumerate(self.lines) if text in line)

    def quit(self) -> None:
        self.press("q")
        self.expect("[exit 0]")


def part(lines: List[str], row: Optional[int]) -> str:
    return "\n".join(lines) if row is None else lines[row]


def is_loaded(lines: List[str]) -> bool:
    return bool(lines[DETAIL_LINE] and lines[LAST_LINE]) and "loading" not in lines[TOP_BAR]
