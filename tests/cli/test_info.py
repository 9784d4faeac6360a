"""What a profile is, and each diagnostic, on made-up and on real recordings."""

import gzip
import json
from pathlib import Path
from typing import Any, List, Optional

from harness.command import CommandTest, Content
from harness.profiles import ROBOT, SAMPLE_DATA, frame_line, perf_sample

GOOD = perf_sample("_start;main;spin")


def with_leaf(symbol: str, module: str) -> str:
    header, callers = GOOD.split("\n", 1)
    return f"{header}\n{frame_line(symbol, module)}{callers}"


def deep(frames: int) -> str:
    return perf_sample(";".join(["walk"] * frames))


class InfoTest(CommandTest):
    def info(self, *arguments: str, stdin: Optional[Content] = None) -> Any:
        result = self.ncflame("info", "--json", *arguments, stdin=stdin)
        self.assertEqual(result.status, 0, result.err)
        return json.loads(result.out)

    def kinds(self, info: Any) -> List[str]:
        self.assertEqual(len(info["warnings"]), len(info["diagnostics"]))
        return [diagnostic["kind"] for diagnostic in info["diagnostics"]]


class Facts(InfoTest):
    PERF = (
        "# cmdline : perf record -g ./app\n# perf version : 6.1\n"
        + perf_sample("main;spin", 30, time=100)
        + perf_sample("main;wait", 10, time=102.5, ids="41/43")
    )

    def assert_holds(self, info: Any, **expected: object) -> None:
        self.assertEqual({key: info[key] for key in expected}, expected)

    def test_of_perf_text(self) -> None:
        info = self.info(stdin=self.PERF)
        self.assert_holds(info, format="perf", event="cycles", events=["cycles"], unit="cycles")
        self.assert_holds(info, samples=2, weight=40, duration_s=2.5, processes=1, threads=2)
        self.assert_holds(info, skipped_lines=0, unknown_share=0, truncated_share=0)

    def test_what_folded_stacks_cannot_tell_is_null(self) -> None:
        info = self.info(stdin=ROBOT)
        self.assert_holds(info, format="folded", weight=100, events=[], warnings=[])
        for key in "event", "unit", "samples", "duration_s", "truncated_share", "threads":
            self.assertIsNone(info[key], key)

    def test_as_text(self) -> None:
        text = " ".join(self.output("info", stdin=self.PERF).split())
        self.assertIn("Recorded by perf record -g ./app Version perf 6.1 Event cycles", text)
        self.assertIn("Samples 2 Duration 2.50 s Threads 2 in 1 process Filters none", text)
        self.assertRegex(text, "! Few samples.* Cause .* Remedy .*perf record -F")

    def test_each_filter_says_what_it_removed(self) -> None:
        info = self.info("--ignore", "worker", "--focus", "frame", stdin=ROBOT)
        removed = [(each["filter"], each["removed_share"]) for each in info["filters"]]
        self.assertEqual(removed, [("ignore worker", 0.2), ("focus frame", 0.15)])
        self.assert_holds(info, weight=65, kept_share=0.65)


class Diagnostics(InfoTest):
    def assert_raises(self, profile: Content, kind: str, share: Any, *phrases: str) -> None:
        """It is the only diagnostic, and it has a cause and a remedy."""
        info = self.info(stdin=profile)
        self.assertEqual(self.kinds(info), [kind])
        found = info["diagnostics"][0]
        self.assertAlmostEqual(found["share"], share, places=3)
        self.assertTrue(found["cause"] and found["remedy"])
        for phrase in phrases:
            self.assertIn(phrase, info["warnings"][0])

    def test_the_sample_recordings_raise_none(self) -> None:
        for name in "robot", "before", "after":
            with self.subTest(name):
                path = str(SAMPLE_DATA / f"{name}.perf.gz")
                self.assertEqual(self.info(path)["warnings"], [])
                self.assertIn("No problems found.", self.output("info", path))

    def test_small_blemishes_raise_none(self) -> None:
        blemishes = with_leaf("[unknown]", "/usr/lib/libz.so") * 8 + perf_sample("spin") * 20
        self.assertEqual(self.info(stdin=GOOD * 200 + blemishes + deep(127))["warnings"], [])

    def test_unknown_symbols_get_the_remedy_of_their_module(self) -> None:
        for module, phrases in {
            "/usr/lib/libz.so.1": ("in libz.so.1", "debug symbols"),
            "/usr/bin/tool": ("in tool", "debug symbols"),
            "/home/me/tool": ("in tool", "without -s or strip"),
            "/usr/bin/python3.11": ("ncflame record",),
            "[kernel.kallsyms]": ("kptr_restrict",),
            "/tmp/perf-41.map": ("--perf-basic-prof",),
        }.items():
            with self.subTest(module):
                profile = GOOD * 80 + with_leaf("[unknown]", module) * 20
                self.assert_raises(profile, "unknown-symbols", 0.2, *phrases)
                self.assertEqual(self.info(stdin=profile)["unknown_share"], 0.2)

    def test_the_remedy_names_the_package(self) -> None:
        (self.folder / "info").mkdir()
        self.env["DPKG_ADMINDIR"] = str(self.folder)
        for package, listed, mapped, remedy in [
            ("xz-utils", "/usr/bin/xz", "/usr/bin/xz", "apt install xz-utils-dbgsym"),
            ("zlib1g:arm64", "/lib/libz.so.1", "/usr/lib/libz.so.1", "apt install zlib1g-dbgsym"),
            ("libc6:amd64", "/lib/libm.so.6", "/usr/lib/libm.so.6", "apt install libc6-dbg;"),
        ]:
            self.write(f"info/{package}.list", f"/.\n{listed}.other\n{listed}\n")
            profile = GOOD * 80 + with_leaf("[unknown]", mapped) * 20
            self.assert_raises(profile, "unknown-symbols", 0.2, remedy)

    def test_an_interpreter_without_pythons_names(self) -> None:
        bare = perf_sample("main;_PyEval_EvalFrameDefault")
        self.assert_raises(GOOD * 20 + bare * 80, "interpreter", 0.8, "ncflame record")
        named = perf_sample("main;py::f:a.py;_PyEval_EvalFrameDefault")
        self.assertEqual(self.info(stdin=named * 100)["warnings"], [])

    def test_stacks_cut_at_the_depth_limit(self) -> None:
        for limit in 127, 256:
            profile = GOOD * 90 + deep(limit) * 10
            self.assert_raises(profile, "cut-stacks", 0.1, f"{limit} frames", "max_stack", "--max-stack")
            self.assertEqual(self.info(stdin=profile)["truncated_share"], 0.1)

    def test_deep_stacks_that_are_whole_raise_none(self) -> None:
        for depth in 126, 200:
            self.assertEqual(self.info(stdin=deep(depth) * 100)["warnings"], [])

    def test_stacks_that_outgrew_the_copy_for_dwarf(self) -> None:
        header = "# cmdline : perf record --call-graph dwarf ./app\n"
        dead_end = frame_line("[unknown]", "[unknown]", "ffffffffffffffff") + "\n"
        whole, cut = GOOD[:-1] + dead_end, deep(30)[:-1] + dead_end
        self.assert_raises(header + whole * 70 + cut * 30, "cut-stacks", 0.3, "dwarf,65528")

    def test_one_frame_stacks(self) -> None:
        profile = GOOD * 40 + perf_sample("spin") * 60
        self.assert_raises(profile, "one-frame-stacks", 0.6, "--call-graph dwarf")

    def test_no_call_graphs(self) -> None:
        line = "     app 41/42 [000] 100.000000: 1 cycles:      401a2b spin+0x1c (/usr/bin/app)\n"
        self.assert_raises(line * 100, "no-call-graphs", 1, "--call-graph dwarf")

    def test_lost_samples(self) -> None:
        lost = "app 41/42 [000] 100.000000: PERF_RECORD_LOST lost 25\n"
        self.assert_raises(GOOD * 100 + lost, "lost-samples", 0.2, "Up to 20.0%", "(25 records)", "perf record -m")

    def test_idle_time(self) -> None:
        idle = perf_sample("cpu_startup_entry;do_idle", comm="swapper", ids="0/0")
        self.assert_raises(GOOD * 10 + idle * 90, "idle", 0.9, "--no-idle")

    def test_few_samples(self) -> None:
        self.assert_raises(GOOD * 99, "few-samples", None, "only 99")

    def test_skipped_lines(self) -> None:
        profile = ROBOT + "no weight here\n" + "a 1\n" * 3
        self.assert_raises(profile, "skipped-lines", 0.1, "line 7", "--strict")

    def test_other_events_until_one_is_chosen(self) -> None:
        profile = GOOD * 150 + perf_sample("main;trap", event="faults") * 50
        self.assert_raises(profile, "other-events", 0.25, "--event faults")
        self.assertEqual(self.info("--event", "cycles", stdin=profile)["warnings"], [])

    def test_a_file_that_was_cut_off(self) -> None:
        compressed = gzip.compress("".join(f"main;f{i} 1\n" for i in range(2000)).encode())
        self.assert_raises(compressed[: len(compressed) // 2], "incomplete", None, "cut off")

    def test_the_worst_comes_first(self) -> None:
        info = self.info(stdin=perf_sample("spin") * 9)
        self.assertEqual(self.kinds(info), ["one-frame-stacks", "few-samples"])


class RealRecordings(InfoTest):
    PROGRAM = """
        #include <stdlib.h>
        #include <time.h>
        static volatile unsigned long sink;
        __attribute__((noinline)) void spin(void)
        {
            for (int i = 0; i < 1000000; i++)
                sink += i;
        }
        __attribute__((noinline)) void descend(int depth)
        {
            depth > 1 ? descend(depth - 1) : spin();
            sink++;
        }
        int main(int argc, char **argv)
        {
            while (argc > 1 && clock() < CLOCKS_PER_SEC / 3)
                descend(atoi(argv[1]));
        }
    """
    FRAME_POINTERS = "-O0 -fno-omit-frame-pointer"

    def diagnose(self, flags: str, depth: int = 3, how: str = "-g") -> List[str]:
        self.need("cc", "perf")
        built = self.execute(["cc", *flags.split(), "-o", "app", self.write("app.c", self.PROGRAM)])
        self.assertEqual(built.status, 0, built.err)
        record = f"perf record -q -N -e cpu-clock -F 999 -o perf.data {how} ./app {depth}"
        if self.execute(record.split()).status != 0:
            self.lacks("perf", "cannot record here")
        # A busy machine can lose samples of any recording.
        return [kind for kind in self.kinds(self.info("perf.data")) if kind != "lost-samples"]

    def test_a_healthy_one_raises_none(self) -> None:
        self.assertEqual(self.diagnose(self.FRAME_POINTERS), [])

    def test_without_frame_pointers(self) -> None:
        flags = "-O2 -fomit-frame-pointer"
        self.assertEqual(self.diagnose(flags), ["one-frame-stacks"])

    def test_of_a_stripped_binary(self) -> None:
        self.assertEqual(self.diagnose(self.FRAME_POINTERS + " -s"), ["unknown-symbols"])

    def test_of_deep_recursion(self) -> None:
        limit = Path("/proc/sys/kernel/perf_event_max_stack")
        if limit.exists() and limit.read_text().strip() != "127":
            self.skipTest("the kernel's depth limit has been changed")
        self.assertEqual(self.diagnose(self.FRAME_POINTERS, depth=200), ["cut-stacks"])

    def test_without_call_graphs(self) -> None:
        self.assertEqual(self.diagnose(self.FRAME_POINTERS, how=""), ["no-call-graphs"])


class Reshaped(InfoTest):
    def test_grouping_by_module_hides_no_problem(self) -> None:
        profile = with_leaf("[unknown]", "/lib/libbare.so") * 200
        self.assertEqual(self.kinds(self.info(stdin=profile)), ["unknown-symbols"])
        self.assertEqual(self.kinds(self.info("--by-module", stdin=profile)), ["unknown-symbols"])
