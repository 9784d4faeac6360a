"""The Timeline as `print` writes it."""

import json

from harness.command import CommandTest
from harness.json_profiles import ROUTE, cpuprofile
from harness.profiles import missed_deadline, perf_sample, perf_timeline

LABEL_WIDTH = 13
COLUMNS = 100


class PrintedTimeline(CommandTest):
    def print(self, profile: str, *options: str) -> str:
        width = str(LABEL_WIDTH + COLUMNS + 1)
        options += ("--event", "wall") if "switch-out" in profile else ()
        return self.output("print", "--view", "timeline", "--width", width, *options, stdin=profile)

    def row(self, text: str, holding: str) -> str:
        return next(line[LABEL_WIDTH:] for line in text.splitlines() if holding in line)

    def test_neighbours_are_merged_and_time_keeps_its_order(self) -> None:
        stacks = ["main;read"] * 200 + ["main;work"] * 600 + ["main;read"] * 201
        text = self.print(perf_timeline(stacks, 1))
        self.assertRegex(self.row(text, "▏work"), r"^▏read.{15}▏work 600 ms.{48}▏read.{15}$")
        self.assertEqual(self.row(text, "▏main").count("▏"), 1)

    def test_a_gap_has_its_true_length(self) -> None:
        times = [*range(300), *range(700, 1001)]
        text = self.print("".join(perf_sample("main", time=100 + ms / 1000) for ms in times))
        self.assertRegex(self.row(text, "▏main"), r"^▏main.{25} {40}▏main.{25}$")

    def test_a_name_that_a_thread_had_in_passing_gets_no_lane(self) -> None:
        def renamed(at: int) -> str:
            names = ["launcher"] * at + ["worker"] * (200 - at)
            return "".join(perf_sample("f", comm=n, time=100 + i / 200) for i, n in enumerate(names))

        self.assertNotRegex(self.print(renamed(1)), r"(?m)^ +launcher ")
        self.assertRegex(self.print(renamed(1)), r"(?m)^ +worker [▁-█]")
        self.assertRegex(self.print(renamed(50)), r"(?m)^ +launcher [▁-█]")

    def test_a_long_sample_of_elapsed_time_is_spread_over_it(self) -> None:
        self.need_part("yajl")
        deltas = [1000] * 250 + [500000] + [1000] * 250
        text = self.print(json.dumps(cpuprofile([ROUTE] * len(deltas), timeDeltas=deltas)))
        self.assertRegex(text, r"1\.00 s/s █{100}")
        self.assertRegex(text, r"thread ▇{100}")
        self.assertEqual(self.row(text, "▏route").count("▏"), 1)

    def test_lanes_tell_the_states_apart_without_colour(self) -> None:
        text = self.print(missed_deadline(), "--time", "0.2-0.3")
        self.assertRegex(self.row(text, "  control "), r"^▇{5}▒{3}▇{2}─{90}$")
        self.assertIn("▆ running  ─ blocked  ▒ preempted", text)

    def test_thread_and_time_choose_the_chart(self) -> None:
        text = self.print(missed_deadline(), "--thread", "logger", "--time", "0.45-0.65")
        self.assertIn("stacks of logger", text)
        self.assertIn("▏log_state 87.0 ms", text)
        self.assertNotIn("read_state", text)

    def test_a_deep_stack_is_printed_whole(self) -> None:
        names = [f"level{depth}" for depth in range(80)]
        text = self.print(perf_timeline([";".join(names)] * 3, 1))
        self.assertEqual(text.count("▏level"), len(names))

    def test_samples_out_of_order_are_put_in_order(self) -> None:
        samples = [perf_sample(f"main;f{ms // 10}", time=100 + ms / 1000) for ms in range(40)]
        self.assertEqual(self.print("".join(reversed(samples))), self.print("".join(samples)))

    def test_ascii_has_a_sign_for_everything(self) -> None:
        self.assertNotIn("?", self.print(missed_deadline(), "--ascii"))
