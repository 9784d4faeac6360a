"""The Timeline's flame chart, and the list of waits that leads to it."""

import shlex

from harness.command import NCFLAME
from harness.profiles import SAMPLE_DATA, missed_deadline, perf_sample, perf_switch, perf_timeline
from harness.screen import DETAIL_LINE, LAST_LINE, ScreenTest

PHASES = perf_timeline(["main;load"] * 200 + ["main;work"] * 600 + ["main;save"] * 201, 1)


class Chart(ScreenTest):
    def open(self, profile: str = PHASES) -> None:
        self.browse("--view", "timeline", profile=profile)

    def test_the_cursor_reads_a_box(self) -> None:
        self.open()
        self.press("f", "Right")
        self.expect("work   at 0.200 s   lasts 600 ms   600 samples", row=DETAIL_LINE)
        self.press("Up")
        self.expect_selected("main")

    def test_enter_narrows_to_a_box(self) -> None:
        self.open()
        self.click("work")
        self.press("Enter", "1")
        self.expect("time 0.2-0.8 s", "work 100%")

    def test_a_box_is_compared_with_the_rest(self) -> None:
        self.open()
        self.click("work")
        self.press("d")
        self.expect("The range against the rest", "0.2-0.8")

    def test_zooming_reaches_single_samples(self) -> None:
        self.open(perf_timeline(["main;tick", "main;tock"] * 500 + ["main;tick"], 1))
        self.press("f", *"+" * 8, "Right")
        self.expect("▏tick")
        self.expect("lasts 1.00 ms   1 sample", row=DETAIL_LINE)
        self.press("Escape")
        self.expect("▏0.8")

    def test_keys_pan(self) -> None:
        self.open()
        self.press("+", "+")
        self.expect_gone("save")
        self.press(*">" * 12)
        self.expect("save")
        self.expect_gone("load")

    def test_the_wheel_zooms_around_the_pointer_and_a_drag_pans(self) -> None:
        self.open()
        x, y = self.locate("save")
        self.mouse(64, x + 8, y, times=6)
        self.expect_gone("work")
        self.type(f"\033[<0;15;{y}M\033[<32;79;{y}M\033[<0;79;{y}m" * 2)
        self.expect("work")

    def test_a_search_finds_one_sample_in_another_thread(self) -> None:
        self.open(PHASES + perf_sample("main;rare", comm="gc", ids="41/43", time=100.5))
        self.type("/rare\rn")
        self.expect("stacks of gc", "▶rare")

    def test_a_deep_stack_shows_where_own_code_ends(self) -> None:
        stack = ["main", *(f"std::outer{i}" for i in range(30)), "mine"]
        stack += [f"std::inner{i}" for i in range(30)]
        self.open(perf_timeline([";".join(stack)] * 3, 1))
        self.expect("▏mine", "▏std::inner29", "hidden")

    def test_lanes_scroll_to_every_thread(self) -> None:
        threads = [
            perf_sample(f"job{i}", 20 - i, comm=f"t{i}", ids=f"41/{50 + i}", time=100 + i)
            for i in range(12)
        ]
        self.open("".join(threads))
        self.expect("▼ 7 more")
        self.press(*["Down"] * 12)
        self.expect("stacks of t11", "▲ 7 more")

    def test_it_is_written_as_text(self) -> None:
        self.open()
        self.press("w", "C-u")
        self.type("chart.txt\r")
        self.expect("Wrote")
        self.assertIn("▏work 600 ms", self.read("chart.txt"))


def one_wait_in_a_loop(stack: str) -> str:
    """100 ms in "spin", which waits from 20 to 27 ms."""

    def sample(stack: str, time: float, event: str = "cpu-clock") -> str:
        return perf_sample(stack, comm="app", ids="41/42", time=time, event=event)

    return (
        "# event : name = context-switches, \n"
        + perf_switch("IN", 100, "app", 42)
        + sample("main;spin", 100.01)
        + sample(stack, 100.02, "context-switches")
        + perf_switch("OUT", 100.02, "app", 42)
        + perf_switch("IN", 100.027, "app", 42)
        + sample("main;spin", 100.03)
        + sample("main;spin", 100.1)
    )


class Waits(ScreenTest):
    def test_like_waits_share_a_row_that_leads_to_the_longest(self) -> None:
        self.browse(profile=missed_deadline())
        self.press("W")
        self.expect_match(r"90.0 ms +blocked +control in nap +×9")
        self.expect("woken by logger after log_state, run queue 1.00 ms")
        self.click("lock       control in read_state", times=2)
        self.expect("stacks of control", "▶read_state")
        self.expect("at 0.510 s   lock 79.0 ms   woken by logger after", row=DETAIL_LINE)

    def test_the_list_says_that_idle_threads_are_hidden(self) -> None:
        idle = perf_sample("main;epoll_wait", 1, comm="loop", ids="41/44", time=100, event="switch-out")
        idle += perf_switch("OUT", 100, "loop", 44)
        header, _, rest = missed_deadline().partition("\n")
        self.browse(profile=f"{header}\n{idle}{rest}")
        self.press("W")
        self.expect("Not listed: 1 wait of idle threads")
        self.press("Escape")
        self.press("I")
        self.press("W")
        self.expect("Sleeps, joins and idle threads", "poll       loop in")

    def test_the_first_screen_hints_at_the_list_and_has_a_legend(self) -> None:
        self.browse(profile=missed_deadline(), width=100)
        self.expect("W waits", "running", "blocked", "preempted", row=LAST_LINE)
        self.assertRegex(self.styled_screen(), r"48;5;111m[^\n]*(nap|main)")
        self.assertRegex(self.styled_screen(), r"48;5;111m ?blocked")

    def test_a_narrow_legend_is_no_verdict(self) -> None:
        self.browse(profile=missed_deadline(), width=60)
        self.expect("running", row=LAST_LINE)
        self.assertNotIn("mostly", self.lines[LAST_LINE])

    def go_to_the_wait_in_a_loop(self, stack: str) -> None:
        self.browse("--event", "wall", profile=one_wait_in_a_loop(stack))
        self.press("W")
        self.expect("app in spin")
        self.press("Enter")

    def test_a_wait_in_a_loop_is_shown_at_the_callee_that_waits(self) -> None:
        self.go_to_the_wait_in_a_loop("main;spin;std::sleep")
        self.expect("std::sleep   at 0.0200 s   blocked 7.00 ms", row=DETAIL_LINE)

    def test_without_such_a_callee_its_time_is_selected(self) -> None:
        self.go_to_the_wait_in_a_loop("main;spin")
        self.expect("0.0200-0.0270 s", row=DETAIL_LINE)

    def test_wall_time_gives_no_bound_on_speed(self) -> None:
        self.browse("--view", "functions", profile=missed_deadline(), width=160)
        self.expect("rest", "self 45.5%", row=DETAIL_LINE)
        self.assertNotRegex(self.lines[DETAIL_LINE], "without it|faster")

    def test_the_list_changes_to_the_event_that_has_waits(self) -> None:
        self.browse("--event", "cpu-clock", profile=missed_deadline())
        self.press("W")
        self.expect("logger in rest", "· wall ·")

    def test_threads_are_added_in_thread_seconds(self) -> None:
        self.browse("--view", "timeline", profile=missed_deadline())
        self.press("Space", "End")
        self.expect("2 thread-seconds", row=DETAIL_LINE)

    def test_without_waits_it_says_how_to_record_them(self) -> None:
        self.browse()
        self.press("W")
        self.expect("record --off-cpu")

    def test_a_missed_deadline_is_solved_from_recording_on(self) -> None:
        self.need("perf", "cc")
        self.need_real_processor("it records")
        self.need_part("elfutils")
        events = ["-e", "context-switches", "-e", "sched:sched_waking", "--switch-events"]
        trial = self.execute(["perf", "record", "-q", "-N", *events, "-o", "/dev/null", "true"])
        if trial.status != 0:
            self.skipTest("perf cannot record waits here")
        source = str(SAMPLE_DATA / "deadline.c")
        built = self.execute(["cc", "-D_GNU_SOURCE", "-pthread", "-o", "deadline", source])
        self.assertEqual(built.status, 0, built.err)
        self.start(shlex.join([NCFLAME, "record", "--off-cpu", "--", "./deadline"]))
        self.expect("· wall ·")
        self.wait_for(lambda lines: "recording" not in lines[0].lower(), "the recording's end")
        self.press("W")
        self.click("lock       pilot in read_pose", times=2)
        self.expect("▶read_pose")
        self.expect_match(r"lock \d+\S* ms   .*woken by mapper in save_map", row=DETAIL_LINE)
