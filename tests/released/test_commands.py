"""The commands, options and exit codes of 1.0.0. More may be added, but none may go."""

import os
from typing import Iterator, List, NamedTuple

from harness.profiles import AFTER, BEFORE
from harness.svg import Picture
from released.frozen import V1, FrozenTest


class Option(NamedTuple):
    spellings: List[str]
    values: List[str]
    commands: List[str]


def released_options() -> Iterator[Option]:
    commands: List[str] = []
    for line in (V1 / "options.txt").read_text().splitlines():
        if line.startswith("["):
            commands = line.strip("[]").split()
        elif line.startswith("-"):
            spellings, *values = line.replace("PID", str(os.getpid())).split()
            yield Option(spellings.split(","), values, commands)


def uses(option: Option) -> Iterator[List[str]]:
    """Each spelling with its value apart and attached, and then each other value."""
    for spelling in option.spellings:
        yield [spelling, *option.values[:1]]
        if option.values:
            yield [spelling + ("=" if spelling.startswith("--") else "") + option.values[0]]
    for value in option.values[1:]:
        yield [option.spellings[0], value]


class Commands(FrozenTest):
    def test_without_a_command_a_pipe_gets_the_graph(self) -> None:
        self.assertIn("resize", self.succeed("robot.folded"))

    def test_diff_takes_before_and_then_after(self) -> None:
        shown = self.succeed("diff", "before.folded", "after.folded")
        self.assertEqual(shown, self.succeed("print", "--base", "before.folded", "after.folded"))
        self.assertNotEqual(shown, self.succeed("diff", "after.folded", "before.folded"))

    def test_svg(self) -> None:
        self.assertIn("resize", Picture(self.succeed("svg", "robot.folded")).names)

    def test_top(self) -> None:
        self.assertRegex(self.succeed("top", "robot.folded"), r"37\.5.*resize")

    def test_print(self) -> None:
        self.assertIn("resize", self.succeed("print", "robot.folded"))

    def test_info(self) -> None:
        self.assertIn("cpu-clock", self.succeed("info", "robot.perf"))

    def test_help_and_version(self) -> None:
        for spelling in ("-h", "--help"):
            self.assertIn("--focus", self.succeed(spelling))
        for spelling in ("-V", "--version"):
            self.assertRegex(self.succeed(spelling), r"\Ancflame \d+\.\d+")

    def test_ways_to_name_the_input_and_output(self) -> None:
        stacks = self.read("before.folded")
        self.assertEqual(self.ncflame("fold", stdin=stacks).out, stacks)
        self.assertEqual(self.ncflame("fold", "-", stdin=stacks).out, stacks)
        self.assertEqual(self.succeed("fold", "--", self.write("-dashed", stacks)), stacks)
        self.assertEqual(self.succeed("fold", "-o", "out", "before.folded"), "")
        self.assertEqual(self.read("out"), stacks)

    def test_perf_data_is_the_default_input(self) -> None:
        self.write("perf.data", "main;walk 1\n")
        self.assertEqual(self.succeed("fold"), "main;walk 1\n")

    def test_options_may_come_before_the_command_and_after_the_file(self) -> None:
        self.assertEqual(
            self.succeed("--focus", "walk", "fold", "before.folded", "--reverse"), "walk;main 1\n"
        )


class Options(FrozenTest):
    def uses_of(self, command: str) -> List[List[str]]:
        options = [option for option in released_options() if command in option.commands]
        self.assertTrue(options)
        return [use for option in options for use in uses(option)]

    def assert_takes_all(self, command: str) -> None:
        for use in self.uses_of(command):
            files = ["robot.perf"]
            if use[0].partition("=")[0] == "--fail-above":
                files = ["--base", "robot.perf", "robot.perf"]
            elif command == "diff" and not use[0].startswith("--base"):
                files = ["robot.perf", "robot.perf"]
            with self.subTest(" ".join(use)):
                self.succeed(*([] if command == "browse" else [command]), *use, *files)

    def test_browse(self) -> None:
        self.assert_takes_all("browse")

    def test_diff(self) -> None:
        self.assert_takes_all("diff")

    def test_svg(self) -> None:
        self.assert_takes_all("svg")

    def test_fold(self) -> None:
        self.assert_takes_all("fold")

    def test_top(self) -> None:
        self.assert_takes_all("top")

    def test_print(self) -> None:
        self.assert_takes_all("print")

    def test_info(self) -> None:
        self.assert_takes_all("info")

    def test_record(self) -> None:
        """Nothing is recorded: an option is taken if ncflame goes on to run a stand-in for perf."""
        (self.folder / self.write("perf", '#!/bin/sh\necho "$@" >>calls\nexit 1\n')).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"
        for use in self.uses_of("record"):
            with self.subTest(" ".join(use)):
                self.write("calls", "")
                result = self.ncflame("record", "--sampler=perf", *use, "--", "true")
                if use[0] in ("-h", "--help", "-V", "--version"):
                    self.assertEqual(result.status, 0, result.err)
                else:
                    self.assertEqual(result.status, 1, result.err)
                    self.assertRegex(self.read("calls"), "(?m)^record ", result.err)


class ExitCodes(FrozenTest):
    def assert_status(self, status: int, *lines: str) -> None:
        for line in lines:
            with self.subTest(line):
                result = self.ncflame(*line.split())
                self.assertEqual(result.status, status, result.err)
                if status in (1, 2):
                    self.assertEqual(result.out, "")
                    self.assertNotEqual(result.err, "")

    def test_0_despite_warnings(self) -> None:
        self.write("junk.folded", "main;a 1\nmain;b 2\njunk\nmain;c 3\n")
        self.assert_status(0, "fold junk.folded", "fold --focus absent robot.folded")

    def test_1_for_a_failure(self) -> None:
        self.write("junk.folded", "main;a 1\nmain;b 2\njunk\nmain;c 3\n")
        self.write("prose", "This is not a profile.\n")
        self.write("empty", "")
        self.assert_status(
            1,
            "fold absent",
            "fold prose",
            "fold empty",
            "fold --strict junk.folded",
            "fold --event absent robot.perf",
            "fold -o absent/out robot.folded",
            "top --base absent --fail-above 5 robot.folded",
        )

    def test_2_for_wrong_usage(self) -> None:
        self.assert_status(
            2,
            "fold --no-such-option robot.folded",
            "fold robot.folded --focus",
            "fold --focus ( robot.folded",
            "fold --format absent robot.folded",
            "fold --strict=yes robot.folded",
            "fold --fontsize 12 robot.folded",
            "top --limit many robot.folded",
            "top --fail-above 5 robot.folded",
            "diff robot.folded",
            "record",
        )

    def test_3_only_when_the_gate_trips(self) -> None:
        self.write("old", BEFORE)
        self.write("new", AFTER)
        for top in ("top", "top --json", "top --weights samples"):
            self.assert_status(3, f"{top} --base old --fail-above 5 new")
            self.assert_status(0, f"{top} --base old --fail-above 50 new", f"{top} --base old new")
