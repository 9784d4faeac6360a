"""What readers state of a recording, and that exports carry it."""

import json

from harness import perf_data as perf
from harness.command import CommandTest
from harness.perf_data import Event, Recording, record, words
from harness.profiles import perf_sample

THREAD_MAP, ENABLE_ON_EXEC = 73, 1 << 12


def recorded(pid: int, flags: int = 0) -> bytes:
    recording = Recording(Event(flags=perf.SAMPLE_ID_ALL | flags))
    recording.records.append(record(THREAD_MAP, words(1, pid) + bytes(16)))
    recording.comm("app")
    recording.sample(0x1000)
    return recording.file()


class Scope(CommandTest):
    def scope(self, name: str) -> str:
        return json.loads(self.ncflame("info", "--json", name).out)["inputs"][0]["scope"]

    def assert_scope(self, content: bytes, expected: str) -> None:
        (self.folder / "recording").write_bytes(content)
        self.assertEqual(self.scope("recording"), expected)
        for name in "a.pb.gz", "a.perf":
            self.ncflame("export", "recording", "-o", name)
            self.assertEqual(self.scope(name), expected, name)

    def test_from_the_attributes_and_the_threads(self) -> None:
        self.assert_scope(recorded(-1), "system")
        self.assert_scope(recorded(7), "process")
        self.assert_scope(recorded(7, ENABLE_ON_EXEC), "command")

    def test_from_the_header_of_a_text(self) -> None:
        for options, expected in [
            ("--proc-map-timeout 500 -a", "system"),
            ("-ga -- sleep 1", "system"),
            ("-F99 -C 0,1", "system"),
            ("--pid=12 sleep 1", "process"),
            ("-z -gp 12", "process"),
            ("-o -a ./app -a", "command"),
            ("-e cycles --call-graph dwarf -- ./app -p 1", "command"),
        ]:
            with self.subTest(options):
                text = f"# cmdline : /usr/bin/perf record {options}\n" + perf_sample("main")
                self.assert_scope(text.encode(), expected)

    def test_unknown(self) -> None:
        self.assert_scope(perf_sample("main").encode(), None)


class Quantity(CommandTest):
    def test_a_clock_under_any_name_is_cpu_time_and_stays_so_in_an_export(self) -> None:
        for name, count in ("before", 200), ("after", 400):
            recording = Recording(Event(name="ticker"))
            for _ in range(count):
                recording.sample(0x1000, period=10**6)
            (self.folder / name).write_bytes(recording.file())
            self.ncflame("export", name, "-o", f"{name}.pb.gz")
        for ending in "", ".pb.gz":
            text = self.ncflame("top", "--base", f"before{ending}", f"after{ending}").out
            self.assertIn("CPU time", text.splitlines()[0])


class Junk(CommandTest):
    def test_merging_does_not_depend_on_the_order_of_the_inputs(self) -> None:
        junk = "".join(f"\t{n}000 [unknown] ([unknown])\n" for n in (7, 8, 9))
        self.write("a.txt", "app 41/42 100.000000: \n\t1000 work (/usr/bin/app)\n" + junk + "\n")
        self.write("b.folded", "app;other 1\n")
        for names in ("a.txt", "b.folded"), ("b.folded", "a.txt"):
            picture = self.ncflame("print", *names).out
            self.assertIn("work 50%", picture)
            self.assertNotIn("[unknown]", picture)
