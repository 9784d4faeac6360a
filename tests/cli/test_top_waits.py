"""The ranking of single waits."""

import json
from typing import Any, Dict, List

from harness.command import CommandTest
from harness.profiles import ROBOT, SAMPLE_DATA, missed_deadline

PROFILE = missed_deadline()


class TopWaits(CommandTest):
    def waits(self, *options: str, profile: str = PROFILE) -> List[Dict[str, Any]]:
        result = json.loads(self.output("top", "--waits", "--json", *options, stdin=profile))
        self.assertEqual(list(result), ["waits", "not_listed"])
        return result["waits"]

    def test_the_longest_come_first(self) -> None:
        milliseconds = [wait["duration_ns"] / 1e6 for wait in self.waits()]
        self.assertEqual(milliseconds, [499, 410.5, *[90] * 9, 87, 80, 3])
        self.assertEqual(len(self.waits("--limit", "3")), 3)

    def test_what_the_limit_leaves_out_is_counted(self) -> None:
        table = self.output("top", "--waits", "--limit", "2", stdin=PROFILE)
        self.assertIn("Not listed: 12 waits of up to 90.0 ms", table)

    def test_a_wait_has_its_stack_and_that_of_its_waker(self) -> None:
        expected = {
            "thread": "control 41/42",
            "start_s": 0.51,
            "duration_ns": 80000000,
            "state": "blocked",
            "reason": "lock",
            "run_queue_ns": 1000000,
            "stack": ["control", "main", "read_state", "pthread_mutex_lock"],
            "waker": {"thread": "logger 41/43", "stack": ["logger", "main", "pthread_mutex_unlock"]},
        }
        self.assertEqual(self.waits("--focus", "read_state"), [expected])
        self.assertEqual(self.waits("--search", "read_state"), [expected])

    def test_preemption_is_told_apart_where_the_kernel_marks_it(self) -> None:
        shortest = self.waits()[-1]
        self.assertEqual((shortest["state"], shortest["waker"]), ("preempted", None))
        self.assertIsNone(self.waits(profile="# os release : 4.9.0\n" + PROFILE)[-1]["state"])

    def test_a_time_range_clips(self) -> None:
        (wait,) = self.waits("--thread", "control", "--time", "0.55-0.58")
        self.assertEqual((wait["start_s"], wait["duration_ns"]), (0.55, 30000000))

    def test_reshaping_applies_to_both_stacks(self) -> None:
        (wait,) = self.waits("--hide", "pthread", "--search", "read_state")
        self.assertEqual((wait["stack"][-1], wait["waker"]["stack"][-1]), ("read_state", "main"))

    def test_the_event_does_not_matter(self) -> None:
        self.assertEqual(self.waits("--event", "cpu-clock"), self.waits())

    def test_the_table_names_own_functions_even_one_that_unlocked_in_a_tail_call(self) -> None:
        self.assertRegex(
            self.output("top", "--waits", stdin=PROFILE),
            r"80.0 ms +1.00 ms +0.5100 s +blocked +lock +control 42 +read_state +logger 43 after log_state\n",
        )

    def test_the_sample_recording_shows_who_held_the_lock(self) -> None:
        path = str(SAMPLE_DATA / "deadline.perf.gz")
        table = self.output("top", "--waits", "--thread", "pilot", "--limit", "1", path)
        self.assertRegex(table, r"blocked +lock +pilot \d+ +read_pose +mapper \d+ in save_map\n")

    def test_an_input_without_waits_names_the_remedy(self) -> None:
        self.assert_fails(self.ncflame("top", "--waits", stdin=ROBOT), "record --off-cpu")

    def test_the_options_of_other_tables_are_refused(self) -> None:
        result = self.ncflame("top", "--waits", "--lines", stdin=PROFILE)
        self.assert_fails(result, "--waits cannot go with", status=2)
