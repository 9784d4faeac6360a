"""The function table, the callers, the tree and the evidence."""

from harness.profiles import perf_sample
from harness.screen import DETAIL_LINE, LAST_LINE, TOP_BAR, ScreenTest

FIRST_ROW = 2


class Switching(ScreenTest):
    def test_the_selected_function_comes_along(self) -> None:
        self.browse()
        self.click("decode")
        for title in "Functions", "Callers", "Tree":
            self.press("Tab")
            self.expect(title, row=TOP_BAR)
            self.expect_selected("decode")
        self.press("Right", "Down", "Tab", "Tab")
        self.expect("Evidence", row=TOP_BAR)
        self.press("Tab", "Tab")
        self.expect("Flame", row=TOP_BAR)
        self.expect_selected("checksum")

    def test_a_click_on_a_tab(self) -> None:
        self.browse(width=160)
        self.click("4 Tree")
        self.expect("▾ all")


class Functions(ScreenTest):
    def test_it_starts_on_the_hottest_with_its_bound(self) -> None:
        self.browse("--view", "functions")
        self.expect("resize", row=FIRST_ROW)
        self.expect_match(r"35 +35.0% .* 35 +35.0% .*checksum")
        self.expect("resize", "self 40.0%", "at most 40.0% less weight", row=DETAIL_LINE)

    def test_counts_give_a_margin(self) -> None:
        profile = perf_sample("main;spin", 9) * 75 + perf_sample("main", 9) * 25
        self.browse("--view", "functions", profile=profile)
        self.expect_match(r"75.0% .* 75  spin +app$")
        self.expect("75.0% ±8.4%", "at most 4.00× faster", row=DETAIL_LINE)

    def test_keys_and_headings_sort(self) -> None:
        self.browse("--view", "functions")
        self.press("Left")
        self.expect("resize", row=FIRST_ROW)
        self.press("Right", "Right")
        self.expect("checksum", row=FIRST_ROW)
        self.click("total  ")
        self.expect("robot", row=FIRST_ROW)

    def test_a_search_narrows_it(self) -> None:
        self.browse("--view", "functions")
        self.type("/^w\r")
        self.expect_gone("resize")
        self.expect("walk", "worker")
        self.type("/absent\r")
        self.expect("No function matches")
        self.press("Escape")
        self.expect("resize")

    def test_grouping_by_module(self) -> None:
        self.browse("--view", "functions", profile=perf_sample("main;spin"))
        self.press("M")
        self.expect("module", "[app]")
        self.press("M")
        self.expect("spin")

    def test_enter_shows_the_callers(self) -> None:
        self.browse("--view", "functions", "--select", "checksum")
        self.press("Enter")
        self.expect("Callers", "worker 20%", "decode 15%")


class Callers(ScreenTest):
    def open(self, name: str) -> None:
        self.browse("--view", "callers", "--select", name)
        self.expect_selected(name)

    def test_callers_are_on_one_side_and_callees_on_the_other(self) -> None:
        self.open("decode")
        centre = self.locate("decode 25%")[1]
        self.assertEqual(self.locate("checksum 15%")[1], centre - 1)
        self.assertEqual(self.locate("frame 25%")[1], centre + 1)
        self.expect("Down callers", "Up callees", row=LAST_LINE)
        self.press("Up")
        self.expect_selected("checksum")
        self.press("Down", "Down")
        self.expect_selected("frame")

    def test_enter_recentres_and_escape_goes_back(self) -> None:
        self.open("decode")
        self.press("Up", "Enter")
        self.expect("checksum 35%", "worker 20%", "no callees")
        self.press("Escape")
        self.expect("decode 25%", "checksum 15%")

    def test_coming_back_for_the_same_function_puts_the_cursor_on_it(self) -> None:
        self.open("decode")
        self.press("Down", "2")
        self.expect("Functions")
        self.click("decode")
        self.press("3")
        self.expect("Callers")
        self.expect_selected("decode")

    def test_one_side_gets_the_rows_that_the_other_can_spare(self) -> None:
        tower = ";".join(f"f{level}" for level in range(16))
        self.browse("--view", "callers", "--select", "f1", profile=f"{tower} 1\n")
        self.expect(*(f"f{level} 100%" for level in range(16)))
        self.press("Home", "Enter")
        self.expect("no callees", *(f"f{level} 100%" for level in range(16)))

    def test_recursion_is_counted_once(self) -> None:
        profile = "main;walk;walk;walk 30\nmain;other;walk 20\nmain 50\n"
        self.browse("--view", "callers", "--select", "walk", profile=profile)
        self.expect("walk 50%", "main 30%", "other 20%")


class Tree(ScreenTest):
    def test_rows_open_and_close(self) -> None:
        self.browse("--view", "tree")
        self.press("Down", "Right")
        self.expect_match(r"80 +80.0% +▸ main$")
        self.press("Left")
        self.expect_gone("main")

    def test_the_heaviest_path_opens_with_one_key(self) -> None:
        self.browse("--view", "tree")
        self.press("H")
        self.expect_selected("resize")
        self.expect("▾ frame", "▸ decode", "▸ worker")

    def test_bottom_up(self) -> None:
        self.browse("--view", "tree")
        self.press("r")
        self.click("checksum", times=2)
        self.expect_match(r"35.0% +▾ checksum\n.*20.0% +▸ worker\n.*15.0% +▸ decode")

    def test_a_search_opens_the_way_to_a_match(self) -> None:
        self.browse("--view", "tree")
        self.type("/walk\rn")
        self.expect_selected("walk")

    def test_on_a_poor_terminal(self) -> None:
        self.write("profile", "main;spin 3\nmain 1\n")
        self.start("TERM=vt100 LANG=C ncflame --view tree profile", width=40, height=10)
        self.expect("main")
        self.press("H")
        self.expect_match(r"^>.* 75.0% +spin$")
        self.assertTrue("".join(self.lines).isascii())


class Evidence(ScreenTest):
    def test_a_healthy_profile_has_no_warning(self) -> None:
        self.browse(profile=perf_sample("main;spin") * 100)
        self.press("6")
        self.expect("profile (perf)", "1 in 1 process", "No problems found.")
        self.assertNotIn("⚠", self.lines[TOP_BAR])

    def test_the_worst_problem_is_in_the_top_bar_and_all_are_explained(self) -> None:
        self.browse(profile=perf_sample("spin") * 9, height=12)
        self.expect("⚠ 100% one-frame stacks", row=TOP_BAR)
        self.press("6")
        self.expect("2 problems", "more below", row=DETAIL_LINE)
        self.expect("--call-graph dwarf")
        self.press("End")
        self.expect("Filters")

    def test_it_follows_the_filters(self) -> None:
        self.browse()
        self.type("6&!worker\r")
        self.expect("worker: removed 20.0%", "80.0% of the weight is kept")
