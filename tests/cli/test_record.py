"""ncflame record without a terminal, where it prints the graph at the end."""

import subprocess

from harness.command import CommandTest
from harness.recording import build_busy, busy_pid, is_running


class Usage(CommandTest):
    def test_pid_gets_a_hint(self) -> None:
        for arguments in [["--pid", "123"], ["--pid=123"], ["123"]]:
            self.assert_fails(self.ncflame("record", *arguments), "'-p 123'", status=2)

    def test_something_must_be_recorded(self) -> None:
        self.assert_fails(self.ncflame("record"), "-a", "-p PID", "COMMAND", status=2)
        self.assert_fails(self.ncflame("record", "-a", "-p", "1"), "cannot go with", status=2)
        self.assert_fails(self.ncflame("record", "-p", "top"), "process ids", status=2)


class StandIn(CommandTest):
    def install_perf(self, complaint: str) -> None:
        script = f"#!/bin/sh\nprintf '%s\\n' \"$@\" >arguments\necho '{complaint}' >&2\nexit 255\n"
        (self.folder / self.write("perf", script)).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"

    def test_options_and_the_command_reach_perf_unchanged(self) -> None:
        self.install_perf("no")
        options = ["-F", "49", "-ecycles:u", "--call-graph=dwarf"]
        self.ncflame("record", *options, "./prog", "-a", "$(x) y")
        self.assertEqual(
            self.read("arguments").splitlines(),
            "record --no-buffering -o - -F 49 -e cycles:u --call-graph dwarf --".split()
            + ["./prog", "-a", "$(x) y"],
        )

    def test_each_refusal_has_its_remedy(self) -> None:
        for complaint, remedy in [
            ("Consider adjusting /proc/sys/kernel/perf_event_paranoid", "perf_event_paranoid=1"),
            ("The cycles event is not supported.", "-e cpu-clock"),
            ("WARNING: perf not found for kernel 9.9", "install the perf package"),
        ]:
            self.install_perf(complaint)
            self.assert_fails(self.ncflame("record", "-a"), complaint, remedy)

    def test_hidden_kernel_symbols_are_mentioned(self) -> None:
        self.install_perf("check /proc/sys/kernel/kptr_restrict")
        self.assertIn("sysctl kernel.kptr_restrict=0", self.ncflame("record", "-a").err)

    def test_a_missing_perf(self) -> None:
        self.env["PATH"] = str(self.folder)
        self.assert_fails(self.ncflame("record", "-a"), "not on PATH", "linux-perf")

    def test_a_failure_keeps_the_old_file(self) -> None:
        self.install_perf("no")
        self.write("old.data", "precious")
        self.assertEqual(self.ncflame("record", "-a", "--save", "old.data").status, 1)
        self.assertEqual(self.read("old.data"), "precious")
        self.assertEqual(list(self.folder.glob("*ncflame-*")) + list(self.folder.glob("*.old")), [])


class Real(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        build_busy(self)

    def test_a_command_is_recorded_and_saved(self) -> None:
        result = self.ncflame("record", "-e", "cpu-clock", "--save", "run.data", "./busy", "200")
        self.assertEqual(result.status, 0, result.err)
        self.assertIn("hot_spot", result.out)
        self.assertIn("\\x1b[2Jhello from busy", result.err)
        self.assertIn("the command ended with status 7", result.err)
        self.assertIn(";main;outer;hot_spot ", self.ncflame("fold", "run.data").out)

    def test_a_duration_ends_the_command(self) -> None:
        result = self.ncflame("record", "-e", "cpu-clock", "--duration", "1", "--", "./busy")
        self.assertIn("hot_spot", result.out)
        self.assertFalse(is_running(busy_pid(self)))

    def test_a_command_that_will_not_end_is_killed(self) -> None:
        stubborn = ["sh", "-c", "trap '' TERM INT; exec ./busy"]
        result = self.ncflame("record", "-e", "cpu-clock", "--duration", "1", *stubborn)
        self.assertIn("hot_spot", result.out)
        self.wait_until(lambda: not is_running(busy_pid(self)), lambda: "it still runs")

    def test_saving_outlasts_a_closed_pipe_and_keeps_the_old_file(self) -> None:
        self.write("run.data", "precious")
        self.shell("ncflame record -e cpu-clock --save run.data ./busy 200 | true")
        self.assertEqual(self.read("run.data.old"), "precious")
        self.assertIn("hot_spot", self.ncflame("fold", "run.data").out)

    def test_an_attached_process_goes_on(self) -> None:
        with subprocess.Popen(["./busy"], cwd=self.folder, stdout=subprocess.DEVNULL) as busy:
            try:
                pid = str(busy_pid(self))
                result = self.ncflame("record", "-e", "cpu-clock", "-p", pid, "--duration", "1")
                self.assertIn("hot_spot", result.out)
                self.assertIsNone(busy.poll())
            finally:
                busy.kill()

    def test_a_command_that_does_not_exist(self) -> None:
        self.assert_fails(self.ncflame("record", "-e", "cpu-clock", "./absent"), "check its name")
