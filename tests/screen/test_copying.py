"""Copying the stack, and the command for a view."""

import base64
import shlex
from typing import List

from harness.profiles import ROBOT, SAMPLE_DATA
from harness.screen import LAST_LINE, ScreenTest, is_loaded

STACK = "robot;main;frame;decode"


class CopyTest(ScreenTest):
    def copied(self) -> str:
        """Waits for tmux to have a buffer, and takes it."""
        self.wait_until(lambda: self.tmux("list-buffers"), lambda: "nothing was copied")
        text = self.tmux("show-buffer")
        self.tmux("delete-buffer")
        return text


class Stack(CopyTest):
    def test_it_is_shown_and_given_to_tmux(self) -> None:
        self.browse()
        self.click("decode")
        self.press("y")
        self.expect(STACK)
        self.assertEqual(self.copied(), STACK)

    def test_it_is_sent_to_the_terminal(self) -> None:
        self.start(f"unset TMUX; ncflame --select decode {self.write('profile', ROBOT)}")
        self.expect_selected("decode")
        self.tmux("pipe-pane", f"cat >{shlex.quote(str(self.folder / self.write('sent', '')))}")
        self.press("y")
        sequence = f"\033]52;c;{base64.b64encode(STACK.encode()).decode()}\a"
        self.wait_until(lambda: sequence in self.read("sent"), lambda: repr(self.read("sent")))

    def test_it_runs_from_caller_to_callee_even_bottom_up(self) -> None:
        self.browse("--reverse")
        self.click("worker")
        self.press("y")
        self.assertEqual(self.copied(), "worker;checksum")

    def test_control_characters_are_not_copied(self) -> None:
        self.browse(profile="a\033[2Jb 1\n")
        self.press("Up", "y")
        self.assertRegex(self.copied(), r"\Aa[ -~]+2Jb\Z")


class Command(CopyTest):
    NAMES = ["it's $HOME `id`", 'a "b" \\ *!', "-rf", "vector<int>::operator()", "解析", "bell\a"]
    AWKWARD = "".join(f"main;{name};leaf {10 + i}\n" for i, name in enumerate(NAMES))

    def open(self, file: str) -> None:
        """Once the browser has quit, the command that was copied runs in its place."""
        self.need("bash")
        self.start(f"ncflame ./{shlex.quote(file)} && bash again.sh")
        self.wait_for(is_loaded, "a loaded profile")

    def assert_reproduced(self, keys: str, *texts: str) -> None:
        """Types the keys, waits for the texts, and runs what Y gives for that screen."""
        self.type(keys)
        self.expect(*texts)
        self.press("Y")
        self.write("again.sh", "clear; echo again; read -r; " + self.copied())
        self.press("Escape")
        self.expect_gone("Command for this view")
        self.expect("q quit", row=LAST_LINE)
        seen: List[str] = self.lines
        self.press("q")
        self.expect("again")
        self.press("Enter")
        self.wait_for(lambda lines: lines == seen, "\n".join([self.read("again.sh"), *seen, ""]))

    def open_robot(self) -> None:
        self.open(self.write("top", (SAMPLE_DATA / "robot.perf.gz").read_bytes()))

    def test_a_zoomed_flame_graph(self) -> None:
        self.open_robot()
        self.assert_reproduced("/^detect\rn\rsioc", "32.8% of all", "self")

    def test_whose_code_is_whose(self) -> None:
        self.browse("--own", "std::", "--not-own", "a|b", profile="main;std::sort 1\n")
        self.press("Y")
        self.assertIn("--own std:: --not-own 'a|b'", self.copied())

    def test_functions_of_a_time_range(self) -> None:
        self.open_robot()
        self.assert_reproduced("5H\r2sjj", "Functions", "time 2.0")

    def test_callers_after_filters(self) -> None:
        self.open_robot()
        self.assert_reproduced("&thread robot\r&hide _loop\r2\r", "Callers", "convolve")

    def test_a_bottom_up_tree(self) -> None:
        self.open_robot()
        self.assert_reproduced("4Mrjj", "Tree", "bottom-up")

    def test_a_tree_at_the_lighter_of_two_places(self) -> None:
        self.open(self.write("profile", ROBOT))
        self.assert_reproduced("4/checksum\rn", "▾ decode")

    def test_a_timeline_with_a_search(self) -> None:
        self.open_robot()
        self.assert_reproduced("5&time 1-3\r/keyframe\r", "Timeline", "matches")

    def test_awkward_names_in_filters_and_in_the_file_name(self) -> None:
        self.open(self.write("-my 'profile' $x", self.AWKWARD))
        self.assert_reproduced("2sjj" + "xjj" * 3, "Functions", "ignore")

    def test_awkward_names_in_a_zoom_and_a_search(self) -> None:
        self.open(self.write("profile", ";".join(self.NAMES) + " 3\nother 1\n"))
        self.assert_reproduced("k" * len(self.NAMES) + "\r/'s \\$\r", "75.0% of all", "1 function")

    def command_for(self, arguments: str) -> str:
        self.write("a.gz", (SAMPLE_DATA / "robot.perf.gz").read_bytes())
        self.start(f"ncflame {arguments}")
        self.wait_for(is_loaded, "a loaded profile")
        self.press("Y")
        return self.copied()

    def test_reading_and_query_options_are_kept(self) -> None:
        arguments = (
            "--format perf --weights samples --pid --tid --kernel --jit --addrs --no-comm"
            " --event cpu-clock --time 1-3 --thread robot --idle --focus main --ignore x1"
            " --hide x2 --show-from main --collapse-recursion --by-module --reverse a.gz"
        )
        self.assertEqual(self.command_for(arguments), f"ncflame {arguments}")

    def test_comparison_and_presentation_options_are_kept(self) -> None:
        arguments = (
            "--normalize ops=1:2 --swap --strip-hex --inverted --self --chains show"
            " --colors kind --order name --layout stacked --search main --base a.gz a.gz"
        )
        self.assertEqual(self.command_for(arguments), f"ncflame {arguments}")

    def test_abbreviations_and_aliases_are_spelled_out(self) -> None:
        self.assertEqual(
            self.command_for("-all -inv --color=kind --base-t 1-2 --time 2-3 a.gz"),
            "ncflame --kernel --jit --time 2-3 --base-time 1-2 --inverted --colors kind a.gz",
        )

    def test_a_piped_input_is_pointed_out(self) -> None:
        self.start(f"cat {self.write('profile', ROBOT)} | ncflame")
        self.expect("main 80%")
        self.press("Y")
        self.expect("the input was piped")
        self.assertEqual(self.copied(), "ncflame -")

    def test_a_piped_base_that_was_replaced_is_not(self) -> None:
        name = self.write("profile", ROBOT)
        self.start(f"cat {name} | ncflame --base - {name}")
        self.expect("stdin")
        self.press("d")
        self.type(self.write("other", ROBOT))
        self.press("Enter")
        self.expect_gone("stdin")
        self.press("Y")
        self.expect("Command for this view")
        self.assertNotIn("piped", "\n".join(self.lines))
