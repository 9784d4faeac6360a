"""What fails or is undone leaves no trace."""

from harness.profiles import ROBOT, frame_line, perf_sample
from harness.screen import TOP_BAR, ScreenTest

HEADER, CALLERS = perf_sample("_start;main").split("\n", 1)
STRIPPED = f"{HEADER}\n{frame_line('[unknown]', '/bin/bare')}{CALLERS}" * 200


class Undo(ScreenTest):
    def compare_with(self, text: str) -> None:
        self.press("d")
        self.expect("Compare with:")
        self.type(self.write("other", text))
        self.press("Enter")

    def test_a_failed_load_changes_no_weight(self) -> None:
        self.browse("--strict", profile="main;a 300\n")
        self.compare_with("main;a 0.125\n" * 5 + "junk\n")
        self.expect("other: line 6")
        self.press("w", "C-u")
        self.type("out.folded")
        self.press("Enter")
        self.expect("Wrote")
        self.assertEqual(self.read("out.folded"), "main;a 300\n")

    def test_grouping_by_module_keeps_the_warning(self) -> None:
        self.browse(profile=STRIPPED, width=120)
        self.press("M")
        self.expect("by-module", "100% unknown symbols")
        self.press("u")
        self.expect_gone("by-module")
        self.expect("100% unknown symbols", row=TOP_BAR)

    def test_evidence_forgets_the_other_file(self) -> None:
        self.browse()
        self.press("6")
        self.compare_with(ROBOT * 5 + "junk\n")
        self.expect("Skipped 1 line of other")
        self.press("u")
        self.expect("No problems found")
        self.expect_gone("other")

    def test_fractions_in_the_other_file_leave_counts_as_counts(self) -> None:
        rare = "".join(f"main;rare{i} 1\n" for i in range(9))
        self.browse(profile="main;hot 540\n" + rare, width=100)
        self.compare_with("main;hot 0.125\n")
        self.expect("other 0.125")
        self.press("u")
        self.expect_gone("other")
        self.compare_with("main;hot 580\n" + rare)
        self.expect("no change above")

    def test_the_cursor_stays_on_a_module_when_the_query_changes(self) -> None:
        self.browse("--by-module", "--view", "functions", profile=STRIPPED)
        self.press("/")
        self.type("bare")
        self.press("Enter", "Down", "Escape")
        self.expect_selected("[bare]")
        self.press("R")
        self.expect("collapse-recursion")
        self.expect_selected("[bare]")
