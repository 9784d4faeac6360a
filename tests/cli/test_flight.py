"""record --snapshots."""

import gzip
import os
import resource
import signal
import time
from datetime import datetime
from pathlib import Path
from typing import Any, Dict, List

from harness.command import PATIENCE, CommandTest
from harness.flight import LIMIT, Flight

# Once there is a file "step", the wall clock is an hour ahead.
STEPPING_CLOCK = r"""
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = syscall(SYS_clock_gettime, clock, now);
    if (clock == CLOCK_REALTIME && access("step", F_OK) == 0) now->tv_sec += 3600;
    return result;
}
"""


def start_of(info: Dict[str, Any]) -> float:
    return datetime.fromisoformat(info["start_time"]).timestamp()


def longest_wait(flight: Flight, snapshot: Path, thread: str = "control") -> Dict[str, Any]:
    waits = flight.report("top", "--waits", "--idle", "--thread", thread, snapshot)["waits"]
    return max(waits, key=lambda wait: wait["duration_ns"])


class Snapshots(CommandTest):
    def test_sigusr2_writes_the_window_and_a_second_more(self) -> None:
        flight = Flight(self, "--window", "2", "--off-cpu")
        flight.order("wf")
        flight.await_file("finished")
        asked = time.time()
        info = flight.report("info", flight.ask())
        self.assertEqual((info["trigger"], flight.causes()), ("signal", ["signal"]))
        self.assertLessEqual(start_of(info), asked)
        self.assertGreaterEqual(info["duration_s"], 1.9)
        self.assertGreaterEqual(start_of(info) + info["duration_s"], asked + 1)
        self.assertLessEqual(start_of(info) + info["duration_s"], time.time())
        self.assertGreater(start_of(info), asked - 1.01)
        self.assertIsNone(flight.process.poll())

    def test_sigterm_and_sighup_write_a_last_one(self) -> None:
        for count, number in enumerate((signal.SIGTERM, signal.SIGHUP), 1):
            flight = Flight(self, "--off-cpu")
            self.assertEqual(flight.end(number), 0, flight.said())
            self.assertEqual(flight.causes(), ["end"] * count)
            self.assertIn("control", self.ncflame("fold", str(flight.snapshots()[-1])).out)
            (self.folder / "ready").unlink()

    def test_the_end_of_the_command_writes_one(self) -> None:
        flight = Flight(self)
        flight.orders.close()
        self.assertEqual(flight.process.wait(PATIENCE), 0, flight.said())
        info = flight.report("info", *flight.snapshots())
        self.assertEqual((info["trigger"], info["exit_status"]), ("end", 0))

    def test_keep_removes_only_old_snapshots(self) -> None:
        others = [
            "notes.txt",
            "snapshot-7.pb.gz",
            "snapshot-1-20200101T000000-mine.pb.gz",
            "snapshot-1-20200101T000000-wait.pb.gz.saved",
        ]
        (self.folder / "shots").mkdir()
        # Its date is ahead, as a clock may be set back.
        for name in others + ["snapshot-000041-20990101T000000-wait.pb.gz"]:
            self.write(f"shots/{name}", "")
        flight = Flight(self, "--keep", "2")
        flight.ask()
        flight.end()
        self.assertEqual([path.name[9:15] for path in flight.snapshots()], ["000042", "000043"])
        self.assertEqual(len(os.listdir(flight.folder)), len(others) + 2)

    def test_a_failed_write_is_reported_and_leaves_nothing(self) -> None:
        flight = Flight(self, "--keep", "1")
        first = flight.ask()
        limits = resource.prlimit(flight.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(flight.process.pid, resource.RLIMIT_FSIZE, (100, limits[1]))
        flight.process.send_signal(signal.SIGUSR2)
        flight.await_message("recording goes on")
        self.assertIn("no snapshot: cannot write shots/snapshot-000002-", flight.said())
        self.assertEqual(os.listdir(flight.folder), [first.name])
        resource.prlimit(flight.process.pid, resource.RLIMIT_FSIZE, limits)
        self.assertTrue(gzip.decompress(flight.ask().read_bytes()))
        self.assertFalse(first.exists())

    def test_it_follows_a_clock_that_is_set_meanwhile(self) -> None:
        self.need("cc")
        self.execute(["cc", "-shared", "-fPIC", "-o", "clock.so", self.write("c.c", STEPPING_CLOCK)])
        self.env["LD_PRELOAD"] = str(self.folder / "clock.so")
        self.env["ASAN_OPTIONS"] = self.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        before = time.time()
        flight = Flight(self, "--off-cpu")
        self.write("step", "")
        start = start_of(flight.report("info", flight.ask()))
        self.assertTrue(before < start - 3600 < time.time(), start - before)

    def test_bad_options(self) -> None:
        for options, phrase in (
            ("--on-wait 5", "--on-wait needs --snapshots"),
            ("--keep 5", "--keep needs --snapshots"),
            ("--snapshots d --keep 0", "--keep '0'"),
            ("--snapshots d --on-wait 0", "above 0"),
            ("--snapshots d -o a.svg", "give one of them"),
            ("--snapshots d --time 1-2", "when you open"),
            ("--snapshots d --via-perf", "--via-perf"),
        ):
            self.assert_fails(self.ncflame("record", *options.split(), "true"), phrase, status=2)

    def test_a_bad_folder_fails_before_the_command_runs(self) -> None:
        self.need_part("elfutils")
        for folder, phrase in ((self.write("file", ""), "is a file"), ("a/b", "cannot make")):
            self.assert_fails(self.ncflame("record", "--snapshots", folder, "touch", "ran"), phrase)
        self.assertFalse((self.folder / "ran").exists())


class Triggers(CommandTest):
    def test_a_wait_for_a_lock_with_its_holder_and_a_second_after(self) -> None:
        flight = Flight(self, "--window", "1", *LIMIT, "--thread", "control")
        flight.order("l")
        flight.await_message("wrote")
        (snapshot,) = flight.snapshots()
        wait, info = longest_wait(flight, snapshot), flight.report("info", snapshot)
        self.assertEqual((info["trigger"], wait["reason"]), ("wait", "lock"))
        self.assertIn("read_state", wait["stack"])
        self.assertGreater(wait["duration_ns"], 0.6e9)
        self.assertGreaterEqual(info["duration_s"], wait["start_s"] + wait["duration_ns"] / 1e9 + 1)
        self.assertIn("flush_log", self.ncflame("fold", "--thread", "logger", str(snapshot)).out)

    def test_a_deadlock_triggers_once_while_nothing_runs(self) -> None:
        flight = Flight(self, *LIMIT)
        flight.order("d")
        flight.await_message("wrote")
        wait = longest_wait(flight, flight.snapshots()[0])
        self.assertIn("read_state", wait["stack"])
        self.assertGreaterEqual(wait["duration_ns"], 1.4e9)
        self.assertGreater(longest_wait(flight, flight.ask())["duration_ns"], 2.4e9)
        flight.end()
        self.assertEqual(flight.causes(), ["wait", "signal", "end"])

    def test_a_deadlock_from_before_the_recording_triggers(self) -> None:
        first = Flight(self, *LIMIT)
        first.order("d")
        first.await_message("wrote")
        thread = longest_wait(first, first.snapshots()[0])["thread"]
        pid = thread.split()[1].split("/")[0]
        options = ("--snapshots", "later", *LIMIT, "--duration", "2", "-p", pid)
        self.assertIn("-wait.pb.gz", self.ncflame("record", *options).err)
        snapshot = min((self.folder / "later").iterdir())
        self.assertIn("read_state", longest_wait(first, snapshot)["stack"])

    def causes_after(self, orders: str, *options: str) -> List[str]:
        flight = Flight(self, *LIMIT, *options)
        flight.order(orders + "wf")
        flight.await_file("finished")
        flight.end()
        return flight.causes()

    def test_sleeps_and_idle_threads_do_not_trigger(self) -> None:
        self.assertEqual(self.causes_after("", "--thread", "control|sensor|pool|napper"), ["end"])

    def test_a_loop_that_loses_its_rhythm_triggers(self) -> None:
        self.assertEqual(self.causes_after("s", "--thread", "control")[0], "wait")

    def test_a_thread_that_may_just_be_idle_must_be_named(self) -> None:
        self.assertEqual(self.causes_after("s", "--ignore", "getchar|read$|_IO_"), ["end"])

    def test_thread_selects(self) -> None:
        self.assertEqual(self.causes_after("l", "--thread", "sensor"), ["end"])

    def test_ignore_selects(self) -> None:
        options = ("--thread", "control", "--ignore", "read_state")
        self.assertEqual(self.causes_after("l", *options), ["end"])

    def test_focus_selects(self) -> None:
        self.assertEqual(self.causes_after("l", "--focus", "^sensor$"), ["end"])

    def test_focus_takes_even_a_sleep_and_a_burst_is_held_off(self) -> None:
        flight = Flight(self, *LIMIT, "--focus", "napper")
        flight.await_message("wrote", 4)
        infos = [flight.report("info", path) for path in flight.snapshots()[:4]]
        ends = [start_of(info) + info["duration_s"] for info in infos]
        self.assertGreaterEqual(ends[2] - ends[1], 1.99)
        self.assertGreaterEqual(ends[3] - ends[2], 3.99)
