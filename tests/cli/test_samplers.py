"""ncflame's own samplers, without perf: as this user, as an ordinary one, and with perf events refused."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path
from typing import Any, Dict, List

from harness.command import NCFLAME, CommandTest, Result
from harness.recording import busy_pid, is_running, need_perf
from harness.samplers import MS, SamplerTest

ONE_CPU = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]

# Two threads deadlock after a sleep, and a third reads for ever. At -O0 all need frame pointers.
DEADLOCK = r"""
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>
static pthread_mutex_t a = PTHREAD_MUTEX_INITIALIZER, b = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both;
static void take_a(void) { pthread_mutex_lock(&a); }
static void take_b(void) { pthread_mutex_lock(&b); }
static void nap(void) { usleep(30000); }
static void listen_to(int fd) { char c; read(fd, &c, 1); }
static void *worker(void *x) { take_b(); pthread_barrier_wait(&both); take_a(); return x; }
static void *reader(void *x) { int ends[2]; pipe(ends); listen_to(ends[0]); return x; }
int main(void)
{
    pthread_t thread;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    pthread_barrier_init(&both, NULL, 2);
    take_a();
    pthread_create(&thread, NULL, worker, NULL);
    pthread_create(&thread, NULL, reader, NULL);
    nap();
    pthread_barrier_wait(&both);
    take_b();
}
"""

# Works between short calls of epoll_wait, and fails if one is interrupted or a signal is missing.
POLLER = r"""
#include <signal.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>
static volatile long sink, signals;
static void count(int number) { signals++; }
static void work(void) { for (int i = 0; i < 20000; i++) sink += i; }
int main(void)
{
    struct epoll_event event;
    int fd = epoll_create1(0);
    long sent = 0;
    signal(SIGUSR1, count);
    for (; clock() < CLOCKS_PER_SEC / 2; sent++) {
        for (int i = 0; i < 8; i++, raise(SIGUSR1))
            work();
        if (epoll_wait(fd, &event, 1, 1) < 0)
            return 3;
    }
    return signals == 8 * sent ? 0 : 4;
}
"""

# Works for a tenth of a millisecond, and sleeps for one.
DOZER = r"""
#include <poll.h>
#include <time.h>
static long now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1000000 + t.tv_nsec / 1000; }
static void work(void) { for (long end = now() + 100; now() < end;) for (volatile int i = 0; i < 500; i++); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 3) work(), poll(NULL, 0, 1); }
"""

# Takes turns at steady work and at short work between sleeps, which take 240 and 360 ms of CPU time.
TWO_PACES = r"""
#include <stdio.h>
#include <time.h>
#include <unistd.h>
static long used(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }
static void spin(long ns) { for (long end = used() + ns; used() < end;) for (volatile int i = 0; i < 5000; i++); }
static void steady(void) { spin(20000000); }
static void fitful(void) { for (long end = used() + 30000000; used() < end; usleep(100)) spin(20000); }
int main(void) { for (int i = 0; i < 12; i++) fitful(), steady(); }
"""

# A second thread execs it again, so many times. On one CPU, the main thread is slow to stop.
EXEC_CHAIN = r"""
#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
static long used(void) { struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); return t.tv_sec * 1000 + t.tv_nsec / 1000000; }
static void spin(int ms) { for (long end = used() + ms; used() < end;) for (volatile int i = 0; i < 20000; i++); }
static void last(void) { spin(300); }
static void *leave(void *left) {
    char next[16];
    spin(10 + atoi(left) % 7);
    sprintf(next, "%d", atoi(left) - 1);
    execl("./chain", "chain", next, NULL);
}
int main(int argc, char **argv) {
    cpu_set_t one = {0};
    pthread_t thread;
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    if (atoi(argv[1]) == 0) return last(), 0;
    pthread_create(&thread, NULL, leave, argv[1]);
    for (;;) spin(10);
}
"""

# Its records of mappings fill a small ring twice.
STORM = r"""
#include <sys/mman.h>
int main(void) { for (int i = 0; i < 12000; i++) munmap(mmap(0, 1, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1); }
"""

# Two threads pass a byte back and forth.
PING_PONG = r"""
#include <pthread.h>
#include <unistd.h>
static int there[2], back[2];
static void *echo(void *x) { char c; while (read(there[0], &c, 1) > 0) write(back[1], &c, 1); }
int main(void)
{
    char c = 0;
    pthread_t thread;
    pipe(there), pipe(back);
    pthread_create(&thread, NULL, echo, NULL);
    for (int i = 0; i < 5000; i++)
        write(there[1], &c, 1), read(back[0], &c, 1);
}
"""


class AnySampler:
    """What holds whoever records, and however."""

    def test_a_command_has_whole_stacks_and_all_its_time(self) -> None:
        self.assertEqual(self.record("./busy", "300").status, 7)
        facts = self.facts()
        self.assertEqual((facts["exit_status"], facts["inputs"][0]["scope"]), (7, "command"))
        self.assertAlmostEqual(facts["cpu_ns"], 300 * MS, delta=100 * MS)
        self.assertGreater(facts["weight"], facts["cpu_ns"] - 40 * MS)
        self.assertGreater(self.weight("^busy;_start;.*;main;outer;hot_spot"), 100 * MS)

    def test_the_time_of_short_commands_does_not_vanish(self) -> None:
        self.record("/bin/sh", "-c", "i=0; while [ $i -lt 300 ]; do /bin/true; i=$((i+1)); done")
        facts = self.facts()
        self.assertGreater(facts["weight"], facts["cpu_ns"] - 40 * MS)
        self.assertGreater(self.weight(r"^sh;\[unsampled\]$"), 0)
        self.assertIn("no sample saw it", "".join(facts["notes"]))

    def test_children_are_followed(self) -> None:
        self.record("/bin/sh", "-c", "./busy 200; true")
        self.assertGreater(self.weight("^busy;_start;.*hot_spot"), 50 * MS)

    def test_the_saved_file_has_no_memory_of_the_program_and_perf_reads_it(self) -> None:
        self.env["TOKEN"] = "kept-out-of-files"
        self.record("./busy", "500")
        saved = (self.folder / "run.data").read_bytes()
        self.assertNotIn(b"kept-out-of-files", saved)
        self.assertLess(len(saved), 20000 + 400 * self.facts()["samples"])
        report = self.execute(["perf", "report", "-f", "-i", "run.data", "--stdio"])
        self.assertEqual(report.status, 0, report.err)
        self.assertRegex(report.out, r"main\s+outer\s+hot_spot")

    def assert_deadlock(self) -> None:
        for pattern in ";main;take_b;", ";worker;take_a;", ";reader;listen_to;":
            self.assertGreater(self.weight(pattern, "--event", "off-cpu"), 200 * MS, pattern)
        self.assertEqual(self.weight("truncated"), 0)

    def test_waits_have_their_stacks(self) -> None:
        self.build("deadlock", DEADLOCK)
        self.assertEqual(self.record("--off-cpu", "--duration", "1", "./deadlock").status, 0)
        self.assert_deadlock()

    def test_a_deadlock_is_read_after_it_happened(self) -> None:
        self.build("deadlock", DEADLOCK)
        stuck = self.start([*self.launcher, "./deadlock"])

        def futex_waits() -> List[str]:
            threads = Path(f"/proc/{stuck.pid}/task").iterdir()
            return [t.name for t in threads if "futex" in (t / "wchan").read_text()]

        self.wait_until(lambda: len(futex_waits()) == 2, lambda: "no deadlock")
        result = self.record("--off-cpu", "--duration", "0.5", "-p", str(stuck.pid))
        self.assertEqual(result.status, 0, result.err)
        self.assert_deadlock()
        self.assertEqual(self.facts()["inputs"][0]["scope"], "process")

    def test_the_program_does_not_notice(self) -> None:
        self.build("poller", POLLER)
        result = self.record("./poller")
        self.assertEqual(result.status, 0, result.err)
        self.assertGreater(self.weight(";main;work"), 0)

    def test_an_attached_process_can_be_suspended_and_outlives_ncflame(self) -> None:
        busy = self.start([*self.launcher, "./busy"])
        recorder = self.start(self.command("-p", str(busy_pid(self))))
        self.wait_until((self.folder / "run.data").exists, lambda: "nothing is saved")

        def state() -> str:
            return Path(f"/proc/{busy.pid}/stat").read_text().rpartition(") ")[2][0]

        for number, expected in (signal.SIGSTOP, "T"), (signal.SIGCONT, "R"):
            busy.send_signal(number)
            self.wait_until(lambda: state() == expected, lambda: f"it is {state()}")
        children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()
        recorder.kill()
        self.wait_until(lambda: not any(is_running(int(pid)) for pid in children), lambda: "left")
        self.assertEqual(state(), "R")
        self.assertIn("hot_spot", self.ncflame("fold", "run.data").out)

    def test_a_recording_of_a_process_ends_with_it(self) -> None:
        busy = self.start([*self.launcher, "./busy", "1000"])
        self.assertEqual(self.record("-p", str(busy_pid(self))).status, 0)
        self.assertEqual(busy.wait(), 7)


class ThisUser(AnySampler, SamplerTest):
    def test_the_rate_is_clamped(self) -> None:
        limit = Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text().strip()
        result = self.record("-F", "10000000", "--call-graph", "fp", "./busy", "20")
        self.assertIn(f"chose -F {limit}, which is kernel.perf_event_max_sample_rate", result.err)

    def test_software_events_and_periods(self) -> None:
        self.record("-e", "faults:u,task-clock", "-c", "2", "/bin/true")
        facts = self.facts("--event", "faults:u")
        self.assertEqual(facts["weight"], 2 * facts["samples"])

    def test_each_occurrence_of_a_tracepoint_counts(self) -> None:
        self.need_root()
        need_perf(self, "sched:sched_process_exec")
        self.record("-e", "sched:sched_process_exec", "/bin/sh", "-c", "/bin/true; /bin/true; :")
        self.assertEqual(self.weight("^true;"), 2)
        self.assertIn("filename=/bin/true", self.execute(["perf", "script", "-i", "run.data"]).out)

    def test_every_switch_is_kept(self) -> None:
        self.build("pingpong", PING_PONG)
        result = self.record("--off-cpu", "./pingpong")
        self.assertNotIn("lost", result.err)
        facts = self.facts()
        self.assertAlmostEqual(facts["weight"] / 2e9, facts["duration_s"], delta=facts["duration_s"] / 5)

    def test_a_reader_that_falls_behind_costs_stacks_and_no_time(self) -> None:
        self.need_root()
        self.build("pingpong", PING_PONG)
        script = ": >begun; until [ -e go ]; do :; done; ./pingpong; ./pingpong; ./pingpong; : >ended"
        recorder = self.start(self.command("--off-cpu", "/bin/sh", "-c", script))
        self.wait_until((self.folder / "begun").exists, lambda: "the command never began")
        recorder.send_signal(signal.SIGSTOP)
        self.write("go", "")
        self.wait_until((self.folder / "ended").exists, lambda: "the command never ended")
        recorder.send_signal(signal.SIGCONT)
        self.assertEqual(recorder.wait(), 0)
        facts = self.facts("--event", "wall", "--thread", "^pingpong")
        warnings = " ".join(facts["warnings"])
        self.assertIn("were left out; the times of the waits are true", warnings)
        self.assertNotIn("lost", warnings)
        self.assertGreater(self.facts("--event", "off-cpu")["samples"], 3 * 5000)

    def test_refusals(self) -> None:
        self.assert_fails(self.record("-p", "4194305"), "there is no process 4194305")
        self.assert_fails(self.record("./absent"), "cannot run ./absent: No such file")
        self.assert_fails(self.record("-F", "fast", "./busy"), "-F 'fast'")

    def test_what_perf_sampled_is_saved_without_memory_too(self) -> None:
        self.env["TOKEN"] = "kept-out-of-files"
        self.ncflame("record", "--sampler", "perf", "-e", "cpu-clock", "-o", "run.data", "./busy", "200")
        self.assertNotIn(b"kept-out-of-files", (self.folder / "run.data").read_bytes())
        self.assertGreater(self.weight("^busy;_start;.*;main;outer;hot_spot"), 100 * MS)


class OrdinaryUser(AnySampler, SamplerTest):
    launcher = ["./launch", "ordinary"]

    def setUp(self) -> None:
        super().setUp()
        if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
            self.skipTest("kernel.perf_event_paranoid is not the usual 2")

    def flood_the_ring(self, recorder: int) -> None:
        """Holds the sampler until the program has become ./busy, and waits for that one's names."""
        sampler = int(Path(f"/proc/{recorder}/task/{recorder}/children").read_text().split()[0])
        os.kill(sampler, signal.SIGSTOP)
        self.write("go", "")
        busy_pid(self)
        os.kill(sampler, signal.SIGCONT)
        self.wait_until(lambda: self.weight("^busy;_start;.*;main;outer;hot_spot") > 0, lambda: "it is nameless")

    def test_a_program_that_starts_while_the_ring_is_full_has_its_names(self) -> None:
        self.need_root()
        self.build("storm", STORM)
        script = ": >begun; until [ -e go ]; do :; done; ./storm; ./busy; :"
        recorder = self.start([*ONE_CPU, *self.command("/bin/sh", "-c", script)])
        self.wait_until((self.folder / "begun").exists, lambda: "the command never began")
        self.flood_the_ring(recorder.pid)

    def test_a_full_ring_brings_in_no_child_that_was_there_before(self) -> None:
        self.need_root()
        self.build("storm", STORM)
        self.build("bystander", "int main(void) { pause(); }")
        script = "./bystander & echo $! >older; until [ -e go ]; do :; done; ./storm; exec ./busy"
        shell = self.start([*ONE_CPU, *self.launcher, "/bin/sh", "-c", script])
        self.wait_until(lambda: (self.folder / "older").exists() and self.read("older"), lambda: "no child")
        self.addCleanup(os.kill, int(self.read("older")), signal.SIGKILL)
        recorder = self.start(self.command("-p", str(shell.pid)))
        self.wait_until(lambda: self.weight("^sh;") > 0, lambda: "nothing is saved")
        self.flood_the_ring(recorder.pid)
        self.assertNotIn(b"bystander", (self.folder / "run.data").read_bytes())

    def test_refusals_name_the_least_that_lifts_them(self) -> None:
        self.assert_fails(self.record("-a"), "is 2", "kernel.perf_event_paranoid=0")
        self.assert_fails(self.record("-e", "cs", "./busy"), "kernel.perf_event_paranoid=1")
        self.assert_fails(self.record("-e", "sched:sched_switch", "./busy"), "tracepoint", "sudo")
        if os.geteuid() == 0:
            self.assert_fails(self.record("-p", str(os.getpid())), "another user's")


class EventsRefused(AnySampler, SamplerTest):
    launcher = ["./launch", "refused"]

    def test_it_says_how_it_sampled_and_why(self) -> None:
        self.assertIn("brief ptrace stops", self.record("./busy", "0").err)
        result = self.record("./busy", "100")
        self.assertRegex(result.err, "sampled by brief ptrace stops, as a seccomp filter forbids")
        self.assertIn("ptrace stops", "".join(self.facts()["notes"]))

    def test_a_thread_that_has_just_woken_does_not_charge_its_work_to_its_sleep(self) -> None:
        self.build("dozer", DOZER)
        self.start([*ONE_CPU, "./busy"])
        self.execute([*ONE_CPU, *self.command("/bin/bash", "-c", "TIMEFORMAT=%S; { time ./dozer; } 2>system")])
        system = float(self.read("system")) * 1000 * MS
        self.assertLess(self.weight("^dozer;.*poll"), system + 20 * MS)
        self.assertGreater(self.weight("^dozer;.*;work"), 0)

    def test_work_that_no_stop_finds_is_not_charged_to_other_work(self) -> None:
        self.build("paces", TWO_PACES)
        self.start([*ONE_CPU, "./busy"])
        self.execute([*ONE_CPU, *self.command("./paces")])
        self.assertLess(self.weight(";steady"), (240 + 12 * 10) * MS)  # and a period at each start

    def test_a_main_thread_that_an_exec_replaces_as_it_stops_is_sampled_on(self) -> None:
        self.build("chain", EXEC_CHAIN)
        self.assertEqual(self.record("./chain", "100").status, 0)
        self.assertGreater(self.weight(";main;last"), 100 * 10**6)

    def test_what_stops_cannot_do_is_refused_for_the_true_cause(self) -> None:
        for options in ["-a"], ["-e", "page-faults", "./busy"], ["--sampler=events", "./busy"]:
            self.assert_fails(self.record(*options), "seccomp", "docker run --cap-add")
