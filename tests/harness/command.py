"""Runs ncflame as a command, in a scratch folder and a plain environment."""

import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple, NoReturn, Optional, Union

NCFLAME = os.path.abspath(os.environ["NCFLAME"])

# In seconds. Only a test that is about to fail waits this long.
PATIENCE = 30.0

# Bytes that are not UTF-8 travel in text as lone surrogates, such as "\udcff".
Content = Union[str, bytes]


def as_bytes(content: Content) -> bytes:
    return content.encode(errors="surrogateescape") if isinstance(content, str) else content


def as_text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


class Result(NamedTuple):
    status: int
    out: str
    err: str


class CommandTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="ncflame-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.env: Dict[str, str] = {
            "PATH": os.path.dirname(NCFLAME) + os.pathsep + os.environ["PATH"],
            "HOME": str(self.folder),
            "TMPDIR": str(self.folder),
            "LANG": "C.UTF-8",
        }
        for name, value in os.environ.items():
            if name.endswith("SAN_OPTIONS") or name.startswith(("LD_", "TERMINFO", "GCOV_")):
                self.env[name] = value

    def lacks(self, tool: str, problem: str = "is not installed") -> NoReturn:
        """Skips the test for want of a tool, or fails it where the tools are required."""
        excused = os.environ.get("NCFLAME_EXCUSED_TOOLS", "").split()
        if os.environ.get("NCFLAME_REQUIRE_TOOLS") and tool not in excused:
            self.fail(f"{tool} {problem}, and NCFLAME_REQUIRE_TOOLS is set")
        self.skipTest(f"{tool} {problem}")

    def need(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program):
                self.lacks(program)

    def has_part(self, name: str) -> bool:
        """Whether an optional library is built in."""
        return f"\nwith {name}," in self.execute([NCFLAME, "--version"]).out

    def need_part(self, name: str) -> None:
        if not self.has_part(name):
            self.skipTest(f"this build is without {name}")

    def need_real_processor(self, reason: str) -> None:
        """For what qemu is too slow for or does not emulate; see tests/emulate.sh."""
        if os.environ.get("NCFLAME_EMULATED"):
            self.skipTest(f"under emulation {reason}")

    def write(self, name: str, content: Content) -> str:
        """Makes a file in the scratch folder, and returns its name."""
        (self.folder / name).write_bytes(as_bytes(content))
        return name

    def read(self, name: str) -> str:
        return as_text((self.folder / name).read_bytes())

    def execute(self, argv: List[str], stdin: Optional[Content] = None) -> Result:
        """Runs any program. Standard input is a pipe, or without `stdin` /dev/null."""
        done = subprocess.run(
            argv,
            input=None if stdin is None else as_bytes(stdin),
            stdin=subprocess.DEVNULL if stdin is None else None,
            capture_output=True,
            cwd=self.folder,
            env=self.env,
            timeout=PATIENCE,
            start_new_session=True,
            check=False,
        )
        result = Result(done.returncode, as_text(done.stdout), as_text(done.stderr))
        self.assertNotRegex(result.err, "Sanitizer|runtime error:")
        return result

    def ncflame(self, *arguments: str, stdin: Optional[Content] = None) -> Result:
        return self.execute([NCFLAME, *arguments], stdin)

    def shell(self, script: str) -> Result:
        """Runs a line of bash, in which `ncflame` is the binary under test."""
        self.need("bash")
        return self.execute(["bash", "-o", "pipefail", "-c", script])

    def output(self, *arguments: str, stdin: Optional[Content] = None) -> str:
        """The output of a run that must succeed without any message."""
        result = self.ncflame(*arguments, stdin=stdin)
        self.assertEqual((result.status, result.err), (0, ""))
        return result.out

    def fold(self, profile: Content, *options: str) -> List[str]:
        """The lines of `ncflame fold`, which must succeed without any message."""
        return self.output("fold", *options, stdin=profile).split("\n")[:-1]

    def assert_fails(self, result: Result, *phrases: str, status: int = 1) -> None:
        """There is no output, and one line of explanation that holds all the phrases."""
        self.assertEqual((result.status, result.out), (status, ""), result.err)
        self.assertRegex(result.err, r"\Ancflame: [^\n]+\n\Z")
        for phrase in phrases:
            self.assertIn(phrase, result.err)

    def wait_until(self, holds: Callable[[], object], failure: Callable[[], str]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not holds():
            if time.monotonic() > deadline:
                self.fail(failure())
            time.sleep(0.01)
