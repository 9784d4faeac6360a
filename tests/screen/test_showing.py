"""The keys that change what is shown, and the panels."""

from harness.profiles import perf_sample
from harness.screen import DETAIL_LINE, TOP_BAR, ScreenTest


class Showing(ScreenTest):
    def test_an_icicle_hangs_from_the_top_and_down_leads_to_the_leaves(self) -> None:
        self.browse()
        self.assertGreater(self.locate("all 100%")[1], self.locate("main 80%")[1])
        self.press("i")
        self.expect("all 100%", row=1)
        self.press("Down", "Down")
        self.expect_selected("main")
        self.expect("main 80%", row=3)

    def test_self_changes_the_labels_but_not_the_widths(self) -> None:
        self.browse()
        place = self.locate("decode 25%")
        self.press("s")
        self.assertEqual(self.locate("decode 10%"), place)
        self.expect("self", row=TOP_BAR)

    def test_bottom_up_merges_a_function_over_its_callers(self) -> None:
        self.browse()
        self.press("r")
        self.expect("bottom-up", row=TOP_BAR)
        self.assertEqual(self.locate("checksum 35%")[1], self.locate("worker 20%")[1] + 1)
        self.press("r")
        self.expect("main 80%")

    def test_order_by_name(self) -> None:
        self.browse()
        self.expect_match("resize 40%.*decode 25%")
        self.press("o")
        self.expect_match("decode 25%.*resize 40%")

    def test_colours_change_with_their_legend(self) -> None:
        self.browse(profile="main;read_[k] 1\nmain;run_[j] 1\n", width=120)
        self.expect_gone("kernel")
        self.press("c")
        self.expect("kernel", "JIT")

    def test_the_idle_task_is_hidden_and_said_to_be(self) -> None:
        idle = perf_sample("do_idle", 90, comm="swapper", ids="0/0")
        self.browse(profile=perf_sample("main", 10) + idle, width=140)
        self.expect("idle 90% hidden", "main 100%")
        self.press("I")
        self.expect("do_idle 90%", "main 10%")


class Panels(ScreenTest):
    EVENTS = perf_sample("spin", 30, event="cycles:u") + perf_sample("trap", 10, event="cycles:k")

    def test_another_event_can_be_picked(self) -> None:
        self.browse(profile=self.EVENTS)
        self.expect("spin 100%", "Also recorded: cycles:k")
        self.press("e")
        self.expect("Events", "(shown)")
        self.press("Down", "Enter")
        self.expect("trap 100%")

    def test_marked_events_are_added(self) -> None:
        self.browse(profile=self.EVENTS)
        self.press("e", "Space", "Down", "Space", "Enter")
        self.expect("spin 75%", "trap 25%")

    def test_help_scrolls_and_closes(self) -> None:
        self.browse()
        self.press("?")
        self.expect_match(r"Enter Esc +zoom in")
        self.press("End")
        self.expect_match(r"Ctrl-Z +suspend")
        self.press("Escape")
        self.expect_gone("Ctrl-Z")
        self.expect_selected("all")

    def test_a_shortened_name_is_whole_in_the_detail_line(self) -> None:
        name = "app::io::Reader<char, 16>::fill"
        self.browse(profile=f"main;other 85\nmain;{name} 15\n")
        self.expect("▏fill")
        self.press("Up", "Up", "Right")
        self.expect(name, row=DETAIL_LINE)
