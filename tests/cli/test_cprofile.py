"""What Python's cProfile writes."""

import gzip
import json
import marshal
import os
import pstats
import re
import sys
from typing import Dict, List, Tuple

from harness.command import CommandTest

Function = Tuple[str, int, str]

EXEC = ("~", 0, "<built-in method builtins.exec>")
SORT = ("~", 0, "<method 'sort' of 'list' objects>")
MAIN = ("/app/robot.py", 1, "main")
WALK = ("/app/robot.py", 8, "walk")
DUMPS = ("/opt/py/lib/python3.11/json/__init__.py", 183, "dumps")


def profile(own: Dict[Function, int], *calls: Tuple[Function, Function, int], version: int = 4) -> bytes:
    """Times are in nanoseconds. A call is (caller, callee, time); the first function is started."""
    stats = {}
    for index, (function, time) in enumerate(own.items()):
        callers = {a: (1, 1, 0.0, spent / 1e9) for a, b, spent in calls if b == function}
        count = len(callers) + (index == 0)
        stats[function] = (count, count, time / 1e9, 0.0, callers)
    return marshal.dumps(stats, version)


OWN = {MAIN: 1, WALK: 20, DUMPS: 300, SORT: 4000}
CALLS = (MAIN, WALK, 3320), (WALK, DUMPS, 300), (WALK, SORT, 3000), (MAIN, SORT, 1000)
ROBOT = profile(OWN, *CALLS)
STACKS = [
    "main (robot.py) 1",
    "main (robot.py);list.sort (built-in) 1000",
    "main (robot.py);walk (robot.py) 20",
    "main (robot.py);walk (robot.py);dumps (json/__init__.py) 300",
    "main (robot.py);walk (robot.py);list.sort (built-in) 3000",
]


class Threads(CommandTest):
    """From Python 3.12, a call may start under one caller and end under another."""

    BOOT, RUN = ("/app/robot.py", 20, "boot"), ("/app/robot.py", 30, "run")
    SLEEP = ("~", 0, "<built-in method time.sleep>")
    UNENDED = (0, 0, 0.0, 0.0)

    def milliseconds(self, stats: Dict[Function, tuple]) -> Dict[str, float]:
        result = self.ncflame("fold", stdin=marshal.dumps(stats))
        self.assertIn("mixed the calls of several threads", result.err)
        pairs = (line.rsplit(" ", 1) for line in result.out.splitlines())
        return {re.sub(r" \(.*?\)", "", stack): int(time) / 1e6 for stack, time in pairs}

    def test_totals_are_those_of_pstats(self) -> None:
        stats = {
            MAIN: (1, 1, 0.01, 0.3, {}),
            WALK: (1, 1, 0.04, 0.04, {MAIN: (1, 1, 0.04, 0.04)}),
            self.BOOT: (1, 1, 0.0, 0.2, {WALK: self.UNENDED}),
            self.RUN: (1, 1, 0.0, 0.2, {self.BOOT: self.UNENDED}),
            self.SLEEP: (1, 11, 0.2, 0.2, {self.RUN: self.UNENDED, self.BOOT: (10, 10, 0.2, 0.2)}),
        }
        expected = {"main": 10, "main;walk": 40, "main;[unknown callee]": 250, "boot;run;time.sleep": 200}
        self.assertEqual(self.milliseconds(stats), expected)

    def test_a_call_takes_no_longer_than_its_caller(self) -> None:
        stats = {
            WALK: (1, 9, 0.1, 0.2, {WALK: (8, 1, 0.0, 0.1)}),
            self.SLEEP: (1, 2, 0.5, 0.5, {WALK: (2, 1, 0.5, 0.5), self.RUN: self.UNENDED}),
            self.RUN: (1, 1, 0.0, 0.4, {}),
        }
        self.assertEqual(self.milliseconds(stats), {"walk": 100, "walk;time.sleep": 100, "run;time.sleep": 400})

    def test_a_cycle_keeps_the_totals(self) -> None:
        stats = {
            MAIN: (1, 1, 0.0, 0.3, {}),
            WALK: (1, 2, 0.1, 0.3, {MAIN: (1, 1, 0.1, 0.3), self.RUN: self.UNENDED}),
            self.RUN: (1, 1, 0.0, 0.2, {WALK: (1, 1, 0.0, 0.2)}),
        }
        self.assertEqual(self.milliseconds(stats), {"main;walk": 100, "main;walk;run;[unknown callee]": 200})

    def test_a_function_is_a_root_for_the_time_that_no_caller_had(self) -> None:
        stats = {
            MAIN: (1, 1, 0.0, 0.3, {}),
            WALK: (2, 2, 0.4, 0.4, {MAIN: self.UNENDED}),
        }
        self.assertEqual(self.milliseconds(stats), {"main;walk": 300, "walk": 100})


class Reading(CommandTest):
    def test_stacks(self) -> None:
        self.assertEqual(self.fold(ROBOT), STACKS)

    def test_compressed_in_a_file_and_named(self) -> None:
        self.assertEqual(self.fold(gzip.compress(ROBOT)), STACKS)
        self.assertEqual(self.output("fold", self.write("a", ROBOT)).splitlines(), STACKS)
        self.assertEqual(self.fold(ROBOT, "--format", "cprofile"), STACKS)

    def test_marshal_without_references_and_short_forms(self) -> None:
        self.assertEqual(self.fold(profile(OWN, *CALLS, version=2)), STACKS)

    def test_counts_past_32_bits_and_shared_figures(self) -> None:
        call = (1 << 40, 1 << 40, 0.5, 0.5)
        stats = {f: (1 << 40, 1 << 40, 0.5, 0.5, {MAIN: call}) for f in (WALK, SORT)}
        self.assertEqual([line.split()[-1] for line in self.fold(marshal.dumps(stats))], ["500000000"] * 2)

    def test_more_than_one_step_of_work(self) -> None:
        many = profile({("a.py", 1, f"f{i}"): 2 for i in range(20_000)})
        self.assertEqual(json.loads(self.output("top", "--json", stdin=many))["total"], 40_000)

    def test_stacks_are_called_estimates(self) -> None:
        self.assertRegex(self.output("info", stdin=ROBOT), "Stacks +estimates")

    def test_imports_stay_in_the_program(self) -> None:
        load, library = ("<frozen importlib._bootstrap>", 9, "load"), ("/app/arm.py", 1, "<module>")
        calls = (EXEC, MAIN, 91), (MAIN, load, 90), (load, EXEC, 90), (EXEC, library, 90)
        self.assertEqual(
            self.fold(profile({EXEC: 0, MAIN: 1, load: 0, library: 90}, *calls), "--own-code"),
            ["main (robot.py) 1", "main (robot.py);<module> (arm.py) 90"],
        )

    def test_a_fresh_profile_agrees_with_pstats(self) -> None:
        script = self.write("job.py", "import json\ndef f(n): return n and f(n - 1)\nf(50)\njson.dumps([1])\n")
        out = self.write("job.prof", "")
        self.assertEqual(self.execute([sys.executable, "-m", "cProfile", "-o", out, script]).status, 0)
        stats = pstats.Stats(os.path.join(self.folder, out)).stats  # type: ignore[attr-defined]
        times = [int(figures[2] * 1e9 + 0.5) for figures in stats.values()]
        top = json.loads(self.output("top", "--json", out))
        self.assertEqual(top["total"], sum(times))
        self.assertEqual(
            {f["name"]: f["self"] for f in top["functions"]}["f (job.py)"],
            next(time for function, time in zip(stats, times) if function[2] == "f"),
        )


class Names(CommandTest):
    def names(self, *functions: Function) -> List[str]:
        return [line[:-2] for line in self.fold(profile(dict.fromkeys(functions, 1)))]

    def test_files_of_one_name(self) -> None:
        paths = "/x/arm/io.py", "/x/leg/io.py", "/1/a/b/c/d.py", "/2/a/b/c/d.py", "io.py"
        self.assertEqual(
            self.names(*((path, 1, "f") for path in paths)),
            ["f (1/a/b/c/d.py)", "f (2/a/b/c/d.py)", "f (arm/io.py)", "f (io.py)", "f (leg/io.py)"],
        )

    def test_packages(self) -> None:
        paths = "/v/lib/python3.9/site-packages/numpy/lib/io.py", "/x/arm/__init__.py"
        self.assertEqual(
            self.names(*((path, 1, "f") for path in paths)), ["f (arm/__init__.py)", "f (numpy/lib/io.py)"]
        )

    def test_namesakes_in_one_file(self) -> None:
        self.assertEqual(self.names(("a.py", 3, "für"), ("a.py", 9, "für")), ["für (a.py:3)", "für (a.py:9)"])

    def test_built_ins_lose_their_address(self) -> None:
        self.assertEqual(
            self.names(("~", 0, "<built-in method __new__ of type object at 0x7f10>"), EXEC),
            ["__new__ of type object (built-in)", "exec (built-in)"],
        )

    def test_a_comparison_survives_moves_and_edits(self) -> None:
        before = self.write("before", profile({("/old/robot.py", 3, "walk"): 10}))
        after = self.write("after", profile({WALK: 30}))
        rows = json.loads(self.output("top", "--json", "--base", before, after))["functions"]
        self.assertEqual([row["name"] for row in rows], ["walk (robot.py)"])


class Lines(CommandTest):
    def test_a_function_is_at_its_first_line(self) -> None:
        rows = json.loads(self.output("top", "--lines", "--json", stdin=ROBOT))["lines"]
        self.assertIn(
            {"file": "/app/robot.py", "line": 8, "function": "walk (robot.py)", "self": 20, "total": 3320}, rows
        )

    def test_own_code(self) -> None:
        self.assertEqual(
            self.fold(ROBOT, "--own-code"), ["main (robot.py) 1001", "main (robot.py);walk (robot.py) 3320"]
        )

    def test_own_code_goes_by_the_whole_path(self) -> None:
        mine, theirs = ("/app/queue.py", 1, "put"), ("/v/site-packages/six.py", 1, "get")
        text = profile({MAIN: 0, mine: 1, theirs: 2}, (MAIN, mine, 3), (mine, theirs, 2))
        self.assertEqual(self.fold(text, "--own-code"), ["main (robot.py);put (queue.py) 3"])


class Damage(CommandTest):
    def assert_refused(self, content: bytes, *phrases: str) -> None:
        result = self.ncflame("fold", "--format", "cprofile", stdin=content)
        self.assert_fails(result, "cProfile data, byte ", *phrases)

    def test_every_cut(self) -> None:
        whole = profile({MAIN: 1})
        for length in range(1, len(whole)):
            self.assert_refused(whole[:length], "cut off")

    def test_code_is_not_decoded(self) -> None:
        self.assert_refused(marshal.dumps({("a", 1, compile("1", "a", "eval")): 1}), "0x63", "a string")

    def test_deeper_nesting(self) -> None:
        self.assert_refused(b"{" + b")\3" * 100_000, "byte 3: ", "a string")

    def test_a_tuple_of_another_length(self) -> None:
        self.assert_refused(marshal.dumps({MAIN: (1, 1)}), "length 2", "5 items")

    def test_references(self) -> None:
        self.assert_refused(b"{)\3r\0\0\0\0", "has not come yet")
        self.assert_refused(b"{\xa9\3r\0\0\0\0", "a string")
        callers: Dict[Function, None] = {}
        self.assert_refused(marshal.dumps({f: (1, 1, 1.0, 1.0, callers) for f in OWN}), "a dictionary")

    def test_numbers(self) -> None:
        self.assert_refused(marshal.dumps({MAIN: (1 << 80, 1, 1.0, 1.0, {})}), "75 bits")
        for time in (float("nan"), 1e10):
            self.assert_refused(marshal.dumps({MAIN: (1, 1, time, 1.0, {})}), "2^63")

    def test_two_profiles_in_one_file(self) -> None:
        self.assert_refused(ROBOT * 2, f"byte {len(ROBOT)}: more follows")

    def test_a_negative_time_warns(self) -> None:
        result = self.ncflame("fold", stdin=profile({MAIN: 5, WALK: -2}))
        self.assertEqual(result.out, "main (robot.py) 5\n")
        self.assertIn("1 negative time", result.err)

    def test_an_empty_profile(self) -> None:
        self.assert_fails(self.ncflame("fold", stdin=b"\xfb0"), "no samples")
