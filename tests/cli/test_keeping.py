"""Nothing that a user has is lost, and nothing is left behind."""

import gzip
import os
import signal
import subprocess

from harness.command import NCFLAME, CommandTest
from harness.profiles import ROBOT, perf_sample
from harness.recording import build_busy, busy_pid, is_running

RECORD = "record", "-e", "cpu-clock"

# Takes a while to end after SIGTERM, and notes each one that it gets.
FLUSHING = """
trap 'echo term >>signals; sleep 0.5; echo flushed >>signals; exit' TERM
./busy &
while :; do sleep 0.1; done
"""


class Outputs(CommandTest):
    def test_no_output_replaces_an_input(self) -> None:
        recording = gzip.compress(perf_sample("main").encode())
        self.write("r.gz", recording)
        os.symlink("r.gz", self.folder / "soft")
        os.link(self.folder / "r.gz", self.folder / "hard")
        for line in [
            *(f"{command} r.gz -o r.gz" for command in ["", "svg", "fold", "top", "info", "print"]),
            "svg r.gz -o ./soft",
            "svg soft -o hard",
            "svg -o r.gz <r.gz",
            "top r.gz >>r.gz",
            "top --kallsyms r.gz -o r.gz <(cat r.gz)",
            "top --base r.gz -o r.gz <(cat r.gz)",
        ]:
            self.assert_fails(self.shell(f"ncflame {line}"), "is one of the inputs")
            self.assertEqual((self.folder / "r.gz").read_bytes(), recording)

    def test_only_folded_stacks_replace_folded_stacks(self) -> None:
        self.write("a", "x;y 1\nx;y 2\n")
        self.assert_fails(self.ncflame("svg", "a", "-o", "a"), "is one of the inputs")
        self.output("fold", "a", "-o", "a")
        self.assertEqual(self.read("a"), "x;y 3\n")

    def test_a_part_does_not_replace_the_whole(self) -> None:
        self.write("a", ROBOT)
        self.write("b", ROBOT)
        for options in "--focus resize", "--hide main", "--by-module", "--reverse", "--base b":
            self.assert_fails(self.shell(f"ncflame fold {options} a -o a"), "is one of the inputs")
        self.assertEqual(self.read("a"), ROBOT)

    def test_no_output_replaces_a_recorded_program(self) -> None:
        program = self.folder / self.write("app", "code")
        self.write("in", perf_sample("main").replace("/usr/bin/app", str(program)))
        self.assert_fails(self.ncflame("svg", "in", "-o", "app"), "is one of the inputs")

    def test_no_output_replaces_another_recording(self) -> None:
        self.need_part("zlib")
        self.write("in", perf_sample("main"))
        self.output("export", "in", "-o", "a.pb.gz")
        self.output("export", "in", "-o", "a.perf.gz")
        self.write("data.perf", b"PERFILE2" + bytes(200))
        self.write("packed", gzip.compress(b"PERFILE2" + bytes(200)))
        os.symlink("data.perf", self.folder / "soft")
        for name in "a.pb.gz", "a.perf.gz", "data.perf", "packed", "soft":
            before = self.read(name)
            for command in "svg", "fold", "top", "info", "print":
                self.assert_fails(self.ncflame(command, "in", "-o", name), "holds a recording")
            self.assertEqual(self.read(name), before)
        self.assert_fails(self.ncflame("export", "in", "-o", "data.perf"), "holds a recording")

    def test_every_output_replaces_its_own_kind(self) -> None:
        self.write("in", perf_sample("main;walk"))
        for command in 2 * ["svg", "fold", "top", "top --json", "info", "info --json", "print"]:
            self.output(*command.split(), "in", "-o", "out")
        for name in 2 * ["out.pb", "out.perf"]:
            self.output("export", "in", "-o", name)

    def test_running_out_of_memory_leaves_no_temporary_file(self) -> None:
        self.need_real_processor("memory is not limited")
        if "SAN_OPTIONS" in " ".join(self.env):
            self.skipTest("a sanitizer has its own allocator")
        # Reversing these stacks, which only the writing does, takes hundreds of megabytes.
        callers = ";".join(f"f{i}" for i in range(3000))
        self.write("a", "".join(f"{callers};leaf{i} 1\n" for i in range(3000)))
        self.write("out", ROBOT)
        self.output("fold", "--max-memory", "32M", "a", "-o", "/dev/null")
        result = self.ncflame("svg", "--reverse", "--max-memory", "32M", "a", "-o", "out")
        self.assert_fails(result, "memory")
        self.assertEqual(sorted(os.listdir(self.folder)), ["a", "out"])
        self.assertEqual(self.read("out"), ROBOT)


class Compression(CommandTest):
    COMMANDS = "svg", "fold", "top", "top --json", "info", "print"

    def setUp(self) -> None:
        super().setUp()
        self.write("in", "".join(perf_sample(f"main;f{i * 7919:x}") for i in range(9000)))

    def test_gzip(self) -> None:
        self.need_part("zlib")
        for command in self.COMMANDS:
            self.output(*command.split(), "in", "-o", "out.GZ")
            text = gzip.decompress((self.folder / "out.GZ").read_bytes()).decode()
            self.assertEqual(text, self.output(*command.split(), "in"))

    def test_zstd(self) -> None:
        self.need_part("zstd")
        for command, name in [("fold", "a.zst"), ("export", "a.perf.zst"), ("export", "a.pb.zst")]:
            self.output(command, "in", "-o", name)
            self.assertEqual((self.folder / name).read_bytes()[:4], b"\x28\xb5\x2f\xfd")
            self.assertEqual(self.output("fold", "--strict", name), self.output("fold", "in"))

    def test_a_build_without_the_library_writes_nothing(self) -> None:
        for part, name in ("zlib", "a.gz"), ("zstd", "a.zst"):
            result = self.ncflame("fold", "in", "-o", name)
            self.assertEqual("cannot write" not in result.err, self.has_part(part))
            self.assertEqual((self.folder / name).exists(), self.has_part(part))


class Saving(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        build_busy(self)
        self.write("run.data", "precious")
        self.write("run.data.old", "older")
        os.symlink("run.data", self.folder / "latest")

    def test_a_typing_error_touches_nothing(self) -> None:
        for name in "run.data", "latest", "new":
            self.assert_fails(self.ncflame(*RECORD, "--save", name, "./typo"), "check its name")
        self.assertEqual((self.read("run.data"), self.read("run.data.old")), ("precious", "older"))
        self.assertFalse((self.folder / "new").exists())

    def test_an_old_file_that_cannot_be_set_aside_is_named_and_kept(self) -> None:
        for option, name in ("--save", "a.data"), ("-o", "a.folded"):
            self.write(name, "precious")
            (self.folder / f"{name}.old").mkdir()
            result = self.ncflame(*RECORD, option, name, "./busy", "100")
            self.assertIn(f"cannot move {name} to {name}.old: Is a directory", result.err)
            self.assertEqual(self.read(name), "precious")

    def test_a_link_stays_and_its_file_is_set_aside(self) -> None:
        self.assertEqual(self.ncflame(*RECORD, "--save", "latest", "./busy", "100").status, 7)
        self.assertEqual(self.read("run.data.old"), "precious")
        self.assertTrue((self.folder / "latest").is_symlink())
        self.assertIn("hot_spot", self.ncflame("fold", "run.data").out)

    def test_a_bad_place_is_refused_before_the_command_runs(self) -> None:
        for name in "absent/run.data", ".":
            self.assert_fails(self.ncflame(*RECORD, "--save", name, "./busy", "1"), "cannot write")
        self.assertFalse((self.folder / "busy.pid").exists())


class Stopping(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        build_busy(self)

    def start(self, *arguments):
        argv = [NCFLAME, *RECORD, *arguments]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen(argv, cwd=self.folder, env=self.env, text=True, **streams)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_each_process_is_asked_once_and_has_time_to_end(self) -> None:
        self.write("node.sh", FLUSHING)
        for command in ["sh", "node.sh"], ["sh", "-c", "sh node.sh; true"]:
            self.write("signals", "")
            self.assertIn("hot_spot", self.ncflame(*RECORD, "--duration", "1", *command).out)
            self.assertEqual(self.read("signals"), "term\nflushed\n")

    def test_a_kill_or_a_hangup_keeps_what_was_recorded(self) -> None:
        self.write("node.sh", "./busy 100; rm busy.pid; echo ready >signals" + FLUSHING)
        for number, name in (signal.SIGTERM, "run.pb"), (signal.SIGHUP, "run.folded"):
            self.write("signals", "")
            process = self.start("-o", name, "sh", "node.sh")
            self.wait_until(lambda: "ready" in self.read("signals"), lambda: "it has not run")
            busy_pid(self)
            process.send_signal(number)
            self.wait_until(lambda: "term" in self.read("signals"), lambda: "it was not stopped")
            process.send_signal(number)  # as timeout and a closing terminal do
            err = process.communicate()[1]
            self.assertEqual(process.returncode, 0, err)
            self.assertIn("hot_spot", self.ncflame("fold", name).out)

    def test_a_duration_holds_while_suspended(self) -> None:
        process = self.start("--duration", "1", "./busy")
        pid = busy_pid(self)
        process.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: not is_running(pid), lambda: "it still runs")
        process.send_signal(signal.SIGCONT)
        out, err = process.communicate()
        self.assertIn("hot_spot", out)
        self.assertNotIn("killed", err)

    def test_nothing_outlives_a_killed_ncflame(self) -> None:
        process = self.start("sh", "-c", "trap '' TERM INT; echo $PPID >perf.pid; ./busy; true")
        pids = busy_pid(self), int(self.read("perf.pid"))
        process.kill()
        self.wait_until(lambda: not any(map(is_running, pids)), lambda: "something still runs")
