"""The command line: help, mistakes, output files and exit statuses."""

import os
import re
import signal

from harness.command import CommandTest
from harness.profiles import ROBOT


class UsageTest(CommandTest):
    def assert_misused(self, arguments: str, *phrases: str) -> None:
        self.assert_fails(self.ncflame(*arguments.split(), stdin=ROBOT), *phrases, status=2)


class Usage(UsageTest):
    def test_version(self) -> None:
        version, *parts = self.output("--version").splitlines()
        self.assertRegex(version, r"\Ancflame \d+\.\d+\.\d+\Z")
        for name in "zlib", "zstd", "elfutils":
            self.assertRegex("\n".join(parts), rf"(?m)^(with {name}, |without {name}, .*-dev)")

    def test_help_names_commands_and_options_in_80_columns(self) -> None:
        text = self.output("--help")
        for word in ["fold", "print", "--strict", "--event", "--search"]:
            self.assertIn(word, text)
        self.assertEqual([line for line in text.splitlines() if len(line) > 80], [])

    def test_unknown_option(self) -> None:
        self.assert_misused("--frobnicate", "--frobnicate", "--help")

    def test_typing_errors_get_a_suggestion(self) -> None:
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


class Syntax(UsageTest):
    def assert_same(self, arguments: str, spelled_out: str) -> None:
        self.assertEqual(
            self.output(*arguments.split(), stdin=ROBOT),
            self.output(*spelled_out.split(), stdin=ROBOT),
        )

    def perf_arguments(self, arguments: str) -> str:
        """What `perf record` is given, as seen by a perf that only notes it and fails."""
        self.write("perf", '#!/bin/sh\n[ "$1" != record ] || echo " $* " >noted\nexit 1\n')
        (self.folder / "perf").chmod(0o755)
        self.env["PATH"] = f"{self.folder}{os.pathsep}{self.env['PATH']}"
        self.write("noted", "")
        self.assertEqual(self.ncflame(*arguments.replace("record", "record --sampler=perf").split()).status, 1)
        return self.read("noted")

    def test_letters_can_be_grouped(self) -> None:
        self.assert_same("-hV", "--help")
        self.assertRegex(self.perf_arguments("record -aF123"), r"(?=.* -a ).* -F ?123 ")
        self.assertRegex(self.perf_arguments("-aF 123 record"), r"(?=.* -a ).* -F ?123 ")

    def test_long_options_with_one_dash(self) -> None:
        self.assert_same("svg -title x -width=300 -hash", "svg --title x --width 300 --hash")
        self.assert_same("fold -pid -all -addrs", "fold --pid --all --addrs")

    def test_abbreviations(self) -> None:
        self.assert_same("svg --count=us -rev --sub x", "svg --countname us --reverse --subtitle x")

    def test_an_alias_does_not_make_an_abbreviation_ambiguous(self) -> None:
        self.assert_same("svg -bg blue --colo mem", "svg --bgcolors blue --colors mem")
        self.assert_misused("fold -ev", "--event needs a value")
        self.assert_misused("fold --event-f", "--event needs a value")

    def test_an_ambiguous_abbreviation_lists_the_options(self) -> None:
        self.assert_misused("svg --font=x", "'--font' is ambiguous: --fonttype, --fontsize, --f")
        self.assert_misused("svg -col x", "'-col' is ambiguous: --collapse-recursion, --colors\n")

    def test_abbreviations_depend_on_the_command(self) -> None:
        self.assert_same("svg --fa 2", "svg --factor 2")
        self.assert_same("--fa 2 svg", "svg --factor 2")
        self.assert_misused("--fa x top", "--fail-above 'x'")
        self.assert_misused("fold --fa 2", "unknown option '--fa'")

    def test_every_name_in_the_help_is_taken_as_it_is(self) -> None:
        for command in ["diff", "svg", "fold", "top", "print", "info", "export", "record"]:
            text = self.output(command, "--help")
            for name, value in re.findall(r"^  (?:-\w, )?(--[\w-]+)(?![\w[-])( \S)?", text, re.MULTILINE):
                if value:
                    self.assert_misused(f"{command} {name}", f" {name} needs a value")
                else:
                    self.assert_misused(f"{command} {name}=1", f" {name} ")

    def test_an_option_of_another_command_is_not_an_abbreviation(self) -> None:
        for arguments in ["fold --cp 0", "fold -cp", "fold -p 1", "fold -F99", "--width 80 fold"]:
            self.assert_misused(arguments, "is not an option of this command")

    def test_a_letter_with_a_value_has_priority_over_a_name(self) -> None:
        for argument in ["-out", "-output", "-order", "-o=x"]:
            self.assertEqual(self.output("fold", argument, stdin=ROBOT), "")
            self.assertEqual(self.read(argument[2:]), ROBOT)
        self.assertRegex(self.perf_arguments("record -a -event"), r" -e ?vent ")

    def test_errors_name_the_option_in_full(self) -> None:
        self.assert_misused("svg -count", "--countname needs a value: TEXT")
        self.assert_misused("svg -rev=1", "--reverse takes no value")
        self.assert_misused("svg --wid 1", "--width '1'")
        self.assert_misused("record -aF", "-F needs a value: HZ")

    def test_typing_errors_with_one_dash(self) -> None:
        self.assert_misused("svg -titel x", "'-titel'", "did you mean '--title'")
        self.assert_misused("svg -hieght 9", "'-hieght'", "did you mean '--height'")
        self.assert_misused("fold -evnt x", "'-evnt'", "did you mean '--event'")
        self.assert_misused("--flamechrt svg", "did you mean '--flamechart'")

    def test_stray_characters(self) -> None:
        for argument in ["-:", "-?", "-;", "-h-", "---", "--=x", "-=", "-\x01", "-é", "-hé", "-W"]:
            self.assert_misused(f"fold {argument}", "unknown option")

    def test_a_value_may_look_like_a_command_or_an_option(self) -> None:
        for value in ["top", "--", "-h"]:
            self.assert_same(f"--sub {value} svg", f"svg --subtitle={value}")

    def test_two_dashes_end_the_options(self) -> None:
        self.assertEqual(self.output("fold", "--", self.write("-h", ROBOT)), ROBOT)
        self.assertIn("decode", self.output("--", self.write("fold", ROBOT)))

    def test_the_recorded_program_keeps_its_options(self) -> None:
        for arguments in ["record true -h -- -a", "record -- true -h -- -a"]:
            self.assertIn(" true -h -- -a ", self.perf_arguments(arguments))

    def test_posixly_correct_changes_nothing(self) -> None:
        self.env["POSIXLY_CORRECT"] = "1"
        name = self.write("profile", "a;b 1\n")
        self.assertEqual(self.output("fold", name, "--reverse"), "b;a 1\n")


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

    def test_a_fifo_whose_reader_left(self) -> None:
        self.write("profile", "".join(f"main;f{i:06} 1\n" for i in range(100_000)))
        result = self.shell("mkfifo pipe; head -c 1 pipe >/dev/null & ncflame fold profile -o pipe")
        self.assert_fails(result, "cannot write pipe", "its reader left")

    def test_a_closed_pipe_ends_it_quietly(self) -> None:
        self.write("profile", "".join(f"main;f{i:06} 1\n" for i in range(100_000)))
        result = self.shell("ncflame fold profile | head -n 1")
        self.assertEqual(result, (128 + signal.SIGPIPE, "main;f000000 1\n", ""))
