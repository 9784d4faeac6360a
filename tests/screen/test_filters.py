"""The keys that select samples and reshape stacks, and undo."""

from harness.profiles import perf_sample
from harness.screen import DETAIL_LINE, ScreenTest

FILTER_ROW = 1

THREADS = (
    perf_sample("main;serve", 40, ids="41/41", time=100)
    + perf_sample("main;sweep", 30, comm="gc (old)", ids="41/42", cpu=1, time=101)
    + perf_sample("main;query", 20, comm="db", ids="141/141", time=102)
    + perf_sample("main;flush", 10, comm="log", ids="7/7", time=103)
)


class Keys(ScreenTest):
    def press_on(self, name: str, key: str) -> None:
        self.browse()
        self.click(name)
        self.press(key)

    def test_focus(self) -> None:
        self.press_on("checksum", "F")
        self.expect("focus ^checksum$", "35.0% kept", row=FILTER_ROW)
        self.expect("worker 57%", "Kept only the stacks that hold checksum; u undoes")

    def test_exclude(self) -> None:
        self.press_on("worker", "x")
        self.expect("ignore ^worker$", "80.0% kept", row=FILTER_ROW)
        self.expect("main 100%")

    def test_merge_gives_the_cost_to_the_caller(self) -> None:
        self.press_on("resize", "m")
        self.expect("hide ^resize$", "100% kept", row=FILTER_ROW)
        self.click("frame")
        self.expect("self 40 40.0%", row=DETAIL_LINE)

    def test_show_from(self) -> None:
        self.press_on("decode", "S")
        self.expect("25.0% kept")
        self.assertEqual(self.locate("decode 100%")[1] + 1, self.locate("all 100%")[1])

    def test_collapsing_recursion_is_a_toggle(self) -> None:
        self.browse(profile="walk;walk;walk;leaf 1\n")
        for count in 1, 3:
            self.press("R")
            self.wait_for(lambda lines, n=count: "".join(lines).count("walk 100%") == n, "walks")

    def test_the_root_is_no_function(self) -> None:
        self.press_on("all", "x")
        self.expect("Move the cursor to a function first")

    def test_undo_goes_back_a_step_at_a_time_even_into_the_command_line(self) -> None:
        self.browse("--ignore", "worker")
        self.type("&!plan\r")
        self.expect("65.0% kept")
        self.press("u")
        self.expect("80.0% kept")
        self.press("u")
        self.expect("worker 20%")
        self.press("u")
        self.expect("There is nothing to undo")


class Prompt(ScreenTest):
    def test_each_kind_of_filter(self) -> None:
        self.browse(profile=THREADS)
        for text, kept in {
            "s(erve|weep)": 70,
            "!serve": 60,
            "show-from query": 20,
            "thread gc|log": 40,
            "cpu 1": 30,
            "time 0.5-2.5": 50,
        }.items():
            self.type(f"&{text}\r")
            self.expect(f" {kept}.0% kept", row=FILTER_ROW)
            self.press("u")
            self.expect_gone("kept")

    def test_a_mistake_is_explained_and_can_be_mended(self) -> None:
        self.browse()
        self.type("&(plan\r")
        self.expect("missing closing parenthesis", "&(plan")
        self.type(")\r")
        self.expect("15.0% kept")

    def test_a_filter_that_leaves_nothing_says_so_in_every_view_and_is_undone(self) -> None:
        self.browse()
        self.type("&absent\r")
        for title in "Functions", "Callers", "Tree", "Timeline", "Flame":
            self.press("1" if title == "Flame" else "Tab")
            self.expect(title, "The filters leave nothing. Press u", "0% kept")
        self.press("u")
        self.expect("main 80%")


class ThreadPicker(ScreenTest):
    def pick(self, text: str) -> None:
        self.press("t")
        self.click(text, times=2)

    def test_a_thread_then_a_process_then_all(self) -> None:
        self.browse(profile=THREADS)
        self.pick("gc (old) 41/42")
        self.expect("sweep 100%", "30.0% kept")
        self.pick("app 41, 2 threads")
        self.expect("serve 57%", "70.0% kept")
        self.pick("All threads")
        self.expect("serve 40%")

    def test_several_are_marked_with_space(self) -> None:
        self.browse(profile=THREADS)
        self.press("t", "End", "Space", "Up", "Space", "Enter")
        self.expect("query 67%", "flush 33%", "30.0% kept")
        self.press("t")
        self.expect("db 141/141  (shown)")
        self.press("Escape", "u")
        self.expect("serve 40%")

    def test_an_input_without_threads_says_so(self) -> None:
        self.browse()
        self.press("t")
        self.expect("This input names no threads")
