"""`ncflame export`: what it writes must open again with the same figures."""

import json
import random
import re
import shutil
from pathlib import Path

from harness.exports import ExportTest, random_recording
from harness.profiles import ROBOT, perf_sample
from harness.recording import BUSY, build_busy

RECORDINGS = Path(__file__).resolve().parents[1] / "recordings"

QUESTIONS = [
    "info --json",
    "info --json --event wall",
    "top --json",
    "top --lines --json --event wall",
    "top --json --own-code",
    "top --json --event wall --no-idle",
    "top --json --event off-cpu --base-time 0-50%",
    "top --json --base-time 0-0.4",
    "fold --event wall --time 0.21-0.7",
    "fold --event off-cpu --thread worker",
    "fold --event page-faults --cpu 0,2",
    "fold --by-module --no-comm",
    "fold --all --tid",
    "print --view timeline --event wall",
    "print --view source --select plan",
    "svg --colors module",
    "svg --flamechart",
]
FILTERS = [
    "--time 0.3-0.9",
    "--thread app",
    "--cpu 0-1",
    "--focus plan",
    "--ignore inflate",
    "--hide clamp|main",
    "--show-from walk",
    "--collapse-recursion",
    "--by-module",
    "--own-code",
]


class RoundTrip(ExportTest):
    def test_every_command_says_the_same(self) -> None:
        """The export takes the recording's name, as that is a part of what they say."""
        for seed in range(4):
            with self.subTest(seed=seed):
                name = self.write("profile", random_recording(seed))
                said = [self.succeed(*question.split(), name) for question in QUESTIONS]
                (self.folder / self.export(name)).rename(self.folder / name)
                for question, before in zip(QUESTIONS, said):
                    after = self.succeed(*question.split(), name)
                    self.assertTrue(before, question)
                    self.assertEqual(before, after.replace('"pprof"', '"perf"'), question)

    def test_a_slice_is_what_its_filters_leave(self) -> None:
        for seed in range(8):
            filters = " ".join(random.Random(seed).sample(FILTERS, 3)).split()
            name = self.write("profile", random_recording(seed))
            with self.subTest(seed=seed, filters=filters):
                self.assert_alike(
                    [name, *filters],
                    [self.export(name, *filters)],
                    *(f"fold --event {event}" for event in ("cpu-clock", "wall", "off-cpu")),
                )

    def test_exporting_an_export_changes_nothing(self) -> None:
        first = self.export(self.write("profile", random_recording(1)))
        second = self.export(first, name="again.pb.gz")
        plain = [self.plain(name) for name in (first, second)]
        self.assertIn(b"waking", plain[0])
        self.assertEqual(plain[0], plain[1])

    def test_folded_stacks_keep_fractions_and_kinds(self) -> None:
        name = self.write("profile", "a;b_[k] 1.25\na;_Z1fv_[j] 0.000000001\na;[unknown] 3\n")
        self.assert_alike([name], [self.export(name)], "fold", "fold --by-module")
        self.assertEqual(self.info("out.pb.gz")["samples"], None)

    def test_strings_are_utf8_and_come_back_as_they_were(self) -> None:
        text = "# cmdline : ./caf\udce9\n" + perf_sample("größe;a\\xe9;b\udcff", comm="cut\udcc3")
        name = self.write("profile", text.replace("/usr/bin/app", "/caf\udce9/\udc80"))
        self.assert_alike([name], [self.export(name)], "fold", "fold --tid --by-module")
        for string in "./caf\\xe9", "größe", "a\\x5cxe9", "b\\xff", "cut\\xc3", "/caf\\xe9/\\x80":
            self.assertIn(string.encode(), self.plain())
        for raw in b"caf\xe9", b"b\xff", b"cut\xc3":
            self.assertNotIn(raw, self.plain())

    def test_warnings_travel(self) -> None:
        name = self.write("profile", perf_sample("a;b") + "what\n\n" + perf_sample("a;b")[:-20])
        before, after = self.info(name), self.info(self.export(name))
        kinds = [[found["kind"] for found in info["diagnostics"]] for info in (before, after)]
        self.assertLessEqual({"incomplete", "skipped-lines"}, set(kinds[0]))
        self.assertEqual(kinds[0], kinds[1])

    def test_lines_and_inlined_calls_need_the_program_no_more(self) -> None:
        self.need_part("elfutils")
        shutil.copyfile(RECORDINGS / "x86_64/nested", self.folder / "nested")
        recording = [str(RECORDINGS / "x86_64/nested.data.gz"), "--symfs", "."]
        questions = ["fold", "fold --no-inline", "top --lines --json"]
        said = [self.succeed(*question.split(), *recording) for question in questions]
        self.export(*recording)
        (self.folder / "nested").unlink()
        self.assertIn("nested.c", said[2])
        self.assertEqual([self.succeed(*ask.split(), "out.pb.gz") for ask in questions], said)

    def test_call_chains_get_inlined_calls_only_on_demand(self) -> None:
        build_busy(self)
        self.need_part("elfutils")
        inlined = BUSY.replace("static void hot", "__attribute__((always_inline)) static inline void hot")
        self.shell(f"cc -g -o busy {self.write('busy.c', inlined)}")
        self.shell("perf record -q -N -e cpu-clock:u -g -o run.data ./busy 100")
        self.export("run.data")
        self.assertNotIn("hot_spot", self.succeed("fold", "out.pb.gz"))
        self.assertIn("outer;hot_spot", self.succeed("fold", "--inline", "out.pb.gz"))
        questions = ["fold", "fold --inline", "fold --unknown function", "top --lines --json"]
        self.assert_alike(["run.data"], ["out.pb.gz"], *questions)

    def test_the_titles_of_its_processes_travel(self) -> None:
        """Only a live recording has any, so they replace a comment of the same length."""
        for title, travels in [(b"41 app\ttalker.py", True), (b"77 app\ttalker.py", False)]:
            comment = b"#ncflame title: " + title
            filler = "x" * (len(comment) - len("ncflame command: "))
            self.export(self.write("a", f"# cmdline : {filler}\n{perf_sample('main')}"))
            self.write("b", self.plain().replace(f"ncflame command: {filler}".encode(), comment))
            self.export("b")
            self.assertEqual(comment in self.plain(), travels)

    def test_a_missing_program_is_still_diagnosed(self) -> None:
        self.need_part("elfutils")
        recording = [str(RECORDINGS / "x86_64/nested.data.gz"), "--symfs", "."]
        found = self.info(self.export(*recording))["diagnostics"]
        self.assertIn("not on this machine", json.dumps(found))
        direct = self.info(*recording)["diagnostics"]
        for exported, original in zip(found, direct):
            if "./nested" in original["remedy"]:  # --symfs does nothing for an export
                self.assertIn("export the recording again", exported["remedy"])
                exported["remedy"] = original["remedy"]
        self.assertEqual(found, direct)


class Slices(ExportTest):
    def setUp(self) -> None:
        super().setUp()
        self.name = self.write("profile", random_recording(2))

    def test_named_events_alone(self) -> None:
        for events in (["page-faults"], ["off-cpu"], ["wall", "off-cpu"]):
            choice = ["--event", events[0]]
            info = self.info(self.export(self.name, *choice))
            self.assertEqual(info["weight"], self.info(self.name, *choice)["weight"])
            self.assertEqual((info["event"], info["events"]), (events[0], events))

    def test_it_says_how_it_was_cut(self) -> None:
        self.export(self.name, "--time", "0.5-1", "--focus", "plan")
        self.assertRegex(self.succeed("info", "out.pb.gz"), "Exported +with time 0.5-1 s, focus plan")
        self.assertEqual(self.info("out.pb.gz")["duration_s"], 0.5)

    def test_it_has_no_names_from_the_rest(self) -> None:
        self.export(self.name, "--hide", "inflate|libz")
        self.assertNotRegex(self.plain(), b"libz\\.so")

    def test_several_inputs_start_together(self) -> None:
        both = [self.name, self.write("later", random_recording(3).replace(" 100.", " 7."))]
        self.assert_alike(both, [self.export(*both)], "fold", "fold --time 0.2-0.6")


class PerfText(ExportTest):
    def test_plain_and_compressed(self) -> None:
        name = self.write("profile", random_recording(0))
        filters = ["--time", "0.2-1", "--hide", "walk"]
        for out in ("out.perf", "OUT.PERF.GZ"):
            self.export(name, *filters, name=out)
            self.assert_alike([name, *filters], [out], "fold", "fold --event page-faults --cpu 1")
        self.assertNotIn("wall", self.info("out.perf")["events"])
        text = self.plain("OUT.PERF.GZ")
        self.assertEqual(text.decode(), self.read("out.perf"))
        self.assertTrue(text.startswith(b"# ========\n# cmdline : perf record"))

    def test_intervals_when_they_are_named(self) -> None:
        name = self.write("profile", random_recording(0))
        for event in ("wall", "off-cpu"):
            out = self.export(name, "--event", event, name="out.perf")
            self.assert_alike([name, "--event", event], [out], "fold")
            self.assertEqual(self.info(out)["unit"], "nanoseconds")

    def test_a_unit_that_the_event_s_name_does_not_tell(self) -> None:
        for unit in "bytes", "samples", "":
            text = f"# ncflame unit : widgets = {unit}\n" + perf_sample("main", 9, event="widgets")
            pprof = self.export(self.write("stated", text))
            info = self.info(self.export(pprof, name="out.perf"))
            self.assertEqual((info["unit"] or "", info["weight"]), (unit, 9))

    def test_the_mark_of_a_cut_stack_belongs_to_no_module(self) -> None:
        text = perf_sample("main") + perf_sample("[truncated];walk").replace(
            "[truncated] (/usr/bin/app)", "[truncated] ([unknown])"
        )
        out = self.export(self.write("in", text), name="out.perf")
        expected = "app;[app] 1\napp;[truncated];[app] 1\n"
        self.assertEqual(self.succeed("fold", "--by-module", out), expected)
        self.assertEqual(self.succeed("fold", "--by-module", self.export(out)), expected)
        self.assertEqual(self.fold("[truncated];a 1\n", "--by-module"), ["[truncated];[unknown] 1"])

    def test_a_frame_without_a_module_keeps_its_kind(self) -> None:
        seeds = RECORDINGS.parent / "fuzz" / "seeds"
        for name in str(seeds / "jfr" / "events"), str(seeds / "jstack" / "dump"):
            before, after = (
                self.ncflame("fold", "--by-module", "--no-comm", each).out
                for each in (name, self.export(name, name="out.perf"))
            )
            self.assertRegex(before, r"\[(unknown|JIT|interpreted|kernel)\]")
            self.assertEqual(after, before)

    def test_an_unknown_module_is_no_library(self) -> None:
        text = perf_sample("main").replace("/usr/bin/app", "[unknown]")
        self.assertEqual(self.fold(text, "--by-module"), ["app;[unknown] 1"])


class Refusals(ExportTest):
    def refuse(self, *arguments: str, phrase: str, status: int = 1) -> None:
        self.write("a", ROBOT)
        self.assert_fails(self.ncflame("export", "a", *arguments), phrase, status=status)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["a"])

    def test_other_endings(self) -> None:
        for output in ([], ["-o", "-"], ["-o", "a.gz"], ["-o", "a.svg"]):
            self.refuse(*output, phrase=".pb.gz for pprof", status=2)

    def test_a_comparison(self) -> None:
        self.refuse("--base", "a", "-o", "b.pb.gz", phrase="export each side")

    def test_nothing(self) -> None:
        self.refuse("--focus", "absent", "-o", "b.pb.gz", phrase="leave nothing")

    def test_perf_text_without_times(self) -> None:
        self.refuse("-o", "b.perf", phrase="write .pb.gz")

    def test_its_own_input(self) -> None:
        name = self.export(self.write("a", ROBOT))
        self.assert_fails(self.ncflame("export", name, "-o", name), "one of the inputs")

    def test_a_later_version(self) -> None:
        plain = self.plain(self.export(self.write("a", ROBOT)))
        later = plain.replace(b"export: 1", b"export: 2")
        self.assert_fails(self.ncflame("fold", stdin=later), "a later ncflame")


class Stored(ExportTest):
    """See the README there."""

    def test_the_first_version(self) -> None:
        folder = RECORDINGS / "export"
        for question, expected in json.loads((folder / "v1.json").read_text()).items():
            said = self.succeed(*question.split(), str(folder / "v1.pb.gz"))
            self.assertEqual(said.splitlines(), expected, question)
        info = self.info(str(folder / "v1.pb.gz"))
        self.assertEqual((info["event"], info["threads"]), ("cpu-clock", 4))
        self.assertIn("lost-samples", [found["kind"] for found in info["diagnostics"]])


class OtherTools(ExportTest):
    def test_go_reads_the_same_totals(self) -> None:
        self.need("go")
        name = self.export(self.write("profile", random_recording(0)))
        for event in ("cpu-clock", "wall", "off-cpu"):
            options = [f"-sample_index={event}", "-unit=ns", "-nodefraction=0"]
            result = self.execute(["go", "tool", "pprof", "-top", *options, name])
            self.assertEqual(result.status, 0, result.err)
            table = re.sub(r" \((partial-)?inline\)", "", result.out)
            rows = re.findall(r"^ *(\d+)n?s? +\S+% +\S+% +(\d+)ns +\S+% +(.*)", table, re.M)
            top = json.loads(self.succeed("top", "--json", "--event", event, "profile"))
            self.assertIn(f"of {top['total']}ns total", result.out)
            self.assertEqual(
                {function: (int(own), int(total)) for own, total, function in rows},
                {row["name"]: (row["self"], row["total"]) for row in top["functions"]},
            )

    def test_a_dwarf_recording_shrinks_to_a_fiftieth(self) -> None:
        build_busy(self)
        self.need_part("elfutils")
        self.shell("perf record -q -N -e cpu-clock -F 997 --call-graph dwarf -o run.data ./busy 300")
        self.assert_alike(["run.data"], [self.export("run.data")], "fold")
        sizes = [(self.folder / name).stat().st_size for name in ("run.data", "out.pb.gz")]
        self.assertLess(sizes[1] * 50, sizes[0])
