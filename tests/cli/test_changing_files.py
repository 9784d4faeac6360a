"""Programs that are rebuilt or overwritten: before, while and after they are recorded and read."""

import os
import subprocess
import time
from pathlib import Path
from typing import Callable, List

from harness import perf_data as perf
from harness.command import NCFLAME, PATIENCE, Result
from harness.native import Program, ProgramTest
from harness.perf_data import Feature, Recording
from harness.recording import need_perf

# Builds with other values of NAME have the same addresses.
APP = """
#include <time.h>
static volatile int sink;
__attribute__((noinline)) void early(void) { sink = 1; }
__attribute__((noinline)) void NAME(void) { for (int i = 0; i < 1000000; i++) sink += i; }
int main(void) { while (clock() < CLOCKS_PER_SEC / 20) NAME(); }
"""
SECOND = 10**9
# For a recorded shell, whose parent is perf.
UNTIL_COPIED = (
    "set -- $(cat /proc/$PPID/stat); until ls -l /proc/$4/fd | grep -q memfd:; do sleep 0.01; done"
)
NOT_RECORDED = "app is not the file that was recorded"


class ChangingTest(ProgramTest):
    def make(self, name: str, flags: str = "") -> Program:
        """Builds the file `name`, with a function of that name, and makes "app" a new copy."""
        self.build(APP, f"-g -DNAME={name} {flags}")
        self.run_tool(f"mv app {name}; cp {name} app")
        return Program(self, "app")

    def entry(self, program: Program) -> Path:
        return self.folder / ".debug" / program.id_path() / "elf"


class WhileReading(ChangingTest):
    def fold_across(self, app: Program, change: Callable[[], object], **mapping) -> Result:
        """Changes the program between a sample in `early` and one in `first`."""
        recording = self.sampled(app, app.address("early"), **mapping)
        recording.end_round()
        recording.end_round()
        start = recording.stream()
        recording.sample(app.address("first"))
        pipes = {name: subprocess.PIPE for name in ["stdin", "stdout", "stderr"]}
        argv = [NCFLAME, "fold", "--no-comm", "--inline"]
        with subprocess.Popen(argv, cwd=self.folder, env=self.env, **pipes) as reader:
            reader.stdin.write(start)
            reader.stdin.flush()
            process = Path(f"/proc/{reader.pid}")
            self.wait_until(
                lambda: str(app.path) in (process / "maps").read_text()
                and ") S " in (process / "stat").read_text(),
                lambda: "the program was never opened",
            )
            change()
            out, err = reader.communicate(recording.stream()[len(start) :], PATIENCE)
        return Result(reader.returncode, out.decode(), err.decode())

    def test_nothing_is_taken_from_what_overwrites_it(self) -> None:
        self.make("second")
        changes = ["cp second app", ": >app", "truncate -s 5000 app"]
        for change in changes + ["dd conv=notrunc if=second of=app"]:
            app = self.make("first", "-static")
            with self.subTest(change=change):
                result = self.fold_across(app, lambda: self.run_tool(change))
                self.assertEqual(result[:2], (0, "[app] 1\nearly 1\n"))
                self.assertIn(NOT_RECORDED, result.err)

    def test_without_a_build_id(self) -> None:
        self.make("other", "-Wl,--build-id=none")
        app = self.make("first", "-Wl,--build-id=none")
        result = self.fold_across(app, lambda: self.run_tool("cp other app"), inode=app.inode)
        self.assertEqual(result[:2], (0, "[app] 1\nearly 1\n"))

    def test_the_same_build_may_overwrite_it(self) -> None:
        result = self.fold_across(self.make("first"), lambda: self.run_tool("cp first app"))
        self.assertEqual(result, (0, "early 1\nfirst 1\n", ""))

    def test_the_cache_takes_over(self) -> None:
        app = self.make("first")
        self.place(str(self.entry(app)), app.image)
        result = self.fold_across(app, lambda: self.run_tool(": >app"))
        self.assertEqual(result, (0, "early 1\nfirst 1\n", ""))

    def test_its_debug_file_is_cut(self) -> None:
        app = self.make("first")
        self.run_tool("objcopy --only-keep-debug app app.debug; strip app")
        self.run_tool("objcopy --add-gnu-debuglink=app.debug app")
        result = self.fold_across(app, lambda: self.run_tool(": >app.debug"))
        self.assertEqual(result[:2], (0, "[app] 1\nearly 1\n"))


class LateIds(ChangingTest):
    """Finished recordings of ten minutes, whose ids perf has read from the paths at the end."""

    def setUp(self) -> None:
        super().setUp()
        self.app = self.make("first")

    def finish(self, *runs: int, **identity: int) -> None:
        """Has a run that starts at each of these seconds."""
        recording = Recording(architecture=None)
        for second in runs:
            self.app.map(recording, time=(1 + second) * SECOND, **identity)
            recording.sample(self.app.address("first"), time=(2 + second) * SECOND)
        recording.build_ids.append(perf.build_id_record(str(self.app.path), self.app.build_id))
        recording.features[Feature.SAMPLE_TIME] = perf.words(SECOND, 601 * SECOND)
        self.start = time.time()
        self.write("perf.data", recording.file())
        self.date("perf.data", 601)

    def date(self, name: str, second: float) -> None:
        os.utime(self.folder / name, (0, self.start + second))

    def names(self, name: str = "perf.data") -> List[str]:
        result = self.ncflame("fold", "--no-comm", name)
        self.assertEqual(NOT_RECORDED in result.err, "[app]" in result.out, result.err)
        return result.out.splitlines()

    def test_a_file_that_took_the_place_of_the_mapped_one(self) -> None:
        self.finish(10, inode=self.app.inode + 1)
        self.date("app", 300)
        self.assertEqual(self.names(), ["[app] 1"])
        self.assertIn("another build", self.ncflame("info").out)
        self.entry(self.app).parent.mkdir(parents=True)
        os.link(self.app.path, self.entry(self.app))
        self.make("second")
        self.assertEqual(self.names(), ["[app] 1"])

    def test_a_file_that_was_overwritten_between_two_runs(self) -> None:
        self.finish(10, 500, inode=self.app.inode)
        self.date("app", 300)
        self.assertEqual(self.names(), ["[app] 1", "first 1"])

    def test_the_same_build_installed_afterwards(self) -> None:
        self.finish(10, inode=self.app.inode + 1)
        self.date("perf.data", -60)
        self.assertEqual(self.names(), ["first 1"])
        self.date("app", -30)  # which is within ten minutes of a copy's date
        self.run_tool("cp perf.data copy.data")
        self.assertEqual(self.names("copy.data"), ["first 1"])

    def test_a_file_that_perf_inject_made(self) -> None:
        self.finish(10, inode=self.app.inode, generation=1)
        self.date("app", 300)
        self.assertEqual(self.names(), ["first 1"])


class Generations(ChangingTest):
    def test_that_of_a_mapping_from_before_the_recording_means_nothing(self) -> None:
        app = self.make("first")
        mapping = {"inode": app.inode, "generation": 0xDEADBEEF}
        recording = self.sampled(app, app.address("first"), time=0, **mapping)
        self.assertEqual(self.stacks(recording), ["first"])


class Recorded(ChangingTest):
    """With the real perf."""

    def setUp(self) -> None:
        super().setUp()
        need_perf(self)

    def record(self, script: str, *options: str) -> str:
        result = self.ncflame("record", "--view", "functions", *options, "--", "sh", "-c", script)
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def assert_names(self, text: str, *names: str) -> None:
        for name in names:
            self.assertRegex(text, rf"\b{name}\b")

    def test_each_run_has_its_own_names(self) -> None:
        for flags in ["", "-static", "-Wl,--build-id=none"]:
            self.make("second", flags.replace("-static", ""))
            self.make("first", flags)
            with self.subTest(flags=flags):
                script = f"./app; {UNTIL_COPIED}; cp second app; ./app"
                self.assert_names(self.record(script, "--save", "saved"), "first", "second")
                (self.folder / "app").unlink()
                self.assert_names(self.output("fold", "saved"), "first", "second")

    def test_a_program_is_overwritten_before_the_reader_gets_to_it(self) -> None:
        self.make("first")
        os.mkfifo(self.folder / "fifo")  # at which the reader waits, once it has a sample
        busy = "for i in $(seq 200); do /bin/true; done"
        script = f"{busy}; ./app; {UNTIL_COPIED}; : >app; setsid -f cat fifo >/dev/null; {busy}"
        self.assert_names(self.record(script, "--save", "fifo"), "first")

    def test_nothing_is_cached_unless_it_is_saved(self) -> None:
        self.make("first")
        self.assert_names(self.record("./app"), "first")
        self.assertEqual(list(self.folder.glob(".debug/**/elf")), [])

    def test_a_bad_entry_is_replaced(self) -> None:
        other = self.make("second")
        app = self.make("first")
        entry = self.entry(app)
        self.record("./app", "--save", "saved")
        for spoil in [
            lambda: entry.write_bytes(other.image),
            lambda: entry.write_bytes(app.image[:9000]),
            lambda: (entry.unlink(), os.link(app.path, entry)),
        ]:
            spoil()
            self.record("./app", "--save", "saved")
            self.assertEqual((entry.read_bytes(), entry.stat().st_nlink), (app.image, 1))

    def test_a_stale_build_stays_stale_when_it_is_rebuilt(self) -> None:
        self.make("first")
        os.utime(self.folder / "app", (1000, 1000))
        self.record("./app", "--save", "saved")
        self.run_tool("cc -g -DNAME=second -o app app.c")
        view = self.output("print", "--view", "source", "--select", "first", "saved")
        self.assertIn("newer than the program", view)

    def test_go_keeps_its_names_by_its_own_id(self) -> None:
        self.need("go")
        source = "package main\nvar n int\nfunc main() { for n = 0; n < 2e8; n++ {} }\n"
        self.run_tool(f"go build -o app {self.write('main.go', source)}")
        self.record("./app", "--save", "saved")
        (self.folder / "app").unlink()
        self.assertIn(";main.main ", self.output("fold", "saved"))
