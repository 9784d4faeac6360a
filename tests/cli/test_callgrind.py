"""Callgrind files: their syntax, and the stacks that are inferred from their calls."""

import json
from typing import Dict

from harness.events import EventsTest


def function(name: str, cost: int, calls: Dict[str, int] = {}) -> str:
    lines = (f"cfn={callee}\ncalls=1 1\n1 {spent}\n" for callee, spent in calls.items())
    return f"fn={name}\n1 {cost}\n" + "".join(lines)


def graph(*functions: str) -> str:
    return "events: Ir\n" + "".join(functions)


RUN = """\
# callgrind format
version: 1
creator: callgrind-3.22.0
pid: 70
cmd:  ./app -c a;b 3
part: 1
thread: 1
positions: instr line
events: Ir Dr
summary: 999

ob=(1) /bin/app
fl=(1) app.c
fn=(1) main
0x4000 10 5 1
fi=(2) inline.h
+4 -2 0x3
jfn=(3) a;b
jcnd=1/2 +8 *
* *
fe=(1)
cob=(2) /lib/libc.so.6
cfi=(3) copy.c
cfn=(2) copy
calls=2 0x7000 1
+1 * 20 8
cfn=(3)
calls=1 +9 *
* * 4

fn=(3)
+2 +1 4

ob=(2)
fl=(3)
fn=(2)
0x7000 1 20 8

totals: 32 9
"""
STACKS = ["main 8", "main;a:b 4", "main;copy 20"]


class Syntax(EventsTest):
    def test_compressed_names_and_positions(self) -> None:
        self.assertEqual(self.fold(RUN), STACKS)

    def test_other_event(self) -> None:
        self.assertEqual(self.fold(RUN, "--event", "Dr"), ["main 1", "main;copy 8"])

    def test_units(self) -> None:
        timed = "event: sysTime : sysTime (elapsed us)\nevents: sysTime\nfn=a\n1 2\n"
        for text, unit in (RUN, "instructions"), (timed, "microseconds"):
            self.assertEqual(json.loads(self.ncflame("info", "--json", stdin=text).out)["unit"], unit)

    def test_objects_are_modules(self) -> None:
        self.assertEqual(self.fold(RUN, "--by-module"), ["[app] 12", "[app];[libc.so.6] 20"])

    def test_parts_have_their_own_columns_and_threads(self) -> None:
        both = RUN + "part: 2\nthread: 2\npositions: line\nevents: Dr Ir\nfn=(2)\n1 1 7\ntotals: 1\n"
        self.assertEqual(self.fold(both), ["copy 7"] + STACKS)
        self.assertEqual(self.fold(both, "--thread", "app 70/2"), ["copy 7"])

    def test_call_that_began_in_an_earlier_part(self) -> None:
        self.assertEqual(self.fold(RUN.replace("calls=2", "calls=0")), STACKS)

    def test_pasted_from_a_terminal(self) -> None:
        self.assertEqual(self.fold("$ cat out\n" + RUN.replace("\n", " \r\n\r\n")), STACKS)

    def test_cut_off(self) -> None:
        result = self.ncflame("fold", stdin=RUN[: RUN.index("0 8\n\ntotals")])
        self.assertEqual(result.out.splitlines(), STACKS[:2])
        self.assertIn("cut off", result.err)

    def test_wrong_totals(self) -> None:
        self.assertIn("do not add up", self.ncflame("fold", stdin=RUN.replace(": 32", ": 33")).err)

    def test_undefined_name(self) -> None:
        self.assert_fails(self.ncflame("fold", stdin=graph("fn=(7)\n")), "line 2", "(7)")

    def test_an_object_or_file_may_lack_its_name(self) -> None:
        text = graph("ob=(1) /bin/app\nfn=f\n1 1\ncob=(2)\ncfi=(3)\ncfn=g\ncalls=1 1\n1 2\n")
        text += "ob=(2)\nfl=(3)\nfn=g\n1 2\n"
        self.assertEqual(self.fold(text, "--strict"), ["f 1", "f;g 2"])

    def test_negative_costs_are_reported(self) -> None:
        text = "events: Time Memory\nfn=f\n1 5 -64\n-1 1 -0x10\n2 1 -0\n3 1 8\n"
        result = self.ncflame("fold", "--event", "Memory", stdin=text)
        self.assertEqual((result.status, result.out), (0, "f 8\n"))
        self.assertIn("2 negative costs of Memory", result.err)
        self.assertNotIn("of Time", result.err)

    def test_overflow(self) -> None:
        self.assert_fails(self.ncflame("fold", stdin=graph(function("a", 2**63) * 2)), "2^63")


class Stacks(EventsTest):
    def is_estimated(self, text: str) -> bool:
        return "estimate" in self.ncflame("info", stdin=text).out

    def test_cost_is_shared_in_proportion(self) -> None:
        text = graph(
            function("a", 0, {"mid": 75}),
            function("b", 0, {"mid": 25}),
            function("mid", 20, {"leaf": 80}),
            function("leaf", 80),
        )
        self.assertEqual(self.fold(text), ["a;mid 15", "a;mid;leaf 60", "b;mid 5", "b;mid;leaf 20"])
        self.assertTrue(self.is_estimated(text))

    def test_cycles_and_recursion(self) -> None:
        text = graph(
            function("main", 1, {"a": 9}),
            function("a", 2, {"b": 12}),
            function("b", 3, {"a": 5, "b'2": 4}),
            function("b'2", 4, {"b'2": 3}),
        )
        self.assertEqual(self.fold(text), ["main 1", "main;a 2", "main;a;b 3", "main;a;b;b 4"])

    def test_a_side_door_into_a_cycle_gets_only_what_its_call_cost(self) -> None:
        """As when a function imports something small late, after the program's large imports."""
        text = graph(
            function("top", 0, {"main": 310, "load": 100}),
            function("main", 300, {"lookup": 10}),
            function("load", 0, {"module": 100}),
            function("module", 0, {"lookup": 100}),
            function("lookup", 110, {"load": 0}),
        )
        stacks = ["top;load;module;lookup 100", "top;main 300", "top;main;lookup 10"]
        self.assertEqual(self.fold(text), stacks)

    def test_a_dropped_call_does_not_leave_its_cost_to_a_caller_outside(self) -> None:
        text = graph(
            function("top", 0, {"load": 100, "main": 10}),
            function("main", 0, {"lookup": 10}),
            function("load", 0, {"lookup": 10}),
            function("lookup", 110, {"module": 90}),
            function("module", 0, {"lookup": 90, "load": 0}),
        )
        self.assertEqual(self.fold(text), ["top;load;lookup 100", "top;main;lookup 10"])

    def test_cycle_without_a_root(self) -> None:
        text = graph(function("b", 3, {"a": 1}), function("a", 2, {"b": 4}))
        self.assertEqual(self.fold(text), ["a 2", "a;b 3"])

    def test_namesakes_in_other_files_are_other_functions(self) -> None:
        text = graph("fl=a.c\nfn=f\n1 1\ncfi=b.c\ncfn=f\ncalls=1 1\n1 2\nfl=b.c\n", function("f", 2))
        self.assertEqual(self.fold(text), ["f 1", "f;f 2"])

    def test_call_that_omits_the_file(self) -> None:
        text = graph("fl=a.c\n", function("f", 1, {"g": 2}), "fl=b.c\n", function("g", 2))
        self.assertEqual(self.fold(text), ["f 1", "f;g 2"])

    def test_whole_chains_give_true_stacks(self) -> None:
        rust = "<&'a T as Show<'a>>::fmt"
        text = graph(
            function("a'main", 1, {f"{rust}'a'main": 5}),
            function(f"{rust}'a'main", 2, {f"leaf'{rust}'a'main": 3}),
            function(f"leaf'{rust}'a'main", 3),
        )
        self.assertEqual(self.fold(text), ["main;a 1", f"main;a;{rust} 2", f"main;a;{rust};leaf 3"])
        self.assertFalse(self.is_estimated(text))

    def test_short_chains_still_give_estimates(self) -> None:
        text = graph(
            function("mid'a", 1, {"leaf'mid": 2}),
            function("mid'b", 1, {"leaf'mid": 2}),
            function("leaf'mid", 4),
        )
        self.assertTrue(self.is_estimated(text))

    def test_apostrophes_that_are_no_chain(self) -> None:
        text = graph(function("foldl'", 1, {"don't": 2}), function("don't", 2))
        self.assertEqual(self.fold(text), ["foldl' 1", "foldl';don't 2"])

    def test_astronomically_many_paths(self) -> None:
        rungs = [
            function(f"{side}{i}", 0, {f"l{i + 1}": 10**15, f"r{i + 1}": 10**15})
            for i in range(60)
            for side in "lr"
        ]
        text = graph(*rungs, function("l60", 10**15 + 1))
        self.assertEqual(self.fold(text, "--show-from", "l60"), [f"l60 {10**15 + 1}"])

    def test_one_name_in_very_many_objects(self) -> None:
        text = graph(*(f"ob={i}\n" + function("a", 1) for i in range(200_000)))
        self.assertEqual(self.fold(text), ["a 200000"])

    def test_depth_limit(self) -> None:
        chain = (function(f"f{i}", 1, {f"f{i + 1}": 70_000 - i}) for i in range(65_536))
        self.assert_fails(self.ncflame("fold", stdin=graph(*chain)), "65,536 frames")
