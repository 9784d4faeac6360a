"""The command line: help, mistakes, output files and exit statuses."""

import os
import signal

from harness.command import CommandTest
from harness.profiles import ROBOT


class Usage(CommandTest):
    def assert_misused(self, arguments: str, *phrases: str) -> None:
        self.assert_fails(self.ncflame(*arguments.split(), stdin=ROBOT), *phrases, status=2)

    def test_version(self) -> None:
        self.assertRegex(self.output("--version"), r"\Ancflame \d+\.\d+\.\d+\n\Z")

    def test_help_names_commands_and_options_in_80_columns(self) -> None:
        text = self.output("--help")
        for word in ["fold", "print", "--strict", "--event", "--search"]:
            self.assertIn(word, text)
        self.assertEqual([line for line in text.splitlines() if len(line) > 80], [])

    def test_unknown_option(self) -> None:
        self.assert_misused("--frobnicate", "--frobnicate", "--help")

    def test_slips_get_a_suggestion(self) -> None:
        self.assert_misused("fold --kernal", "did you mean '--kernel'")
        self.assert_misused("flod", "did you mean 'ncflame fold'")

    def test_missing_and_surplus_values(self) -> None:
        self.assert_misused("fold --event", "--event needs a value")
        self.assert_misused("fold --strict=yes", "--strict takes no value")

    def test_wrong_values(self) -> None:
        self.assert_misused("fold --format xml", "'xml'", "perf", "folded")
        self.assert_misused("print --order size", "'size'", "weight", "name")
        self.assert_misused("print --width wide", "--width 'wide'")
        self.assert_misused("print --search a(", "missing closing parenthesis")

    def test_an_option_of_another_command(self) -> None:
        self.assert_misused("fold --width 80", "--width is not an option of this command")

    def test_options_go_anywhere(self) -> None:
        name = self.write("profile", ROBOT)
        self.assertEqual(self.output("--format", "folded", "fold", name), ROBOT)
        self.assertEqual(self.output("fold", name, "--format=folded"), ROBOT)


class Output(CommandTest):
    def test_a_file_may_replace_its_input(self) -> None:
        name = self.write("profile", "a;b 1\na;b 2\n")
        self.assertEqual(self.output("fold", name, "-o", name), "")
        self.assertEqual(self.read(name), "a;b 3\n")

    def test_a_failure_leaves_the_old_file_and_nothing_else(self) -> None:
        self.assert_fails(self.ncflame("fold", "-o", self.write("old", "kept"), stdin=""), "empty")
        self.assertEqual((os.listdir(self.folder), self.read("old")), (["old"], "kept"))

    def test_a_missing_folder(self) -> None:
        self.assert_fails(self.ncflame("fold", "-o", "no/out", stdin=ROBOT), "no/out", "No such")

    def test_a_full_disk(self) -> None:
        self.write("profile", ROBOT)
        self.assert_fails(self.shell("ncflame fold profile >/dev/full"), "No space left")

    def test_a_closed_pipe_ends_it_quietly(self) -> None:
        self.write("profile", "".join(f"main;f{i:06} 1\n" for i in range(100_000)))
        result = self.shell("ncflame fold profile | head -n 1")
        self.assertEqual(result, (128 + signal.SIGPIPE, "main;f000000 1\n", ""))
