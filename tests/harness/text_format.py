"""What every reader of a profiler's text must put up with."""

import fcntl
import gzip
import subprocess
import termios
from collections import Counter
from typing import Callable, List

from harness.command import NCFLAME, CommandTest


def weights(lines: List[str]) -> Counter:
    return Counter({line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in lines})


class TextFormatTest(CommandTest):
    """Derive from this as `text_format.TextFormatTest`, so that it is not itself run."""

    FORMAT: str
    TEXT: str
    STACKS: List[str]  # what TEXT folds to
    CUT_AFTER: str  # a place in TEXT that is inside a stack, after a whole one

    def stacks(self, text: str, *options: str, warning: str = "") -> List[str]:
        """Like fold(), but lets other events be mentioned, and expects the given warning."""
        result = self.ncflame("fold", *options, stdin=text)
        said = [line for line in result.err.splitlines() if "also recorded" not in line]
        self.assertEqual((result.status, len(said)), (0, int(bool(warning))), result.err)
        self.assertIn(warning, "".join(said))
        return result.out.splitlines()

    def assert_depth_limit(self, text_of_depth: Callable[[int], str]) -> None:
        """The function makes a profile whose one stack has so many frames, counting any root."""
        self.assertEqual(self.stacks(text_of_depth(65536))[0].count(";"), 65535)
        self.assert_fails(self.ncflame("fold", stdin=text_of_depth(65537)), "65,536")

    def test_every_line_is_recognised(self) -> None:
        self.assertEqual(self.stacks(self.TEXT, "--strict"), self.STACKS)

    def test_the_format_can_be_named(self) -> None:
        self.assertEqual(self.stacks(self.TEXT, "--format", self.FORMAT), self.STACKS)

    def test_line_ends_and_blanks(self) -> None:
        for end in ["\r\n", "\n\n", "  \n"]:
            self.assertEqual(self.stacks(self.TEXT.replace("\n", end)), self.STACKS, repr(end))
        self.assertEqual(self.stacks("\n\n" + self.TEXT.rstrip()), self.STACKS)

    def test_compressed_and_utf16(self) -> None:
        compressed = gzip.compress(self.TEXT.encode("utf-16"))
        self.assertEqual(self.ncflame("fold", stdin=compressed).out.splitlines(), self.STACKS)

    def test_a_pasted_prompt(self) -> None:
        text = "me@robot:~$ sudo profiler -p 41 10\n" + self.TEXT
        self.assertEqual(self.stacks(text, warning="1 unrecognised line, at line 1"), self.STACKS)
        self.assert_fails(self.ncflame("fold", "--strict", stdin=text), "line 1:", self.FORMAT)

    def test_a_pipe_that_brings_one_line_at_a_time(self) -> None:
        pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        with subprocess.Popen([NCFLAME, "fold"], env=self.env, bufsize=0, **pipes) as process:
            for line in self.TEXT.encode().splitlines(keepends=True):
                process.stdin.write(line)
                self.wait_until(
                    lambda: not any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))),
                    lambda: f"{line!r} was not read",
                )
            self.assertEqual(process.communicate()[0].decode().splitlines(), self.STACKS)

    def test_a_cut_inside_a_stack_warns(self) -> None:
        start = self.TEXT[: self.TEXT.index(self.CUT_AFTER) + len(self.CUT_AFTER)]
        for text in [start, start[:-3]]:
            loaded = weights(self.stacks(text, warning="cut off"))
            self.assertTrue(loaded)
            self.assertNotEqual(loaded, weights(self.STACKS))
            self.assertFalse(loaded - weights(self.STACKS))

    def test_no_cut_invents_a_stack(self) -> None:
        lines = self.TEXT.splitlines(keepends=True)
        for count in range(1, len(lines)):
            result = self.ncflame("fold", stdin="".join(lines[:count]))
            self.assertIn(result.status, (0, 1))
            self.assertFalse(weights(result.out.splitlines()) - weights(self.STACKS), count)
