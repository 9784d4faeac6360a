"""Drives a headless Chromium of the test's own, by the DevTools protocol over a pair of pipes."""

import fcntl
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Dict, List, Optional

from harness.command import PATIENCE

NAMES = ("chromium", "chromium-browser", "google-chrome")

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]

CONTROL = 2  # among the modifiers of a key

Message = Dict[str, Any]


def find_chromium() -> Optional[str]:
    """A snap does not count: it cannot see our temporary files. Ubuntu's package is one."""
    for path in filter(None, map(shutil.which, NAMES)):
        with open(path, "rb") as program:
            start = program.read(4096)
        if not path.startswith("/snap/") and b"/snap/bin/" not in start:
            return path
    return None


class Chromium:
    """One browser with one page. Input methods return once the page has handled the event."""

    def __init__(self, program: str) -> None:
        self.home = Path(tempfile.mkdtemp(prefix="ncflame-"))
        self.events: List[Message] = []  # since the page was opened
        self.answer: Optional[str] = None  # for the next prompt; None cancels it
        self.received = b""
        self.last_id = 0
        self.session: Optional[str] = None
        self.start(program)
        try:
            target = self.call("Target.createTarget", url="about:blank")
            self.session = self.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
            for domain in ("Page", "Runtime", "Network"):
                self.call(f"{domain}.enable")
            self.resize(1300, 900)
        except BaseException:
            self.close()
            raise

    def start(self, program: str) -> None:
        commands, self.commands = os.pipe()
        self.replies, replies = os.pipe()

        def place_pipes() -> None:
            copies = [fcntl.fcntl(fd, fcntl.F_DUPFD_CLOEXEC, 5) for fd in (commands, replies)]
            os.dup2(copies[0], 3)
            os.dup2(copies[1], 4)

        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        with open(self.home / "log", "wb") as log:
            self.process = subprocess.Popen(
                [program, *flags, f"--user-data-dir={self.home}/profile", "about:blank"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                env={"PATH": os.environ["PATH"], "HOME": str(self.home), "TMPDIR": str(self.home)},
                preexec_fn=place_pipes,
                close_fds=False,
                start_new_session=True,
            )
        os.close(commands)
        os.close(replies)

    def close(self) -> None:
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.commands)
        os.close(self.replies)
        shutil.rmtree(self.home, ignore_errors=True)

    def send(self, method: str, **params: Any) -> int:
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params}
        if self.session:
            message["sessionId"] = self.session
        os.write(self.commands, json.dumps(message).encode() + b"\0")
        return self.last_id

    def receive(self) -> Message:
        """The next message. A dialog is answered at once, as it stops the page."""
        while b"\0" not in self.received:
            ready = select.select([self.replies], [], [], 2 * PATIENCE)[0]
            block = os.read(self.replies, 1 << 20) if ready else b""
            if not block:
                log = (self.home / "log").read_text(errors="replace")
                raise AssertionError(f"Chromium does not answer:\n{log[-2000:]}")
            self.received += block
        text, _, self.received = self.received.partition(b"\0")
        message: Message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        if message.get("method") == "Page.javascriptDialogOpening":
            answer, self.answer = self.answer, None
            self.send(
                "Page.handleJavaScriptDialog", accept=answer is not None, promptText=answer or ""
            )
        return message

    def call(self, method: str, **params: Any) -> Message:
        number = self.send(method, **params)
        message = self.receive()
        while message.get("id") != number:
            message = self.receive()
        assert "error" not in message, f"{method}: {message['error']}"
        result: Message = message["result"]
        return result

    def seen(self, method: str) -> List[Message]:
        """The parameters of each event of one kind."""
        return [event["params"] for event in self.events if event["method"] == method]

    def resize(self, width: int, height: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def open(self, path: Path) -> None:
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in reply, reply["exceptionDetails"]
        return reply["result"].get("value")

    def hover(self, x: float, y: float) -> None:
        self.call("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)

    def click(self, x: float, y: float) -> None:
        self.hover(x, y)
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str, modifiers: int = 0) -> None:
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers)
