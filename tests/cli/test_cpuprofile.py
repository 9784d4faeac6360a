"""V8's .cpuprofile, and what the JSON readers share."""

import gzip
import itertools
import json
from typing import Any, Dict, List

from harness.command import CommandTest
from harness.json_profiles import CALLBACK, EMIT, IDLE, MAIN, NODES, ROUTE, Json, cpuprofile, node

TOP = "(anonymous) (app.js:1)"
STACKS = [
    f"{TOP};route (app.js) 3000000",
    f"{TOP};route (app.js);emit (node:events) 1000000",
    f"{TOP};route (app.js);emit (node:events);(anonymous) (app.js:20) 1000000",
    f"{TOP};route (app.js);parse (qs/lib/index.js) 1000000",
    "(idle) 2000000",
]
TEXT = json.dumps(cpuprofile())


class V8Test(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("yajl")

    def stacks(self, profile: Json, *options: str) -> List[str]:
        return self.fold(json.dumps(profile), *options)

    def leaves(self, profile: Json, *options: str) -> Dict[str, int]:
        pairs = (line.split(";")[-1].rsplit(" ", 1) for line in self.stacks(profile, *options))
        return {name.split()[0]: int(weight) // 1000 for name, weight in pairs}

    def report(self, *arguments: str, text: str = TEXT) -> Any:
        return json.loads(self.output(*arguments, "--json", stdin=text))


class Reading(V8Test):
    def test_stacks_and_their_times(self) -> None:
        self.assertEqual(self.fold(TEXT), STACKS)
        self.assertRegex(self.output("info", stdin=TEXT), r"(?s)cpuprofile.*wall.*Samples +8\n")

    def test_idle_time_can_be_dropped(self) -> None:
        self.assertEqual(self.fold(TEXT, "--no-idle"), STACKS[:-1])
        self.assertIn("waited for its next event", self.output("info", stdin=TEXT))

    def test_a_range_of_time(self) -> None:
        self.assertEqual(self.fold(TEXT, "--time", "0%-40%"), STACKS[:1])

    def test_a_sample_lasts_until_the_next(self) -> None:
        profile = cpuprofile([ROUTE, EMIT, IDLE], timeDeltas=[900, 10, 200], endTime=5_004_110)
        self.assertEqual(self.leaves(profile), {"route": 10, "emit": 200, "(idle)": 3000})

    def test_a_negative_delta_puts_its_sample_earlier(self) -> None:
        profile = cpuprofile([ROUTE, EMIT, IDLE], timeDeltas=[0, 1000, -300])
        self.assertEqual(self.leaves(profile), {"route": 700, "(idle)": 300, "emit": 3000})

    def test_a_clock_that_jumps_far_back_adds_no_time(self) -> None:
        deltas = [0] + [1000] * 199 + [-199_000] + [1000] * 199
        profile = cpuprofile([ROUTE] * 400, timeDeltas=deltas, endTime=5_200_000)
        self.assertEqual(self.leaves(profile), {"route": 200_000})

    def test_over_a_million_samples_with_and_without_their_times(self) -> None:
        self.need_real_processor("this takes too long")
        profile = cpuprofile([ROUTE, IDLE] * 600_000)
        for options in [(), ("--time", "0%-100%")]:
            self.assertEqual(self.leaves(profile, *options), {"route": 6e8, "(idle)": 6e8})

    def test_parents_in_place_of_children(self) -> None:
        nodes = [node(90, "leaf", parent=40), node(40, "main", parent=1), node(1, "(root)")]
        self.assertEqual(self.stacks(cpuprofile([90], nodes=nodes)), ["main;leaf 1000000"])

    def test_counts_alone(self) -> None:
        nodes = [node(1, "(root)", children=[2]), node(2, "main", hitCount=7)]
        self.assertEqual(self.stacks({"nodes": nodes}), ["main 7"])

    def test_the_older_form(self) -> None:
        leaf = {"id": 3, "functionName": "", "url": "/a.js", "lineNumber": 4, "hitCount": 2}
        main = {"children": [leaf], "id": 2, "functionName": "main", "hitCount": 1}
        head = {"functionName": "(root)", "id": 1, "hitCount": 0, "children": [main]}
        profile = {"head": head, "samples": [2, 3, 3], "timestamps": [5000, 5001, 5002]}
        self.assertEqual(self.stacks(profile), ["main 1000", "main;(anonymous) (a.js:4) 2000"])

    def test_files_of_one_name_are_told_apart(self) -> None:
        nodes = [node(2, "f", "/x/a/util.js", 1), node(3, "f", "/x/b/util.js", 1)]
        self.assertEqual(
            self.stacks(cpuprofile([2, 3], nodes=nodes)),
            ["f (a/util.js) 1000000", "f (b/util.js) 1000000"],
        )

    def test_a_function_that_moved_is_still_compared(self) -> None:
        for name, url, line in [("before", "/old/a.js", 3), ("after", "/new/a.js", 9)]:
            self.write(name, json.dumps(cpuprofile([2] * line, nodes=[node(2, "f", url, line)])))
        result = self.ncflame("fold", "--base", "before", "after")
        self.assertEqual(result.out, "f (a.js) 3000000 9000000\n")

    def test_a_profile_from_node(self) -> None:
        self.need("node")
        script = "function spin() { for (const end = Date.now() + 100; Date.now() < end;); } spin()"
        self.execute(["node", "--cpu-prof", "--cpu-prof-name=out", self.write("a.js", script)])
        text = self.read("out")
        functions = self.report("top", text=text)["functions"]
        self.assertIn("spin (a.js)", [row["name"] for row in functions])
        counted = sum(row["self_samples"] for row in functions)
        self.assertEqual(counted, len(json.loads(text)["samples"]))


class Lines(V8Test):
    def test_ticks_share_out_a_function(self) -> None:
        rows = self.report("top", "--lines")["lines"]
        found = {
            (row["file"], row["line"]): row["self"]
            for row in rows
            if row["function"] == "route (app.js)"
        }
        path = "/srv/my shop/app.js"
        self.assertEqual(found, {(path, 10): 0, (path, 11): 1e6, (path, 12): 2e6})

    def test_own_code_takes_the_cost_of_node_and_packages(self) -> None:
        self.assertEqual(
            self.fold(TEXT, "--own-code", "--no-idle"),
            [
                f"{TOP};route (app.js) 5000000",
                f"{TOP};route (app.js);(anonymous) (app.js:20) 1000000",
            ],
        )


class Text(V8Test):
    def test_keys_in_any_order(self) -> None:
        for order in itertools.permutations(["nodes", "samples", "timeDeltas"]):
            profile = {**dict.fromkeys(order), **cpuprofile()}
            self.assertEqual(self.stacks(profile), STACKS)
        self.assertEqual(self.fold(json.dumps(cpuprofile(), sort_keys=True, indent=1)), STACKS)

    def test_samples_that_come_first_and_are_many(self) -> None:
        profile = {"samples": None, **cpuprofile([IDLE] * 100_000)}
        self.assertEqual(self.stacks(profile), ["(idle) 100000000000"])

    def test_encodings_and_compression(self) -> None:
        self.need_part("zlib")
        for content in [gzip.compress(TEXT.encode()), TEXT.encode("utf-16"), "\ufeff" + TEXT]:
            self.assertEqual(self.fold(content), STACKS)

    def test_a_line_may_pass_16_mib(self) -> None:
        self.assertEqual(self.stacks(cpuprofile(title="x" * (17 << 20))), STACKS)

    def test_the_limit_of_nesting(self) -> None:
        def nested(depth: int) -> str:
            return f'{TEXT[:-1]}, "more": {"[" * (depth - 1)}{"]" * (depth - 1)}}}'

        self.assertEqual(self.fold(nested(4096)), STACKS)
        self.assert_fails(self.ncflame("fold", stdin=nested(4097)), "byte", "4,096 levels")


class Damage(V8Test):
    def refuses(self, profile: Json, *phrases: str) -> None:
        self.assert_fails(self.ncflame("fold", stdin=json.dumps(profile)), *phrases)

    def test_a_cut(self) -> None:
        for length in range(40, len(TEXT), 97):
            result = self.ncflame("fold", stdin=TEXT[:length])
            self.assert_fails(result, f"V8 profile, byte {length}: cut off")

    def test_bad_syntax(self) -> None:
        result = self.ncflame("fold", stdin=TEXT[:-1] + "?}")
        self.assert_fails(result, f"V8 profile, byte {len(TEXT)}: not valid JSON: invalid char")
        self.assert_fails(self.ncflame("fold", stdin=TEXT * 2), "trailing garbage")

    def test_values_of_the_wrong_type(self) -> None:
        self.refuses(cpuprofile(nodes={}), "V8 profile, byte 11", '"nodes" must be an array')
        for sample in [-1, 1.5, 2**32, None, "x", [1]]:
            self.refuses(cpuprofile([sample]), 'item of "samples" must be a whole number')

    def test_lists_of_different_lengths(self) -> None:
        self.refuses(cpuprofile(timeDeltas=[1]), '"timeDeltas": 1 time for 8 samples')

    def test_a_time_out_of_range(self) -> None:
        self.refuses(cpuprofile([IDLE], timeDeltas=[1e300]), "a time is out of range")

    def test_nodes_that_make_no_tree(self) -> None:
        self.refuses(cpuprofile([IDLE, 99]), "profile, sample 2: there is no node with the id 99")
        for extra, phrase in [
            (node(MAIN, "again"), "a second node has the id 3"),
            (node(9, "f", children=[CALLBACK]), "node 9: node 6 has two parents"),
            (node(9, "f", children=[9]), "node 9 is among its own children"),
            ({"callFrame": {}}, 'a node has no "id"'),
        ]:
            self.refuses(cpuprofile([9], nodes=[*NODES, extra]), phrase)


class WithoutParser(CommandTest):
    def test_the_package_is_named(self) -> None:
        if self.has_part("yajl"):
            self.skipTest("this build is with yajl")
        self.assert_fails(self.ncflame("fold", stdin=TEXT), "V8 profile", "libyajl-dev")
