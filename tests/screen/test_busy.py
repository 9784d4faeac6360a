"""Work that takes long shows its progress, and gives way to keys."""

import shlex

from harness.screen import LAST_LINE, ScreenTest

# Matching these names takes until the filter's time limit, which is seconds away.
NAMES = "".join(f"main;{'a' * 17}!{number} 1\n" for number in range(20_000))
SLOW_FILTER = "&^(a|[ab])+\\d"


class Busy(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.browse(profile=NAMES + "main;hot 20000\n")
        self.expect("hot 50%")

    def test_progress_is_shown_and_other_keys_wait_their_turn(self) -> None:
        self.tmux("pipe-pane", f"cat >{shlex.quote(str(self.folder / 'shown'))}")
        self.type(f"{SLOW_FILTER}\r")
        self.press("C-u")
        self.type("hot\r")
        self.expect("hot 100%")
        self.wait_until(lambda: "focus" in self.read("shown"), lambda: self.read("shown"))
        self.assertRegex(self.read("shown"), r"Working.* \d%.*Esc.*cancel.*q.*quit")

    def test_esc_cancels_it_and_brings_back_the_graph(self) -> None:
        self.type(f"{SLOW_FILTER}\r")
        self.press("Down", "Escape")
        self.expect("Cancelled", "hot 50%")
        self.expect(SLOW_FILTER, row=LAST_LINE)

    def test_so_does_ctrl_c(self) -> None:
        self.type(f"{SLOW_FILTER}\r\x03")
        self.expect("Cancelled", "hot 50%")

    def test_q_quits_at_once(self) -> None:
        """Had it waited, it would have been typed into the prompt that the failure reopens."""
        self.type(f"{SLOW_FILTER}\rq")
        self.expect("[exit 0]")

    def test_keys_in_between_do_not_get_in_its_way(self) -> None:
        self.type(f"{SLOW_FILTER}\rsi")
        self.press("Escape")
        self.expect("Cancelled", "hot 50%")


class Writing(ScreenTest):
    """Bottom-up stacks are long, so that this file takes a while to write."""

    def setUp(self) -> None:
        super().setUp()
        trunk = ";".join(f"f{number}" for number in range(200))
        self.browse("--reverse", profile="".join(f"{trunk};leaf{i} 1\n" for i in range(10_000)))

    def test_q_waits_for_the_file(self) -> None:
        self.type("w\x15out.folded\rq")
        self.expect("[exit 0]")
        self.assertEqual(self.read("out.folded").count("\n"), 10_000)


class Depth(ScreenTest):
    def test_both_ends_of_the_deepest_tower_are_reached(self) -> None:
        tower = ";".join(f"f{i}" for i in range(65000)) + " 1\n"
        self.browse("--chains", "show", profile=tower)
        for key, name in ("G", "all"), ("g", "f64999"), ("G", "all"):
            self.press(key)
            self.expect_selected(name)
        self.quit()
