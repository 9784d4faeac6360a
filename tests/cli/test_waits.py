"""The events "wall" and "off-cpu", which are derived from context switches."""

import json
import re
import os
import random
import subprocess
from typing import Any, Dict, List, Optional, Tuple

from harness.command import CommandTest, Content
from harness.native import MAIN, REST, WORK, MadeUpTest
from harness.perf_data import (
    SAMPLE_ID_ALL,
    SWITCH_RECORDS,
    USUAL,
    Event,
    Feature,
    Field,
    Recording,
    Type,
    string,
    words,
)
from harness.profiles import missed_deadline, perf_sample, perf_switch, perf_timeline
from harness.svg import NS, Picture

MS = 10**6
DEADLINE = missed_deadline()
TAKE = "main;take;pthread_cond_wait"


class Script:
    """Writes what `perf script --header --show-switch-events` prints. Times are milliseconds."""

    def __init__(self, event: str = "switch-out") -> None:
        self.event = event
        self.threads: Dict[str, int] = {}
        self.lines: List[Tuple[float, str]] = []

    def tid(self, comm: str) -> int:
        return self.threads.setdefault(comm, 42 + len(self.threads))

    def switch(self, comm: str, time: float, what: str) -> None:
        self.lines.append((time, perf_switch(what, 100 + time / 1000, comm, self.tid(comm))))

    def sample(self, comm: str, time: float, stack: str, event: str = "cpu-clock") -> None:
        ids = f"41/{self.tid(comm)}"
        text = perf_sample(stack, MS, comm=comm, ids=ids, time=100 + time / 1000, event=event)
        self.lines.append((time, text))

    def leave(self, comm: str, time: float, stack: str, how: str = "OUT") -> None:
        self.sample(comm, time, stack, self.event)
        self.switch(comm, time, how)

    def wait(self, comm: str, start: float, end: float, stack: str, how: str = "OUT") -> None:
        self.leave(comm, start, stack, how)
        self.switch(comm, end, "IN")

    def wake(self, comm: str, time: float, woken: str, in_kernel: bool = False) -> None:
        self.sample(comm, time, "try_to_wake_up" if in_kernel else "main;signal", "sched:sched_waking")
        if in_kernel:
            self.lines[-1] = (time, self.lines[-1][1].replace("/usr/bin/app", "[kernel.kallsyms]"))
        fields = f": comm={woken} pid={self.tid(woken)} prio=120 target_cpu=000\n"
        self.lines[-1] = (time, self.lines[-1][1].replace(": \n", fields, 1))

    def record(self, comm: str, time: float, text: str) -> None:
        """Any other record of the kernel."""
        line = f"{comm} 41/{self.tid(comm)} [000] {100 + time / 1000:12.6f}: PERF_RECORD_{text}\n"
        self.lines.append((time, line))

    def text(self) -> str:
        lines = sorted(self.lines, key=lambda line: line[0])
        return f"# event : name = {self.event}, \n" + "".join(text for _, text in lines)


def work_and_nap(event: str = "switch-out") -> Script:
    """Works for 10 ms, naps for 80, and works for 10 more."""
    script = Script(event)
    script.switch("app", 0, "IN")
    script.sample("app", 5, "main;work")
    script.wait("app", 10, 90, "main;nap")
    script.sample("app", 100, "main;work")
    return script


class WaitsTest(CommandTest):
    def report(self, command: str, profile: Content, *options: str) -> Dict[str, Any]:
        result = self.ncflame(command, "--json", *options, stdin=profile)
        self.assertEqual(result.status, 0, result.err)
        return json.loads(result.out)

    def times(self, profile: Content, event: str, *options: str) -> Dict[str, float]:
        """The milliseconds of each stack."""
        pairs = (line.rsplit(" ", 1) for line in self.fold(profile, "--event", event, *options))
        return {stack: int(weight) / MS for stack, weight in pairs}

    def states(self, profile: Content) -> List[Any]:
        """Those of the waits, from the longest."""
        return [wait["state"] for wait in self.report("top", profile, "--waits")["waits"]]

    def warnings(self, profile: Content) -> str:
        return "\n".join(self.report("info", profile)["warnings"])


class FromText(WaitsTest):
    def test_wall_is_running_and_waiting(self) -> None:
        for event in "switch-out", "context-switches", "cs", "sched:sched_switch":
            text = work_and_nap(event).text()
            self.assertEqual(self.times(text, "off-cpu"), {"app;main;nap": 80})
            self.assertEqual(self.times(text, "wall"), {"app;main;nap": 80, "app;main;work": 20})
            self.assertEqual(self.times(text, "cpu-clock"), {"app;main;work": 2})

    def test_only_a_recording_made_for_waits_opens_on_wall(self) -> None:
        own = self.report("info", work_and_nap().text())
        self.assertEqual((own["event"], own["events"]), ("wall", ["cpu-clock", "wall", "off-cpu"]))
        other = self.report("info", work_and_nap("context-switches").text())
        self.assertEqual(other["event"], "cpu-clock")
        self.assertCountEqual(other["events"], ["cpu-clock", "context-switches", "wall", "off-cpu"])

    def test_switches_without_stacks_give_no_waits(self) -> None:
        text = perf_sample("main") + perf_switch("OUT", 101, "app", 42)
        text += perf_switch("IN", 102, "app", 42)
        self.assertEqual(self.report("info", text)["events"], ["cycles"])

    def test_a_time_range_clips(self) -> None:
        text = work_and_nap().text()
        for span, expected in [
            ("0.02-0.05", {"app;main;nap": 30}),
            ("0.004-0.03", {"app;main;nap": 20, "app;main;work": 6}),
            ("0.085-", {"app;main;nap": 5, "app;main;work": 10}),
        ]:
            self.assertEqual(self.times(text, "wall", "--time", span), expected)

    def test_an_open_wait_counts_up_to_the_last_record(self) -> None:
        script = work_and_nap()
        script.leave("stuck", 30, "main;lock")
        self.assertEqual(self.times(script.text(), "off-cpu")["stuck;main;lock"], 70)

    def test_a_thread_that_ended_waits_no_more(self) -> None:
        script = work_and_nap()
        script.switch("brief", 20, "IN")
        script.record("brief", 25, "EXIT(41:43):(1:1)")
        script.switch("brief", 26, "OUT")
        self.assertEqual(self.times(script.text(), "wall", "--thread", "brief"), {"brief": 5})

    def test_a_thread_that_never_ran_waits_without_a_stack(self) -> None:
        header, _, rest = work_and_nap().text().partition("\n")
        text = f"{header}\nasleep 0/0 [000] 0.000000: PERF_RECORD_COMM: asleep:41/50\n{rest}"
        self.assertEqual(self.times(text, "off-cpu"), {"app;main;nap": 80, "asleep": 100})
        self.assertEqual(self.states(text), [None, "blocked"])

    def test_the_frames_of_the_scheduler_are_left_out(self) -> None:
        script = Script()
        script.wait("app", 0, 5, "main;do_nanosleep;schedule;__schedule")
        kernel = script.text().replace("/usr/bin/app", "[kernel.kallsyms]", 3)
        self.assertEqual(self.times(kernel, "off-cpu"), {"app;main;do_nanosleep": 5})
        self.assertIn("app;main;do_nanosleep;schedule;__schedule", self.times(script.text(), "wall"))

    def test_the_state_is_unknown_before_linux_4_17(self) -> None:
        text = work_and_nap().text()
        for release, state in ("3.18.0", None), ("4.16.9-1", None), ("4.17-rc1", "blocked"):
            self.assertEqual(self.states(f"# os release : {release}\n{text}"), [state], release)

    def test_lost_records_get_a_warning(self) -> None:
        script = work_and_nap()
        self.assertEqual(self.warnings(script.text()), "")
        script.record("app", 95, "LOST lost 12")
        self.assertIn("context switches were lost", self.warnings(script.text()))

    def test_text_does_not_tell_the_share_of_lost_records(self) -> None:
        script = work_and_nap()
        script.record("app", 95, "LOST lost 900")
        found = {each["kind"]: each for each in self.report("info", script.text())["diagnostics"]}
        self.assertIsNone(found["lost-samples"]["share"])
        self.assertIn("Lost 900 records", found["lost-samples"]["finding"])
        self.assertNotIn("--call-graph fp", self.warnings(script.text()))

    def test_the_copy_of_a_waking_does_not_replace_the_wakers_frames(self) -> None:
        script = work_and_nap()
        script.wake("timer", 89, "app")
        script.wake("timer", 89.001, "app", in_kernel=True)
        (wait,) = self.report("top", script.text(), "--waits")["waits"]
        self.assertEqual(wait["waker"]["stack"], ["timer", "main", "signal"])

    def test_a_waker_that_was_not_recorded_is_no_thread(self) -> None:
        script = work_and_nap()
        script.wake("outsider", 89, "app", in_kernel=True)
        self.assertEqual(self.times(script.text(), "wall"), {"app;main;nap": 80, "app;main;work": 20})
        self.assertIsNone(self.report("top", script.text(), "--waits")["waits"][0]["waker"])

    def test_switches_that_contradict_each_other_get_a_warning(self) -> None:
        script = work_and_nap()
        for time in range(0, 100, 10):
            script.leave("torn", time, "main;nap")
        self.assertIn("context switches were lost", self.warnings(script.text()))

    def test_very_frequent_switches_get_a_warning_of_overhead(self) -> None:
        script = Script()
        for i in range(100):
            script.wait("app", i * 0.02, i * 0.02 + 0.01, "main;poll")
        self.assertRegex(self.warnings(script.text()), "100 context switches.*overhead")

    def test_wakings_add_to_the_overhead(self) -> None:
        script = Script()
        for i in range(100):
            script.wait("app", i * 0.08, i * 0.08 + 0.01, "main;poll")
        self.assertEqual(self.warnings(script.text()), "")
        for i in range(100):
            script.wake("app", i * 0.08 + 0.04, "other")
        self.assertIn("overhead", self.warnings(script.text()))


class FromPerfData(WaitsTest, MadeUpTest):
    def recording(self, name: str = "switch-out") -> Recording:
        """Is blocked from 10 to 70 ms of 100, and preempted from 80 to 85."""
        fields = USUAL | Field.IDENTIFIER
        recording = self.start(
            Event(fields=fields, flags=SAMPLE_ID_ALL | SWITCH_RECORDS),
            Event(name, config=3, fields=fields, ids=(2,)),
        )
        start = 2000 * MS
        recording.switch("IN", start)
        recording.sample(WORK, MAIN, time=start + 5 * MS, period=MS)
        for leaf, how, out, back in (REST, "OUT", 10, 70), (WORK, "OUT preempt", 80, 85):
            recording.sample(leaf, MAIN, time=start + out * MS, id=2)
            recording.switch(how, start + out * MS)
            recording.switch("IN", start + back * MS)
        recording.sample(WORK, MAIN, time=start + 100 * MS, period=MS)
        return recording

    def test_the_first_event_is_shown_whichever_has_the_first_sample(self) -> None:
        fields = USUAL | Field.IDENTIFIER
        faults = Event("faults", config=2, fields=fields, ids=(2,))
        recording = self.start(Event(fields=fields), faults)
        recording.sample(REST, time=1000, id=2)
        recording.sample(WORK, time=2000, period=7)
        for content in recording.file(), recording.stream():
            self.assertEqual(self.ncflame("fold", stdin=content).out, "app;work 7\n")

    def test_a_file_and_a_stream_have_both_events(self) -> None:
        rest = f"app;main;rest {60 * MS}"
        self.assert_folds(self.recording(), [rest, f"app;main;work {5 * MS}"], "--event", "off-cpu")
        self.assert_folds(self.recording(), [rest, f"app;main;work {40 * MS}"], "--event", "wall")

    def test_only_a_recording_made_for_waits_opens_on_wall(self) -> None:
        self.assertEqual(self.info(self.recording().file())["event"], "wall")
        other = self.info(self.recording("context-switches").file())
        self.assertEqual(other["event"], "cpu-clock")
        self.assertIn("wall", other["events"])

    def test_a_thread_that_never_ran_waits_without_a_stack(self) -> None:
        recording = self.recording()
        recording.comm("asleep", tid=8, time=0)
        recording.records.insert(0, recording.records.pop())
        self.assertEqual(self.times(recording.stream(), "off-cpu")["asleep"], 100)

    def test_the_state_is_unknown_before_linux_4_17(self) -> None:
        recording = self.recording()
        self.assertEqual(self.states(recording.stream()), ["blocked", "preempted"])
        recording.features[Feature.OSRELEASE] = string("4.14.98-tegra")
        self.assertEqual(self.states(recording.stream()), [None, None])

    def test_lost_records_get_a_warning(self) -> None:
        recording = self.recording()
        self.assertNotIn("switches", self.warnings(recording.stream()))
        recording.add(Type.LOST, words(2, 12), time=2100 * MS)
        self.assertIn("context switches were lost", self.warnings(recording.stream()))


class IdleThreads(WaitsTest):
    def setUp(self) -> None:
        super().setUp()
        self.script = work_and_nap()

    def is_shown(self, comm: str) -> bool:
        text = self.script.text()
        self.assertIn(comm, {stack.split(";")[0] for stack in self.times(text, "wall")})
        return comm in {stack.split(";")[0] for stack in self.times(text, "wall", "--no-idle")}

    def test_a_pool_without_work_is_hidden(self) -> None:
        self.script.wait("pool", 0, 50, TAKE)
        self.script.leave("pool", 50.1, TAKE)
        self.assertFalse(self.is_shown("pool"))
        self.assertTrue(self.is_shown("app"))

    def test_a_thread_that_is_stuck_on_a_lock_is_shown(self) -> None:
        self.script.leave("stuck", 0, "main;___pthread_mutex_lock;futex_wait")
        self.assertTrue(self.is_shown("stuck"))

    def test_only_a_wait_for_work_is_hidden(self) -> None:
        calls = ["flock", "fsync", "syscall", "read", "poll", "waitpid", "pthread_join", "sleep"]
        for number, call in enumerate(calls):
            self.script.leave(f"stuck{number}", 0, f"main;{call}")
        for number, call in enumerate(calls):
            self.assertTrue(self.is_shown(f"stuck{number}"), call)

    def test_a_thread_that_got_stuck_after_its_last_wait_for_work_is_shown(self) -> None:
        self.script.wait("pool", 0, 98, TAKE)
        self.script.leave("pool", 98.01, "main;flock")
        self.assertTrue(self.is_shown("pool"))

    def test_a_thread_that_was_woken_and_got_no_cpu_is_shown(self) -> None:
        self.script.wait("pool", 0, 99.9, TAKE)
        self.script.wake("app", 9, "pool")
        self.assertTrue(self.is_shown("pool"))

    def test_the_list_of_waits_ranks_them_last_or_says_that_it_hides_them(self) -> None:
        self.script.leave("pool", 0, TAKE)
        text = self.script.text()
        waits = self.report("top", text, "--waits")["waits"]
        self.assertEqual([wait["stack"][0] for wait in waits], ["app", "pool"])
        hiding = self.report("top", text, "--waits", "--no-idle")
        self.assertEqual((len(hiding["waits"]), hiding["not_listed"]["idle"]), (1, 1))
        table = self.output("top", "--waits", "--no-idle", stdin=text)
        self.assertIn("Not listed: 1 wait of idle threads", table)

    def test_two_ranges_have_only_their_own_idle_time(self) -> None:
        self.script.leave("pool", 0, TAKE)
        ranges = ["--time", "0-0.01", "--base-time", "0.09-0.1"]
        text = self.ncflame("print", "--no-idle", *ranges, stdin=self.script.text()).out
        self.assertIn("idle 50% hidden", text)

    def test_what_is_hidden_gets_a_note_and_is_not_taken_for_the_idle_task(self) -> None:
        self.assertEqual(self.report("info", self.script.text(), "--no-idle")["notes"], [])
        self.script.leave("pool", 0, TAKE)
        info = self.report("info", self.script.text(), "--no-idle")
        self.assertRegex("".join(info["notes"]), "only wait.*hidden: 50.0%")
        self.assertEqual(info["diagnostics"], [])

    def test_a_thread_that_waits_in_two_places_is_shown(self) -> None:
        self.script.wait("pool", 0, 90, TAKE)
        self.script.leave("pool", 90.1, "main;lock")
        self.assertTrue(self.is_shown("pool"))

    def test_a_thread_that_was_held_up_once_is_shown(self) -> None:
        self.script.wait("pool", 0, 50, TAKE)
        self.script.wait("pool", 50.01, 52, "main;lock")
        self.script.leave("pool", 52.01, TAKE)
        self.assertTrue(self.is_shown("pool"))

    def test_a_thread_that_wakes_another_between_its_waits_is_shown(self) -> None:
        self.script.wait("timer", 0, 89.9, "main;tick;epoll_wait")
        self.script.wake("timer", 89.95, "app")
        self.script.leave("timer", 90.01, "main;tick;epoll_wait")
        self.assertTrue(self.is_shown("timer"))

    def test_waking_another_at_the_end_is_no_work(self) -> None:
        self.script.wait("pool", 0, 89.9, TAKE)
        self.script.wake("pool", 89.95, "app")
        self.script.record("pool", 90.01, "EXIT(41:43):(1:1)")
        self.assertFalse(self.is_shown("pool"))

    def test_two_lines_of_one_function_are_one_place(self) -> None:
        for line, start, end in (7, 0, 60), (8, 60.1, 100):
            self.script.sample("boss", start, TAKE, "switch-out")
            text = self.script.lines.pop()[1].replace("app)\n\n", f"app)\n  boss.c:{line}\n\n")
            self.script.lines.append((start, text))
            self.script.switch("boss", start, "OUT")
            self.script.switch("boss", end, "IN")
        top = ["top", "--lines", "--event", "wall", self.write("lines.perf", self.script.text())]
        self.assertIn("boss.c:8", self.output(*top))
        shown = self.ncflame(*top, "--no-idle").out
        self.assertIn("nap", shown)
        self.assertNotIn("boss", shown)


class Reasons(WaitsTest):
    def assert_reasons(self, expected: Dict[str, Optional[str]], in_kernel: bool = False) -> None:
        script = Script()
        for number, stack in enumerate(expected):
            script.wait("app", number, number + 0.5, stack)
        text = script.text()
        if in_kernel:
            text = text.replace("/usr/bin/app", "[kernel.kallsyms]")
        waits = self.report("top", text, "--waits", "--limit", "99")["waits"]
        waits.sort(key=lambda wait: wait["start_s"])
        self.assertEqual(dict(zip(expected, (wait["reason"] for wait in waits))), expected)

    def test_user_frames_alone(self) -> None:
        self.assert_reasons(
            {
                "main;flock": "lock",
                "main;pthread_mutex_lock;[libc.so.6]": "lock",
                "main;pthread_cond_wait;[libc.so.6]": "condition",
                "main;pthread_cond_wait;__GI___lll_lock_wait;futex_wait": "lock",
                "main;std::sys::sync::mutex::futex::Mutex::lock_contended;syscall": "lock",
                "main;<std::sys::sync::condvar::futex::Condvar>::wait;syscall": "condition",
                "main;std::sync::mpmc::list::Channel<T>::recv;syscall": "condition",
                "main;clock_nanosleep@GLIBC_2.2.5": "sleep",
                "main;fdatasync": "disk",
                "main;__GI___libc_read;__syscall_cancel": "read",
                "main;__send": "write",
                "main;epoll_pwait": "poll",
                "main;wait4": "child",
                "main;__pthread_clockjoin_ex;__futex_abstimed_wait_common": "child",
            }
        )

    def test_a_runtime_knows_better_than_what_it_calls(self) -> None:
        self.assert_reasons(
            {
                "main;PyThread_acquire_lock_timed;sem_wait": "lock",
                "main;_queue_SimpleQueue_get_impl;PyThread_acquire_lock_timed": "condition",
                "main;take_gil;pthread_cond_timedwait": "lock",
                "main;Unsafe_Park;pthread_cond_wait": None,
            }
        )

    def test_names_that_only_look_like_a_wait(self) -> None:
        stacks = ["main;poll;syscall", "main;do_wait", "main;read_state", "main;[libc.so.6]"]
        self.assert_reasons(dict.fromkeys(stacks))

    def test_kernel_frames_alone(self) -> None:
        expected = {
            "sys_flock": "lock",
            "SyS_nanosleep": "sleep",
            "el0_svc;__arm64_sys_ppoll;do_sys_poll": "poll",
            "__x64_sys_read;vfs_read;pipe_read": "read",
            "__x64_sys_read;vfs_read;filemap_read;io_schedule": "disk",
            "ksys_write;vfs_write;rwsem_down_write_slowpath": "lock",
            "__arm64_sys_fsync;wait_for_completion": "disk",
            "__do_sys_wait4;do_wait": "child",
            "__se_sys_futex;do_futex;futex_wait": None,
        }
        self.assert_reasons(expected, in_kernel=True)

    def test_a_preemption_has_none(self) -> None:
        script = Script()
        script.wait("app", 0, 1, "main;read", "OUT preempt")
        self.assertIsNone(self.report("top", script.text(), "--waits")["waits"][0]["reason"])

    def test_sleeps_and_joins_rank_last_unless_they_mostly_waited_for_a_cpu(self) -> None:
        script = Script()
        script.wait("timer", 0, 90, "main;nanosleep")
        script.wait("boss", 0, 80, "main;pthread_join")
        script.wait("late", 0, 20, "main;nanosleep")
        script.wake("app", 5, "late")
        script.wait("app", 10, 12, "main;fsync")
        waits = self.report("top", script.text(), "--waits")["waits"]
        self.assertEqual([wait["stack"][0] for wait in waits], ["late", "app", "timer", "boss"])


class RunQueue(WaitsTest):
    def setUp(self) -> None:
        super().setUp()
        script = work_and_nap()
        script.wake("swapper", 70, "app", in_kernel=True)
        script.wait("other", 20, 50, "main;flock")
        script.wake("boss", 47, "other")
        script.wait("third", 20, 30, "main;flock")
        self.path = self.write("waits.perf", script.text())

    def queues(self, *arguments: str) -> List[Tuple[Optional[int], bool]]:
        waits = json.loads(self.output("top", "--waits", "--json", *arguments))["waits"]
        return [(wait["run_queue_ns"], wait["waker"] is not None) for wait in waits]

    def test_it_is_known_with_or_without_a_waker(self) -> None:
        expected = [(20 * MS, False), (3 * MS, True), (None, False)]
        self.assertEqual(self.queues(self.path), expected)
        self.output("export", self.path, "-o", "all.pb")
        self.assertEqual(self.queues("all.pb"), expected)

    def test_a_time_range_clips_it(self) -> None:
        expected = [(5 * MS, False), (3 * MS, True)]
        self.assertEqual(self.queues("--time", "0.04-0.075", self.path), expected)
        self.output("export", "--time", "0.04-0.075", self.path, "-o", "part.pb")
        self.assertEqual(self.queues("part.pb"), expected)
        self.assertEqual(self.queues("--time", "0.055-0.06", self.path), [(0, False)])


class Presenting(WaitsTest):
    def show(self, *arguments: str, event: str = "wall") -> str:
        return self.output(*arguments, "--event", event, stdin=DEADLINE)

    def test_threads_are_added_in_thread_seconds(self) -> None:
        for command in "top", "print", "info", "svg":
            self.assertIn("2 thread-seconds", self.show(command))
            self.assertNotRegex(self.show(command), "CPU time|CPUs")

    def test_the_legend_needs_no_colour(self) -> None:
        text = self.show("print")
        self.assertIn("mostly █running ░blocked ▒preempted", text)
        self.assertRegex(text, "▏nap 40% ░+")
        self.assertRegex(self.show("print", "--focus", "compute"), "▏compute 100% █+")
        self.assertRegex(self.show("print", "--focus", "compute", event="off-cpu"), "100% ▒+")
        self.assertNotIn("blocked", self.show("print", event="cpu-clock"))

    def test_an_svg_colours_a_frame_as_the_legend_does_its_state(self) -> None:
        picture = Picture(self.show("svg"))
        elements = list(picture.root.iter())
        legend = {
            text.text: swatch.attrib["fill"]
            for swatch, text in zip(elements, elements[1:])
            if swatch.tag == NS + "path" and text.get("class") == "legend"
        }
        self.assertEqual(len({legend[name] for name in ("running", "blocked", "preempted")}), 3)
        fills = {frame.name: frame.fill for frame in picture.frames}
        self.assertEqual((fills["compute"], fills["nap"]), (legend["running"], legend["blocked"]))

    def test_a_long_wait_is_one_observation(self) -> None:
        def verdict(count: int, before: float, after: float) -> str:
            for name, length in ("before", before), ("after", after):
                script = Script()
                for i in range(count):
                    start = i * (length + 1)
                    script.wait("app", start, start + length, "main;nap")
                    script.sample("app", start + length + 0.5, "main;work")
                self.write(name, script.text())
            options = ["--event", "off-cpu", "--normalize", "none", "--base", "before", "after"]
            rows = json.loads(self.output("top", "--json", *options))["functions"]
            (nap,) = [row for row in rows if row["name"] == "nap"]
            self.assertEqual(nap["after"]["self_samples"], count)
            return nap["verdict"]

        self.assertEqual(verdict(1, 4000, 8000), "noise")
        self.assertEqual(verdict(400, 10, 20), "grew")

    def test_the_function_that_waits_is_named_and_not_the_kernels(self) -> None:
        def waits(stack: str, count: int) -> str:
            text = perf_sample(f"{stack};schedule", MS, event="offcpu-time") * count
            text = re.sub(r"(schedule\S*) \(.*\)", r"\1 ([kernel.kallsyms])", text)
            return re.sub(r"(mutex_lock\S*) \(.*\)", r"\1 (/usr/lib/libc.so.6)", text)

        for name, count in ("before", 500), ("after", 1000):
            self.write(name, waits("main;log", 2000) + waits("main;save;pthread_mutex_lock", count))
        table = self.output("top", "--base", "before", "after")
        self.assertRegex(table, r"\A20% more waiting time; mostly save\n")
        self.assertRegex(table, r"function\n[^\n]* grew +save ")

    def test_the_function_that_waits_needs_no_more_proof_than_the_kernels(self) -> None:
        def waits(stack: str, count: int) -> str:
            text = perf_sample(f"{stack};schedule", MS, event="offcpu-time") * count
            return re.sub(r"(schedule\S*) \(.*\)", r"\1 ([kernel.kallsyms])", text)

        self.write("before", waits("main;nap", 20))
        verdicts = set()
        for count in range(34, 50):
            self.write("after", waits("main;nap", count))
            rows = json.loads(self.output("top", "--json", "--base", "before", "after"))["functions"]
            of = {row["name"]: row["verdict"] for row in rows}
            verdicts.add((of["nap"], of["schedule"]))
        self.assertEqual(verdicts, {("noise", "noise"), ("grew", "grew")})


class Note(WaitsTest):
    def spread(self, count: int) -> str:
        """So many milliseconds of CPU time in a second."""
        text = perf_timeline(["main;work"] * count, 1)
        return text.replace("         1 cycles", f"{MS} cpu-clock")

    def test_a_program_that_mostly_waited_gets_a_note_and_no_warning(self) -> None:
        info = self.report("info", self.spread(50))
        self.assertRegex("".join(info["notes"]), "mostly not running.*record --off-cpu")
        self.assertNotIn("off-cpu", json.dumps([info["warnings"], info["diagnostics"]]))
        self.assertIn("--off-cpu", self.output("info", stdin=self.spread(50)))

    def test_a_busy_program_gets_none(self) -> None:
        self.assertEqual(self.report("info", self.spread(900))["notes"], [])

    def test_it_names_the_event_if_waits_were_recorded(self) -> None:
        (note,) = self.report("info", DEADLINE, "--event", "cpu-clock")["notes"]
        self.assertIn("The event wall shows", note)
        self.assertEqual(self.report("info", DEADLINE)["notes"], [])


class Properties(WaitsTest):
    @staticmethod
    def live(script: Script, comm: str, chance: random.Random, loss: float) -> Tuple[int, int]:
        """Adds a thread, of whose records a share is lost. Returns its birth and its end."""
        birth = now = chance.randrange(50)
        script.switch(comm, now, "IN")
        first = len(script.lines)
        for _ in range(chance.randrange(1, 30)):
            now += chance.randrange(4)
            if chance.random() < 0.5:
                script.sample(comm, now, chance.choice(["main;add", "main;sort"]))
                continue
            start, now = now, now + chance.randrange(20)
            stack = chance.choice(["main;nap", "main;lock"])
            script.wait(comm, start, now, stack, chance.choice(["OUT", "OUT preempt"]))
        script.lines[first:] = [line for line in script.lines[first:] if chance.random() >= loss]
        script.record(comm, now + 1, f"EXIT(41:{script.tid(comm)}):(1:1)")
        return birth, now + 1

    def test_running_and_waiting_fill_a_life_and_never_exceed_it(self) -> None:
        for seed in range(24):
            chance, script, loss = random.Random(seed), Script(), seed % 2 * 0.2
            script.switch("clock", 0, "IN")
            script.sample("clock", 1000, "main")
            lives = {comm: self.live(script, comm, chance, loss) for comm in ("a", "b", "c")}
            ranges = [(0, 1000), *(sorted(chance.sample(range(150), 2)) for _ in range(3))]
            for start, end in ranges:
                span = f"{start / 1000}-{end / 1000}"
                rows = self.report("top", script.text(), "--time", span)["functions"]
                totals = {row["name"]: row["total"] / MS for row in rows}
                for comm, (birth, death) in lives.items():
                    life = max(min(death, end) - max(birth, start), 0)
                    check = self.assertLessEqual if loss else self.assertEqual
                    check(totals.get(comm, 0), life, f"seed {seed}, {comm} in {span}")


# Prints for each way of waiting how long it was off the CPU: elapsed time less its own CPU time.
WAITER = r"""
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ask[2], answer[2];
static char byte;
static long long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}
static long long away(void) { return now(CLOCK_MONOTONIC) - now(CLOCK_THREAD_CPUTIME_ID); }
#define TIMED(name, call) \
    static long long name(void) { long long start = away(); call; return away() - start; }
TIMED(in_sleep, usleep(40000))
TIMED(in_lock, pthread_mutex_lock(&lock))
TIMED(in_pipe, read(answer[0], &byte, 1))
static void *partner(void *unused)
{
    for (char got; read(ask[0], &got, 1) == 1;) {
        pthread_mutex_lock(&lock);
        write(answer[1], "", 1);
        usleep(60000);
        pthread_mutex_unlock(&lock);
        usleep(50000);
        write(answer[1], "", 1);
    }
    return unused;
}
int main(void)
{
    long long sleeps = 0, locks = 0, pipes = 0;
    pthread_t thread;
    if (pipe(ask) || pipe(answer) || pthread_create(&thread, NULL, partner, NULL))
        return 1;
    for (int i = 0; i < 10; i++) {
        sleeps += in_sleep();
        write(ask[1], "", 1);
        read(answer[0], &byte, 1);
        locks += in_lock();
        pthread_mutex_unlock(&lock);
        pipes += in_pipe();
    }
    FILE *file = fopen("clocks.json", "w");
    fprintf(file, "{\"in_sleep\": %lld, \"in_lock\": %lld, \"in_pipe\": %lld}", sleeps, locks, pipes);
    return fclose(file);
}
"""


class Recorded(WaitsTest):
    def stand_in(self, script: str) -> None:
        (self.folder / self.write("perf", f"#!/bin/sh\n{script}\nexit 255\n")).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"

    def test_a_refusal_names_the_privilege_and_the_remedy(self) -> None:
        self.stand_in("echo 'Consider adjusting /proc/sys/kernel/perf_event_paranoid' >&2")
        refused = self.ncflame("record", "--sampler", "perf", "--off-cpu", "true")
        if os.geteuid() == 0:
            self.assert_fails(refused, "even root", "container", "CAP_PERFMON")
            self.assertNotIn("sudo", refused.err)
            return
        self.assert_fails(refused, "root or CAP_PERFMON", "sudo", "setcap")
        self.assertNotIn("CAP_PERFMON", self.ncflame("record", "--sampler=perf", "true").err)

    def need_waits(self) -> None:
        self.need("perf", "cc")
        self.need_real_processor("it records")
        self.need_part("elfutils")
        events = ["-e", "context-switches:k", "--switch-events"]
        if self.execute(["perf", "record", "-q", "-N", *events, "-o", "/dev/null", "true"]).status:
            self.skipTest("perf cannot record waits here")

    def test_a_process_that_never_runs_waits_until_the_end(self) -> None:
        self.need_waits()
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stuck:
            stuck.stdin.write(b"started\n")
            stuck.stdin.flush()
            stuck.stdout.readline()
            options = ["--off-cpu", "--duration", "0.5", "--save", "stuck.data"]
            self.assertEqual(self.ncflame("record", *options, "-p", str(stuck.pid)).status, 0)
        info = json.loads(self.ncflame("info", "--json", "stuck.data").out)
        self.assertGreater(info["weight"], 400 * MS)
        self.assertEqual({d["kind"] for d in info["diagnostics"]} - {"unknown-symbols"}, set())
        self.assertRegex(self.ncflame("fold", "stuck.data").out, r"^cat;.*read \d+\n\Z")

    def test_waiting_agrees_with_the_clocks_of_the_program(self) -> None:
        self.need_waits()
        source = self.write("waiter.c", WAITER)
        built = self.execute(["cc", "-O0", "-w", "-pthread", "-o", "waiter", source])
        self.assertEqual(built.status, 0, built.err)
        recorded = self.ncflame("record", "--off-cpu", "--save", "waits.data", "--", "./waiter")
        self.assertEqual(recorded.status, 0, recorded.err)
        self.assertIn("· wall ·", recorded.out)

        top = self.ncflame("top", "--json", "--event", "off-cpu", "waits.data")
        totals = {row["name"]: row["total"] for row in json.loads(top.out)["functions"]}
        for name, clocked in json.loads(self.read("clocks.json")).items():
            print(f"# {name}: {totals[name] / clocked - 1:+.3%} of {clocked / MS:.0f} ms")
            self.assertAlmostEqual(totals[name], clocked, delta=clocked * 0.02, msg=name)
