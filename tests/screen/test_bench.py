"""`ncflame bench` on a terminal."""

from harness.benchmark import build_two
from harness.screen import ScreenTest


class Bench(ScreenTest):
    def test_it_plots_the_runs_and_after_ctrl_c_opens_the_comparison(self):
        build_two(self)
        self.start_shell()
        self.type("ncflame bench --runs 1000 ./old ./new; echo ended $?")
        self.press("Enter")
        self.expect("of 1000", "before  ", "after  ", "So far: ", "; varied")
        self.press("C-c")
        self.expect("? help", "; varied", "old→new")
        self.press("q")
        self.expect("| CPU time", "| varied", "pairs of ./old (before)")
        self.expect_gone("So far")
        self.expect("ended 0")
