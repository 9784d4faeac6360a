"""ncflame's own samplers on Linux 5.10 and aarch64: as root, as nobody, and by ptrace."""

import json
import re
from typing import Any, Dict

from board.guest import BoardTest, Result

MS = 10**6
SLACK = 40 * MS  # four periods at 99 Hz
MAIN = "_start;__libc_start_main;main"
THREAD = r"\[libc-2\.31\.so\];start_thread"
LEAF = rf"{MAIN};outer;qsort_r;(\[libc-2\.31\.so\];)+compare;leaf"
PYTHON_CALLS = r"<module> \(app.py\);outer \(app.py\);spin \(app.py\)"
WAITS = [
    f"{THREAD};forward;take;__pthread_mutex_lock;__lll_lock_wait",
    f"{THREAD};backward;take;__pthread_mutex_lock;__lll_lock_wait",
    f"{THREAD};reader;_IO_getc;.*;read",
    f"{THREAD};poller;epoll_pwait",
    f"{THREAD};listener;pthread_cond_wait",
    f"{THREAD};idler;idle;syscall",
    f"{MAIN};nap;__poll",
]


def weight(folded: str, pattern: str) -> int:
    rows = [row.rsplit(" ", 1) for row in folded.splitlines()]
    return sum(int(amount) for stack, amount in rows if re.search(pattern, stack))


class RecordingTest(BoardTest):
    def try_to_record(self, arguments: str) -> Result:
        return self.as_user(f"PATH= TOKEN=kept-out-of-files /bin/ncflame record -o run.data {arguments}")

    def record(self, arguments: str, status: int = 0) -> str:
        """Returns what ncflame said, which includes the command's output."""
        result = self.try_to_record(arguments)
        self.assertEqual(result.status, status, result.err)
        return result.err

    def read(self, command: str) -> str:
        result = self.as_user(f"ncflame {command} run.data")
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def facts(self) -> Dict[str, Any]:
        return json.loads(self.read("info --json"))

    def assert_refused(self, arguments: str, *phrases: str) -> None:
        message = self.record(arguments, status=1)
        for phrase in phrases:
            self.assertIn(phrase, message)

    def assert_spins(self, folded: str, program: str) -> None:
        """An emulated timer misses beats, so this asks for few samples, but for no broken stack."""
        self.assertGreater(weight(folded, f"^{program};{LEAF}"), 0, folded)
        self.assertEqual(weight(folded, ";leaf"), weight(folded, f"^{program};{LEAF}"), folded)

    def assert_waits(self, program: str, nameless: str) -> None:
        folded = self.read("fold --event off-cpu")
        for stack in *WAITS, f"{THREAD};{nameless};syscall":
            waited = weight(folded, f"^{program};{stack}")
            self.assertGreater(waited, 100 * MS, f"{stack}\n{folded}")


class AnySampler:
    """What holds whoever records, and however."""

    nameless = r"\[unknown\]"  # without the link register

    def test_python_has_its_functions_and_lines(self) -> None:
        self.record("/usr/bin/python3 -S /bin/app.py")
        folded = self.read("fold")
        self.assertGreater(weight(folded, f"^python3;{PYTHON_CALLS}"), 500 * MS, folded)
        self.assertEqual(weight(folded, r"spin \("), weight(folded, f"^python3;{PYTHON_CALLS}"), folded)
        hottest = json.loads(self.read("top --lines --own-code --focus outer --json"))["lines"][0]
        self.assertEqual((hottest["file"], hottest["line"]), ("/bin/app.py", 8))

    def test_the_heap_has_its_peak_and_its_leak(self) -> None:
        self.record("--heap=1 /bin/leaky-O2")
        self.assertEqual(self.read("fold"), f"leaky-O2;{MAIN};borrow 300000\n")
        self.assertEqual(weight(self.read("fold --event inuse_space"), f"{MAIN};lose$"), 5000)

    def test_a_saved_command_has_whole_stacks_all_its_time_and_no_memory(self) -> None:
        self.record("/bin/busy 1000", status=7)
        self.assert_spins(self.read("fold"), "busy")
        facts = self.facts()
        self.assertGreaterEqual(facts["cpu_ns"], 1000 * MS)
        self.assertAlmostEqual(facts["weight"], facts["cpu_ns"], delta=SLACK)
        self.assertEqual(self.as_user("grep -c kept-out-of-files run.data").out, "0\n")

    def test_waits_have_their_stacks(self) -> None:
        self.record("--off-cpu -F 99 /bin/waits 500")
        self.assert_waits("waits", self.nameless)

    def test_a_deadlock_is_read_after_it_happened(self) -> None:
        pid = self.start("waits-O2")
        self.wait_until(f"[ $(cat /proc/{pid}/task/*/stat | grep -c ') S') = 8 ]")
        self.record(f"--off-cpu --duration 0.3 -p {pid}")
        self.assert_waits("waits-O2", r"\[unknown\]")


class Root(AnySampler, RecordingTest):
    nameless = "nameless"

    def test_python_is_named_in_the_whole_system_without_a_stop(self) -> None:
        pid = self.start("python3 -S /bin/app.py 1000")
        self.wait_until(f"[ $(cut -d ' ' -f 14 /proc/{pid}/stat) -gt 100 ]")
        self.record("-a --duration 2")
        folded = self.read("fold")
        self.assertGreater(weight(folded, f"^python3;{PYTHON_CALLS}"), 0.8 * weight(folded, "^python3;"), folded)

    def test_frame_pointers_give_the_caller_of_a_leaf(self) -> None:
        self.record("--call-graph fp /bin/busy-O2 200", status=7)
        self.assert_spins(self.read("fold"), "busy-O2")

    def test_wakers_are_named_though_tracefs_is_not_mounted(self) -> None:
        self.record("--off-cpu -F 99 /bin/relay")
        self.assertRegex(self.read("top --waits"), r"blocked +read .* receive +relay \d+ in sender")
        self.assertNotIn("tracefs", self.as_root("cat /proc/mounts"))

    def test_the_whole_system_with_the_kernels_names(self) -> None:
        copier = self.start("/bin/busybox dd if=/dev/zero of=/dev/null bs=1M")
        self.start("busy-O2")
        self.wait_until("grep -q spinning started.log")
        self.wait_until(f"ls -l /proc/{copier}/fd | grep -q zero")
        self.record("-a --duration 0.5")
        folded = self.read("fold")
        self.assert_spins(folded, "busy-O2")
        self.assertGreater(weight(folded, "^busybox;.*;__arm64_sys_read;"), 0, folded)

    def test_the_rate_is_clamped(self) -> None:
        self.sysctl("kernel.perf_event_max_sample_rate", 250)
        self.assertIn("chose -F 250, which is kernel.perf", self.record("/bin/busy 100", status=7))
        facts = self.facts()
        self.assertEqual(facts["weight"], facts["samples"] * 4 * MS)

    def test_debians_default_takes_more_than_cap_perfmon(self) -> None:
        refused = self.as_user("confined ncflame record -a --duration 0.1 -o run.data")
        self.assertIn("is 3, and root here lacks CAP_SYS_ADMIN", refused.err)


class OrdinaryUser(AnySampler, RecordingTest):
    is_root = False
    paranoid = 2

    def test_the_time_of_short_commands_does_not_vanish(self) -> None:
        self.record("-F 99 /bin/sh -c 'for i in $(/bin/busybox seq 30); do /bin/busy 0; done; :'")
        facts = self.facts()
        self.assertAlmostEqual(facts["weight"], facts["cpu_ns"], delta=SLACK)
        self.assertGreater(weight(self.read("fold"), r";\[unsampled\]$"), 0)

    def test_it_says_when_yama_hides_the_stacks_of_waits(self) -> None:
        self.sysctl("kernel.yama.ptrace_scope", 1)
        said = self.record(f"--off-cpu --duration 0.1 -p {self.start('waits')}")
        self.assertIn("no stacks of waits, as kernel.yama.ptrace_scope is 1", said)
        self.record("--off-cpu -F 99 /bin/waits 500")
        self.assert_waits("waits", self.nameless)

    def test_refusals_name_the_least_that_lifts_them(self) -> None:
        self.assert_refused("-a", "is 2", "kernel.perf_event_paranoid=0")
        self.assert_refused("-p 1", "another user's")


class EventsRefused(AnySampler, RecordingTest):
    """An ordinary user under Debian's default, who gets the ptrace sampler."""

    is_root = False

    def test_it_says_how_it_sampled_and_why(self) -> None:
        self.assertRegex(
            self.record("/bin/busy 200", status=7),
            "ptrace stops, as kernel.perf_event_paranoid is 3.*perf_event_paranoid=2",
        )
        self.assert_refused("-a", "is 3", "kernel.perf_event_paranoid=0")

    def test_no_call_is_interrupted_and_no_signal_lost(self) -> None:
        said = self.record("/bin/interrupted 1500")
        for call in "epoll_wait", "recv", "sigtimedwait", "semtimedop":
            self.assertIn(f" {call} failed 0 times", said)
        self.assertIn(" 0 signals were lost", said)
        self.assertGreater(weight(self.read("fold"), ";repeat;call_epoll_wait;"), 0)

    def test_a_signal_still_ends_a_call(self) -> None:
        said = self.record("/bin/alarms-O2 800")
        self.assertIn(" 0 calls went astray, 0 outlasted a signal", said)
        self.assertGreater(weight(self.read("fold"), ";main;epoll_pwait"), 0)

    def test_an_attached_process_can_be_suspended_and_outlives_ncflame(self) -> None:
        busy = self.start("busy")
        recorder = self.start(f"ncflame record -o run.data -p {busy}")
        self.wait_until("ncflame fold run.data | grep -q leaf")
        for name, state in ("STOP", "T"), ("CONT", "R"):
            self.as_root(f"kill -{name} {busy}")
            self.wait_until(f"grep -q ') {state}' /proc/{busy}/stat")
        self.as_root(f"kill -9 {recorder}")
        self.wait_until("! grep -qs '(ncflame.*) [^Z]' /proc/[0-9]*/stat")
        self.assertIn(") R", self.as_root(f"cat /proc/{busy}/stat"))
