"""Activity over time, and the choice of a range."""

from harness.profiles import SAMPLE_DATA, perf_sample
from harness.screen import DETAIL_LINE, ScreenTest

# At 80 columns the chart has 66, after the labels. This minute and a bit gives each a second.
LABEL_WIDTH = 13
STEADY = [perf_sample("main;serve", time=100 + tenth / 10) for tenth in range(661)]
STALL = [
    perf_sample("main;stall", comm="gc", ids="41/43", time=140.3 + ms / 1000) for ms in range(100)
]
MINUTE = "".join(STEADY[:403] + STALL + STEADY[403:])


class Timeline(ScreenTest):
    def open(self, *options: str) -> None:
        self.browse("--view", "timeline", *options, profile=MINUTE)

    def test_a_long_recording_has_a_strip_a_lane_for_each_thread_and_a_heat_map(self) -> None:
        self.open()
        self.expect("seconds", "within each second", "+900 ms")
        self.expect_match(r"^ +app ▁{66}$")
        self.expect_match(r"^ +gc {41}▇$")

    def test_the_heat_map_and_the_flame_chart_take_turns(self) -> None:
        self.open()
        self.press("p")
        self.expect("stacks of app", "▏serve")
        self.press("p")
        self.expect("within each second")

    def test_a_short_recording_opens_on_the_flame_chart(self) -> None:
        self.browse("--view", "timeline", profile="".join(STEADY[:50]))
        self.expect("stacks of app", "▏serve")
        self.press("p")
        self.expect("within each second")

    def test_a_stall_in_a_minute_is_found_and_studied_alone(self) -> None:
        self.open()
        self.press("H")
        self.expect("Burst 1")
        self.press("Enter", "1")
        self.expect_match(r"stall 9\d%")
        self.expect_match(r"time 40\.[23]\d*-40\.4\d* s")

    def test_the_burst_in_the_sample_recording_is_found_in_four_keys(self) -> None:
        self.browse(profile=(SAMPLE_DATA / "robot.perf.gz").read_bytes())
        self.press("5", "H", "Enter", "2")
        self.expect("Functions", "time 2.0")
        self.expect_selected("score_keyframe")

    def test_a_range_by_keys_narrows_every_view_until_it_is_widened(self) -> None:
        self.open()
        self.press("Right", "Space", "Right", "Right")
        self.expect("1.0-4.0 s", row=DETAIL_LINE)
        self.press("Enter", "2")
        self.expect("Functions", "time 1-4", "kept")
        self.assertNotIn("stall", "".join(self.lines))
        self.press("5", "Escape", "2")
        self.expect("stall")

    def test_a_range_by_dragging(self) -> None:
        self.open()
        first, last = LABEL_WIDTH + 1 + 40, LABEL_WIDTH + 1 + 42
        self.type(f"\033[<0;{first};3M\033[<32;{last};3M\033[<0;{last};3m")
        self.expect("time 40-43")

    def test_a_cell_of_the_heat_map_is_part_of_a_second(self) -> None:
        self.open()
        self.mouse(0, LABEL_WIDTH + 40, self.locate("+300 ms")[1])
        self.expect("40.30-40.40 s", "lasts 100 ms", row=DETAIL_LINE)

    def test_a_lane_tells_of_its_thread_and_narrows_to_it(self) -> None:
        self.open()
        self.mouse(0, LABEL_WIDTH + 40, self.locate(" gc ")[1])
        self.expect("gc 41/43", "weight 100 ", row=DETAIL_LINE)
        self.press("Enter", "1")
        self.expect("stall 100%")

    def test_threads_of_one_name_are_told_apart(self) -> None:
        self.browse("--view", "timeline", profile=MINUTE.replace("gc 41/43", "app 41/43"))
        self.expect(" app 42 ", " app 43 ")

    def test_even_work_has_no_burst(self) -> None:
        self.browse("--view", "timeline", profile="".join(STEADY[:66]))
        self.press("H")
        self.expect("No stretch of time stands out")

    def test_matches_are_marked_and_stepped_to(self) -> None:
        self.open()
        self.type("/stall\rn")
        self.expect("40.0-41.0 s", "matches 90.9% of it", row=DETAIL_LINE)

    def test_the_selected_function_is_marked(self) -> None:
        self.open("--select", "serve")
        self.expect("serve 100% of it", row=DETAIL_LINE)

    def test_an_input_without_times_says_so(self) -> None:
        self.browse()
        self.press("5")
        self.expect("This input has no time stamps")
