"""A remedy fits the module, the file and the options, and asks for nothing that has been done."""

import json
from typing import Optional

from harness import perf_data as perf
from harness.command import CommandTest, Content
from harness.native import MAIN, WORK, MadeUpTest, Program, ProgramTest
from harness.perf_data import Event, Recording, Type, words
from harness.profiles import frame_line, perf_sample

GOOD = perf_sample("_start;main;spin")
FREQUENCY = 1 << 10


def nameless_in(module: str, comm: str = "app") -> str:
    header, callers = perf_sample("_start;main", comm=comm).split("\n", 1)
    return f"{header}\n{frame_line('[unknown]', module)}{callers}"


def copying() -> Event:
    return Event(fields=perf.DWARF, registers=perf.X86_64_REGISTERS, stack_size=64)


def add_lost_sample(recording: Recording, address: int) -> None:
    recording.sample(address, registers={6: 1, 7: 0x7000, 8: address}, stack=words(1, 1))


class RemedyTest(CommandTest):
    def remedy(self, kind: str, *arguments: str, stdin: Optional[Content] = None) -> str:
        result = self.ncflame("info", "--json", *arguments, stdin=stdin)
        found = [each for each in json.loads(result.out)["diagnostics"] if each["kind"] == kind]
        self.assertTrue(found, result.out)
        return found[0]["remedy"]


class FromText(RemedyTest):
    def test_generated_code_gets_the_option_of_its_own_runtime(self) -> None:
        options = {"java": "DumpPerfMap", "node": "--perf-basic-prof", "dotnet": "PerfMapEnabled"}
        for comm in options:
            remedy = self.remedy("unknown-symbols", stdin=nameless_in("/tmp/perf-41.map", comm))
            self.assertEqual([name for name, option in options.items() if option in remedy], [comm])

    def test_code_of_no_runtime_gets_no_runtimes_option(self) -> None:
        text = nameless_in("[unknown]", "node_exporter")
        self.assertNotRegex(self.remedy("unknown-symbols", stdin=text), "java|--perf-basic-prof")

    def test_options_of_the_recording_are_not_suggested(self) -> None:
        lost = "app 41/42 [000] 100.000000: PERF_RECORD_LOST lost 25\n"
        dead_end = frame_line("[unknown]", "[unknown]", "ffffffffffffffff") + "\n"
        flat = "     app 41/42 [000] 100.000000: 1 cycles:      401a2b spin+0x1c (/usr/bin/app)\n"
        for kind, option, text in [
            ("unknown-symbols", "node --perf-basic-prof", nameless_in("/tmp/perf-41.map", "node")),
            ("interpreter", "-X perf", perf_sample("main;_PyEval_EvalFrameDefault")),
            ("lost-samples", "-m 16M", GOOD + lost),
            ("few-samples", "-F 999", GOOD),
            ("cut-stacks", "--call-graph dwarf,65528", GOOD[:-1].replace("_start", "a") + dead_end),
            ("one-frame-stacks", "--call-graph dwarf", perf_sample("spin")),
            ("no-call-graphs", "--call-graph dwarf", flat),
        ]:
            with self.subTest(kind):
                program = "python3 " if kind == "interpreter" else ""
                header = f"# cmdline : perf record {program}{option} ./app\n"
                self.assertNotIn(option, self.remedy(kind, stdin=header + text))

    def test_options_of_the_query_are_not_suggested(self) -> None:
        idle = perf_sample("cpu_startup_entry;do_idle", comm="swapper", ids="0/0")
        self.assertNotIn("--no-idle", self.remedy("idle", "--no-idle", stdin=GOOD + idle))
        vdso = nameless_in("[vdso]")
        self.assertIn("--hide", self.remedy("unknown-symbols", stdin=vdso))
        self.assertNotIn("--hide", self.remedy("unknown-symbols", "--hide", "vdso", stdin=vdso))

    def test_marked_stacks_are_not_taken_for_javas(self) -> None:
        self.assertNotIn("java", self.remedy("cut-stacks", stdin="[truncated];main.work 5\n"))

    def test_text_is_made_again_and_not_opened_again(self) -> None:
        remedy = self.remedy("unknown-symbols", stdin=nameless_in("/usr/lib/libnone.so"))
        self.assertIn("perf script", remedy)
        self.assertNotIn("perf.data", remedy)

    def test_a_pipe_is_not_copied_again(self) -> None:
        self.assertNotIn("copy", self.remedy("incomplete", stdin=GOOD * 3 + GOOD[:-12]))


class MadeUp(RemedyTest, MadeUpTest):
    def test_only_java_gets_javas_option_for_unwinding(self) -> None:
        for comm, expected in ("java", "+PreserveFramePointer"), ("python3", "ncflame record"), ("app", "runtime"):
            recording = self.start(copying())
            recording.comm(comm)
            add_lost_sample(recording, WORK)
            remedy = self.remedy("cut-stacks", stdin=recording.file())
            self.assertIn(expected, remedy)
            self.assertEqual("java" in remedy, comm == "java")

    def test_a_missing_file_goes_under_the_folder_that_was_given(self) -> None:
        recording = Recording(copying())
        recording.mmap("/opt/gone", 0x10000, 0x1000)
        add_lost_sample(recording, WORK)
        for kind in "cut-stacks", "unknown-symbols":
            self.assertIn(f"at {self.folder}/opt/gone", self.remedy(kind, stdin=recording.file()))

    def test_a_lower_rate_is_lower(self) -> None:
        for rate, expected in (4000, ["999"]), (999, ["99"]), (49, []):
            recording = self.start(Event(period=rate, flags=perf.SAMPLE_ID_ALL | FREQUENCY))
            recording.sample(WORK, MAIN)
            recording.add(Type.THROTTLE, words(0, 1, 1))
            self.assertEqual(self.remedy("throttled", stdin=recording.file()).split("-F ")[1:], expected)


class Programs(RemedyTest, ProgramTest):
    SOURCE = '__asm__(".text; .type bare, @function; bare: nop; nop; .size bare, 2");'
    GO = '__attribute__((section(".go.buildinfo"), used)) static const char info[] = "Go";'

    def recorded(self, source: str, stripped: bool = False) -> str:
        app = self.build(source, "-shared -nostdlib")
        address = app.address("bare")
        if stripped:
            self.run_tool("strip app")
        recording = Recording(copying(), architecture="x86_64")
        Program(self, "app").map(recording)
        add_lost_sample(recording, address)
        return self.write("run.data", recording.file())

    def test_go_gets_the_options_of_go(self) -> None:
        name = self.recorded(self.SOURCE + self.GO, stripped=True)
        self.assertIn("-ldflags", self.remedy("unknown-symbols", name))
        self.assertIn("--call-graph fp", self.remedy("cut-stacks", name))
        self.assertRegex(self.ncflame("top", "--lines", name).err, "; build without -s and -w in -ldflags")

    def test_c_gets_the_options_of_c(self) -> None:
        name = self.recorded(self.SOURCE)
        self.assertIn("-fasynchronous-unwind-tables", self.remedy("cut-stacks", name))
        self.assertNotIn("Go", self.ncflame("top", "--lines", name).err)

    def test_the_file_to_open_again_is_named(self) -> None:
        name = self.recorded(self.SOURCE)
        (self.folder / "app").unlink()
        self.assertIn("open run.data again", self.remedy("unknown-symbols", name))
