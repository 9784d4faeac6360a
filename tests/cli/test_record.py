"""ncflame record without a terminal, where it prints the graph at the end."""

import glob
import json
import subprocess

from harness.command import CommandTest, Result
from harness.recording import build_busy, busy_pid, is_running


class Usage(CommandTest):
    def test_pid_gets_a_hint(self) -> None:
        for arguments in [["--pid", "123"], ["--pid=123"], ["123"]]:
            self.assert_fails(self.ncflame("record", *arguments), "'-p 123'", status=2)

    def test_something_must_be_recorded(self) -> None:
        self.assert_fails(self.ncflame("record"), "-a", "-p PID", "COMMAND", status=2)
        self.assert_fails(self.ncflame("record", "-a", "-p", "1"), "cannot go with", status=2)
        self.assert_fails(self.ncflame("record", "-p", "top"), "process ids", status=2)

    def test_one_way_to_say_how_often(self) -> None:
        self.assert_fails(self.ncflame("record", "-a", "-c", "9", "-F", "9"), "-c and -F", status=2)
        self.assert_fails(self.ncflame("record", "-a", "-c", "0"), "above 0", status=2)


class StandIn(CommandTest):
    def record(self, *arguments: str) -> Result:
        return self.ncflame("record", "--sampler", "perf", *arguments)

    def install_perf(self, complaint: str) -> None:
        script = f"#!/bin/sh\nprintf '%s\\n' \"$@\" >arguments\necho '{complaint}' >&2\nexit 255\n"
        (self.folder / self.write("perf", script)).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"

    def test_options_and_the_command_reach_perf_unchanged(self) -> None:
        self.install_perf("no")
        options = ["-F", "49", "-ecycles:u", "--call-graph=dwarf"]
        self.record(*options, "./prog", "-a", "$(x) y")
        self.assertEqual(
            self.read("arguments").splitlines(),
            "record --no-buffering -o - -k monotonic --call-graph dwarf -F 49 -e cycles:u --".split()
            + ["./prog", "-a", "$(x) y"],
        )

    def arguments_for(self, *options):
        """Those of the first attempt."""
        script = '#!/bin/sh\n[ -e arguments ] || echo "$@" >arguments\nexit 1\n'
        (self.folder / self.write("perf", script)).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"
        (self.folder / "arguments").unlink(missing_ok=True)
        self.record(*options)
        return self.read("arguments")

    def test_stacks_are_copied_by_default(self) -> None:
        self.need_part("elfutils")
        self.assertRegex(self.arguments_for("true"), r"--call-graph dwarf,65528 -m \d+K -F ")
        self.assertRegex(self.arguments_for("-a"), r"--call-graph dwarf,32768 -m \d+K -F 99 -a")
        self.assertIn("--call-graph fp -F 997", self.arguments_for("--via-perf", "true"))

    def test_tracepoints_are_counted_and_not_sampled(self) -> None:
        for options, expected in [
            ("-e sched:sched_switch", "fp -e sched:sched_switch --"),
            ("-e a:first,b:second -c 7", "fp -c 7 -e a:first -e b:second --"),
            ("-e cpu/event=1,umask=2/u,cycles:pp", "fp -F 997 -e cpu/event=1,umask=2/u -e cycles:pp"),
            ("-e cpu-clock -e a:first:u", "fp -e cpu-clock/freq=997,name=cpu-clock/ -e a:first:u --"),
            ("-F 5 -e cycles:u,cpu/event=1/k,sched:sched_wakeup", "fp -e cycles/freq=5/u -e cpu/event=1,freq=5/k -e sched:sched_wakeup"),
        ]:
            self.assertIn(expected, self.arguments_for("--call-graph=fp", *options.split(), "true"))

    def test_a_tracepoint_beside_copies_keeps_its_user_frames(self) -> None:
        self.need_part("elfutils")
        arguments = self.arguments_for("-e", "cpu-clock,a:first", "true")
        self.assertRegex(arguments, r"--call-graph fp .*call-graph=dwarf,stack-size=65528.* -e a:first")

    def test_a_warning_does_not_hide_the_complaint(self) -> None:
        warning = "WARNING: Kernel address maps are restricted,\nsee perf_event_paranoid.\n" * 20
        self.install_perf(warning + "Workload failed: No such file or directory")
        result = self.record("absent")
        self.assert_fails(result, "check its name; perf said: Workload failed: No such file")

    def test_each_refusal_has_its_remedy(self) -> None:
        for complaint, remedy in [
            ("Consider adjusting /proc/sys/kernel/perf_event_paranoid", "perf_event_paranoid=1"),
            ("The cycles event is not supported.", "-e cpu-clock"),
            ("WARNING: perf not found for kernel 9.9", "install the perf package"),
        ]:
            self.install_perf(complaint)
            self.assert_fails(self.record("-a"), complaint, remedy)

    def test_the_refused_event_is_not_suggested(self) -> None:
        self.install_perf("The cpu-clock event is not supported.")
        result = self.record("-a", "-e", "cpu-clock")
        self.assert_fails(result, "perf list")
        self.assertNotIn("-e cpu-clock", result.err)

    def test_hidden_kernel_symbols_are_mentioned(self) -> None:
        self.install_perf("check /proc/sys/kernel/kptr_restrict")
        self.assertIn("sysctl kernel.kptr_restrict=0", self.record("-a").err)

    def test_perf_is_run_for_what_ncflame_cannot_do(self) -> None:
        self.install_perf("no")
        for option in "--call-graph=lbr", "-ecpu/event=1/", "-esched:*", "-er003c", "--via-perf":
            with self.subTest(option):
                self.assert_fails(self.ncflame("record", option, "true"), "perf said: no")
                result = self.ncflame("record", "--sampler=events", option, "true")
                self.assert_fails(result, "only perf can")

    def test_a_missing_perf(self) -> None:
        if glob.glob("/usr/lib/linux-tools/*/perf"):
            self.skipTest("perf is found without PATH")
        self.env["PATH"] = str(self.folder)
        self.assert_fails(self.record("-a"), "not on PATH", "linux-perf")

    def test_a_failure_keeps_the_old_file(self) -> None:
        self.install_perf("no")
        self.write("old.data", "precious")
        self.assertEqual(self.record("-a", "--save", "old.data").status, 1)
        self.assertEqual(self.read("old.data"), "precious")
        self.assertEqual(list(self.folder.glob("*ncflame-*")) + list(self.folder.glob("*.old")), [])


class Real(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        build_busy(self)

    def test_a_command_is_recorded_and_saved(self) -> None:
        result = self.ncflame("record", "-e", "cpu-clock", "--save", "run.data", "./busy", "200")
        self.assertEqual(result.status, 7, result.err)
        self.assertIn("hot_spot", result.out)
        self.assertIn("\\x1b[2Jhello from busy", result.err)
        self.assertIn("the command ended with status 7", result.err)
        self.assertIn(";main;outer;hot_spot ", self.ncflame("fold", "run.data").out)

    def test_a_crash_is_kept_and_is_no_speed_up(self) -> None:
        self.need_part("elfutils")  # perf script passes over the note with the status
        for name, script, status in [
            ("whole.data", "./busy 300; true", 0),
            ("crash.data", "./busy 50; kill -SEGV $$", 139),
        ]:
            result = self.ncflame("record", "-e", "cpu-clock", "-o", name, "sh", "-c", script)
            self.assertEqual(result.status, status, result.err)
            self.assertEqual(json.loads(self.output("info", "--json", name))["exit_status"], status)
        self.assertIn("ended with status 139", self.output("info", "crash.data"))
        self.assertIn("hot_spot", self.execute(["perf", "script", "-i", "crash.data"]).out)
        self.output("export", "crash.data", "-o", "crash.pb.gz")
        for after in "crash.data", "crash.pb.gz":
            result = self.ncflame("top", "--fail-above", "5", "--base", "whole.data", after)
            self.assertEqual(result.status, 3)
            self.assertRegex(result.out, r"\ANot comparable: the run after ended with status 139")
            self.assertNotIn("less CPU time", result.out)

    def test_a_command_without_samples_gives_its_status(self) -> None:
        self.assertEqual(self.ncflame("record", "-F", "1", "sh", "-c", "exit 9").status, 9)

    def test_a_duration_ends_the_command(self) -> None:
        result = self.ncflame("record", "-e", "cpu-clock", "--duration", "1", "--", "./busy")
        self.assertEqual(result.status, 0)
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

    def test_a_typo_behind_a_launcher_replaces_nothing(self) -> None:
        self.write("run.data", "precious")
        self.write("run.data.old", "older")
        record = ["record", "-e", "cpu-clock", "--save", "run.data", "--", "sh", "-c"]
        result = self.ncflame(*record, "./busy 30; ./typo")
        self.assertIn("run.data is left as it was", result.err)
        self.assertEqual([self.read("run.data"), self.read("run.data.old")], ["precious", "older"])

        self.assertIn("saved the recording", self.ncflame(*record, "./busy 1500; ./typo").err)
        self.assertEqual(self.read("run.data.old"), "precious")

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
