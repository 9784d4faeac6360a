"""Own code, --merge-lines, top --lines and print --view source."""

import json
import os
import re
from typing import Dict, List, Tuple

from harness.command import CommandTest
from harness.json_profiles import cpuprofile
from harness.lines import PY_SPY, SOURCE, perf_text, sample
from harness.native import ProgramTest

Shares = Dict[int, Tuple[float, float]]


def shares(view: str) -> Shares:
    """By line, the percentages of self and total."""
    rows = re.findall(r"^ +(?:([\d.]+)% +)?([\d.]+)% \S+ +(\d+)\b", view, re.MULTILINE)
    return {int(line): (float(own or 0), float(total)) for own, total, line in rows}


def prose(view: str) -> str:
    return " ".join(view.split())


def native_stack(*frames: str) -> str:
    """Each frame is "name (module)", from the root."""
    stack = "".join(f"\t    1000 {frame}\n" for frame in reversed(frames))
    return f"app 7 1.000000: 5 cycles:\n{stack}\n"


class LinesTest(CommandTest):
    def source(self, function: str, *arguments: str) -> str:
        result = self.ncflame("print", "--view", "source", "--select", function, *arguments)
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def write_source(self, name: str, text: str = SOURCE, modified: int = 1000) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        os.utime(self.folder / self.write(name, text), (modified, modified))

    def ranked(self, *arguments: str) -> List[tuple]:
        rows = json.loads(self.output("top", "--lines", "--json", *arguments))["lines"]
        return [(row["function"], row["line"], row["self"], row["total"]) for row in rows]


class OwnCode(LinesTest):
    def test_by_module_path(self) -> None:
        for path in ["/usr/lib/libz.so.1", "/lib/libz.so.1", "/opt/ros/humble/lib/libz.so.1"]:
            text = native_stack("main (/srv/app)", "lift (/srv/libarm.so)", f"inflate ({path})")
            with self.subTest(path=path):
                self.assertEqual(self.fold(text, "--own-code"), ["app;main;lift 5"])

    def test_the_kernel(self) -> None:
        text = native_stack("main (/srv/app)", "vfs_read ([kernel.kallsyms])")
        self.assertEqual(self.fold(text, "--own-code"), ["app;main 5"])

    def test_by_source_path(self) -> None:
        for path in ["/usr/include/zlib.h", "/opt/gcc/include/c++/12/map", "/v/site-packages/a.c"]:
            text = sample(5, ("main", "/srv/app.c:3"), ("find", f"{path}:9"))
            with self.subTest(path=path):
                self.assertEqual(self.fold(text, "--own-code"), ["app;main 5"])

    def test_by_name(self) -> None:
        names = ["std::sort", "void std::sort<int>(int*)", "core::fmt::write", "java.util.Map.get"]
        for name in [*names, "emit (node:events)", "runtime.mallocgc", "dumps (json/encoder.py:3)"]:
            with self.subTest(name=name):
                self.assertEqual(self.fold(f"main;{name} 5\n", "--own-code"), ["main 5"])

    def test_names_that_only_resemble_a_librarys(self) -> None:
        for name in ["stdev", "score::add", "lift(std::string)", "__init__", "free_arm"]:
            with self.subTest(name=name):
                self.assertEqual(self.fold(f"main;{name} 5\n", "--own-code"), [f"main;{name} 5"])

    def test_a_callback_stays_and_the_total_with_it(self) -> None:
        text = "main 1\nmain;std::sort 2\nmain;std::sort;less 4\nmain;std::sort;less;memcmp 8\n"
        self.assertEqual(self.fold(text, "--own-code"), ["main 3", "main;less 12"])

    def test_a_stack_with_no_own_frame_keeps_its_process_and_outermost_library(self) -> None:
        text = native_stack("deflate (/usr/lib/libz.so)", "memcpy (/usr/lib/libc.so.6)")
        (line,) = self.fold(text, "--own-code")
        self.assertRegex(line, r"\Aapp;[^;]*(deflate|libz)[^;]* 5\Z")

    def test_in_a_comparison(self) -> None:
        before = self.write("before", "main;lift;malloc 10\nmain;lift 1\n")
        after = self.write("after", "main;lift;std::sort 3\n")
        self.assertEqual(
            self.output("fold", "--own-code", "--base", before, after), "main;lift 11 3\n"
        )

    def test_hidden_idle_time_is_not_counted_as_dropped(self) -> None:
        name = self.write("profile", "(idle) 60\nmain;lift;malloc 30\nmain;rest 10\n")
        self.assertIn("own-code keeps 100%", self.output("top", "--no-idle", "--own-code", name))
        self.assertIn("lift keeps 75.0%", self.output("top", "--no-idle", "--focus", "lift", name))


class MergeLines(LinesTest):
    def test_names_lose_their_lines(self) -> None:
        self.assertEqual(
            self.fold(PY_SPY, "--merge-lines"),
            [
                "main (job.py);rest (job.py) 30",
                "main (job.py);work (job.py) 30",
                "main (job.py);work (job.py);dumps (json/__init__.py) 40",
            ],
        )

    def test_other_names_stay(self) -> None:
        text = "run(int);port:80;f (a.py) 1\n"
        self.assertEqual(self.fold(text, "--merge-lines"), text.splitlines())

    def test_the_source_view_still_has_them(self) -> None:
        self.write_source("job.py")
        view = self.source("work (job.py)", "--merge-lines", self.write("profile", PY_SPY))
        self.assertEqual(shares(view), {11: (20, 20), 12: (0, 40), 13: (10, 10)})
        self.assertRegex(view, r"12 step_12\(\); +→ dumps")

    def test_without_it_the_view_names_the_key(self) -> None:
        self.write_source("job.py")
        self.assertIn(
            "L joins them", self.source("work (job.py:11)", self.write("profile", PY_SPY))
        )

    def test_the_key_is_not_offered_for_anonymous_functions(self) -> None:
        self.need_part("yajl")
        self.write_source("app.js")
        name = self.write("profile", json.dumps(cpuprofile()))
        view = self.source("(anonymous) (app.js:20)", "--source-map", "/srv/my shop=.", name)
        self.assertIn("step_20", view)
        self.assertNotIn("L joins them", view)


class TopLines(LinesTest):
    def test_text(self) -> None:
        out = self.output("top", "--lines", "--limit", "3", stdin=perf_text("/srv/app.c"))
        self.assertEqual(
            re.findall(r"^ +(\d+) .* (\S+:\d+) +(\w+)$", out, re.MULTILINE),
            [("40", "app.c:50", "leaf"), ("30", "app.c:40", "work"), ("20", "app.c:10", "work")],
        )

    def test_json(self) -> None:
        out = json.loads(self.output("top", "--lines", "--json", stdin=perf_text("/srv/app.c")))
        self.assertEqual(sum(row["self"] for row in out["lines"]), out["total"])
        self.assertIn(
            {"file": "/srv/app.c", "line": 11, "function": "work", "self": 5, "total": 45},
            out["lines"],
        )

    def test_recursion_counts_once(self) -> None:
        text = sample(7, ("walk", "a.c:5"), ("walk", "a.c:5"), ("walk", "a.c:6"))
        self.assertEqual(
            self.ranked(self.write("profile", text)), [("walk", 6, 7, 7), ("walk", 5, 0, 7)]
        )

    def test_own_code_charges_the_calling_line(self) -> None:
        rows = self.ranked("--own-code", "--merge-lines", self.write("profile", PY_SPY))
        self.assertEqual(rows[0], ("work (job.py)", 12, 40, 40))

    def test_a_comparison_ranks_by_change(self) -> None:
        before = self.write("before", sample(90, ("f", "a.c:1")) + sample(50, ("f", "a.c:2")))
        after = self.write("after", sample(91, ("f", "a.c:1")) + sample(10, ("f", "a.c:2")))
        rows = json.loads(self.output("top", "--lines", "--json", "--base", before, after))["lines"]
        self.assertEqual(
            [(r["line"], r["before"]["self"], r["self"]) for r in rows], [(2, 50, 10), (1, 90, 91)]
        )


class SourceView(LinesTest):
    WORK: Shares = {10: (20, 20), 11: (5, 45), 40: (30, 30)}

    def work(self, *options: str, path: str = "app.c") -> str:
        return self.source("work", *options, self.write("profile", perf_text(path)))

    def assert_has_no_text(self, view: str) -> None:
        self.assertIn("The source is not here", view)
        self.assertEqual(shares(view), self.WORK)

    def test_lines_have_their_text_weights_and_calls(self) -> None:
        self.write_source("app.c")
        view = self.work()
        self.assertEqual(shares(view), self.WORK)
        self.assertRegex(view, r"11 step_11\(\); +→ leaf\n")
        self.assertNotIn("newer", view)

    def test_only_the_text_near_a_weight_is_printed(self) -> None:
        self.write_source("app.c")
        printed = [int(number) for number in re.findall(r"step_(\d+)", self.work())]
        self.assertEqual(printed, [*range(7, 15), *range(37, 44)])

    def test_a_rare_call_is_not_named(self) -> None:
        text = sample(99, ("work", "a.c:1")) + sample(1, ("work", "a.c:1"), ("tick", "a.c:9"))
        view = self.source("work", self.write("profile", text))
        self.assertEqual(shares(view), {1: (99, 100)})
        self.assertNotIn("tick", view)

    def test_missing_source(self) -> None:
        view = self.work(path="/build/arm/app.c")
        self.assert_has_no_text(view)
        self.assertIn("--source-map /build/arm=FOLDER", view)

    def test_source_map(self) -> None:
        self.write_source("my src/arm/app.c")
        maps = "--source-map", "/build=nowhere", "--source-map", "/build=my src"
        self.assertIn("step_11", self.work(*maps, path="/build/arm/app.c"))
        self.assertIn("step_11", self.work("--source-map", "=my src", path="arm/app.c"))

    def test_source_map_takes_whole_folders(self) -> None:
        self.write_source("src/ld/app.c")
        self.assert_has_no_text(self.work("--source-map", "/bui=src", path="/build/app.c"))

    def test_source_beside_the_profile(self) -> None:
        self.write_source("run/app.c")
        self.assertIn("step_11", self.source("work", self.write("run/profile", perf_text())))

    def test_a_newer_file(self) -> None:
        self.write_source("app.c", modified=2**32)
        view = self.work()
        self.assertIn("newer than the recording", view)
        self.assertIn("step_11", view)

    def test_a_file_that_is_too_short(self) -> None:
        self.write_source("app.c", "one\n")
        self.assertEqual(shares(self.work()), self.WORK)

    def test_a_fifo_is_not_read(self) -> None:
        os.mkfifo(self.folder / "app.c")
        self.assert_has_no_text(self.work())

    def test_a_huge_file_is_not_read(self) -> None:
        self.write_source("app.c")
        os.truncate(self.folder / "app.c", 16 * 2**20 + 1)
        self.assert_has_no_text(self.work())

    def test_escape_sequences_stay_text(self) -> None:
        self.write_source("app.c", SOURCE.replace("step_11", "a\033[2Jb\033]0;c\a\x9b\udcff\rd"))
        view = self.work()
        self.assertRegex(view, r"11 a.*2Jb.*0;c.*d\(\);")
        self.assertNotRegex(view, "[\033\a\x9b\udcff\r]")

    def test_filters(self) -> None:
        self.assertEqual(shares(self.work("--thread", "helper")), {40: (100, 100)})
        self.assertEqual(shares(self.work("--time", "0-1.5")), {10: (80, 80), 11: (20, 20)})
        self.assertEqual(shares(self.work("--focus", "leaf")), {11: (0, 100)})
        self.assertEqual(shares(self.work("--hide", "leaf")), {**self.WORK, 11: (45, 45)})

    def test_each_side_of_a_comparison_has_its_own_source(self) -> None:
        self.write_source("old/app.c", SOURCE.replace("step", "slow"))
        self.write_source("new/app.c", SOURCE.replace("step", "fast"))
        before = self.write("old/profile", sample(70, ("work", "app.c:10")))
        after = self.write("new/profile", sample(30, ("work", "app.c:20")))
        view = self.source("work", "--base", before, after)
        self.assertRegex(
            view, r"(?s)before work.* 70 +70 \S+ +10 slow_10.*after work.* 30 +30 \S+ +20 fast_20"
        )

    def test_a_comparison_does_not_show_new_text_beside_old_lines(self) -> None:
        self.write_source("app.c", modified=2000)
        before = self.write("before", sample(70, ("work", "app.c:10")))
        after = self.write("after", sample(30, ("work", "app.c:20")))
        os.utime(self.folder / before, (1000, 1000))
        view = self.source("work", "--base", before, after)
        self.assertIn("newer than this side's recording", prose(view))
        self.assertNotIn("step_10", view)
        self.assertIn("step_20", view)

    def test_a_profile_without_lines_says_what_has_them(self) -> None:
        view = self.source("work", self.write("profile", "main;work 5\n"))
        self.assertIn("No lines are known: they come from perf.data", prose(view))


# The labels give the addresses of lines 4 and 8.
APP = """\
static volatile int sink;
#define MARK(name) __asm__ volatile(".globl " #name "\\n" #name ": nop")
static inline __attribute__((always_inline)) void inner(void) {
    MARK(.in_inner);
}
int main(void) {
    sink = 1;
    MARK(.in_main);
    inner();
    return 0;
}
"""


class Native(LinesTest, ProgramTest):
    def record(self, flags: str) -> str:
        self.app = self.build(APP, flags)
        self.run_tool("objcopy -N .in_main -N .in_inner app")
        self.places = [self.app.address(name) for name in [".in_main", ".in_inner"]]
        recording = self.sampled(self.app, self.places[0], *[self.places[1]] * 3)
        return self.write("perf.data", recording.file())

    def test_an_inlined_call_is_charged_to_its_line(self) -> None:
        name = self.record("-g")
        view = self.source("main", "--inline", name)
        self.assertEqual(shares(view), {8: (25, 25), 9: (0, 75)})
        self.assertRegex(view, r"9 +inner\(\); +→ inner")
        self.assertNotIn("newer", view)
        self.assertEqual(
            self.ranked(name), [("inner", 4, 3, 3), ("main", 8, 1, 1), ("main", 9, 0, 3)]
        )
        self.assertEqual(self.ranked("--no-inline", name), [("main", 9, 3, 3), ("main", 8, 1, 1)])

    def test_a_file_newer_than_its_program(self) -> None:
        name = self.record("-g")
        os.utime(self.app.path, (1000, 1000))
        self.assertIn("newer than the program", self.source("main", name))

    def test_without_lines_it_lists_addresses(self) -> None:
        view = self.source("main", self.record(""))
        self.assertIn("build with -g", view)
        in_main, in_inner = (f"{place - self.app.base:x}" for place in self.places)
        self.assertEqual(
            re.findall(r"([\d.]+)% \S+ +0x(\w+)", view), [("75.0", in_inner), ("25.0", in_main)]
        )
