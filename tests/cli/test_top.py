"""The function table, and the options that select samples, as seen through it."""

import json
from typing import Any, Dict, List, Tuple

from harness.command import CommandTest
from harness.profiles import ROBOT, frame_line, perf_sample


class TopTest(CommandTest):
    def top(self, profile: str, *options: str) -> Any:
        return json.loads(self.output("top", "--json", *options, stdin=profile))

    def costs(self, profile: str, *options: str) -> Dict[str, Tuple[float, float]]:
        functions = self.top(profile, *options)["functions"]
        return {each["name"]: (each["self"], each["total"]) for each in functions}

    def rows(self, profile: str, *options: str) -> List[List[str]]:
        lines = self.output("top", *options, stdin=profile).splitlines()
        return [line.split() for line in lines[3:]]


def in_modules(weight: int, *frames: str) -> str:
    """A sample whose frames, from the root on, are written "name@module"."""
    header = perf_sample("main", weight).split("\n")[0]
    lines = (frame_line(*frame.replace("@", "@/lib/").split("@")) for frame in reversed(frames))
    return f"{header}\n{''.join(lines)}\n"


class Warnings(TopTest):
    def test_the_worst_is_on_the_first_line(self) -> None:
        lines = self.output("top", stdin="main;[unknown] 60\nmain;work 40\n").splitlines()
        self.assertIn("; warning: 60.0% of the weight is under unknown symbols", lines[0])
        self.assertNotIn("warning", self.output("top", stdin=ROBOT))


class SharedNames(TopTest):
    LIGHT = in_modules(10, "main@app", "init@liba.so")
    HEAVY = in_modules(90, "main@app", "init@libb.so")

    def modules(self, profile: str, *options: str) -> Tuple[str, List[str]]:
        functions = self.top(profile, *options)["functions"]
        init = next(each for each in functions if each["name"] == "init")
        return init["module"], init["other_modules"]

    def test_the_heaviest_module_is_named_and_the_others_are_counted(self) -> None:
        for profile in (self.LIGHT + self.HEAVY, self.HEAVY + self.LIGHT):
            self.assertEqual(self.rows(profile)[0][-3:], ["init", "(libb.so", "+1)"])
            self.assertEqual(self.modules(profile), ("libb.so", ["liba.so"]))
            table = self.output("print", "--view", "functions", stdin=profile)
            self.assertRegex(table, r"init +libb\.so \+1")
            self.assertRegex(self.output("print", "--view", "tree", stdin=profile), "init +libb")

    def test_a_process_is_not_the_function_of_its_name(self) -> None:
        profile = perf_sample("main;app", 3) + perf_sample("main;other", 7)
        costs = self.costs(profile)
        self.assertEqual((costs["app"], costs["app (process)"]), ((3, 3), (0, 10)))
        self.assertEqual(self.output("fold", stdin=profile), "app;main;app 3\napp;main;other 7\n")

    def test_a_zoom_takes_a_process_by_either_name(self) -> None:
        for leaf in "app", "other":
            for name in "app", "app (process)":
                picture = self.output("print", "--zoom", f"{name};main", stdin=perf_sample(f"main;{leaf}"))
                self.assertIn(f"{leaf} 100%", picture)

    def test_recursion_adds_no_weight(self) -> None:
        deep = in_modules(10, "main@app", *["init@liba.so"] * 20)
        self.assertEqual(self.modules(deep + self.HEAVY), ("libb.so", ["liba.so"]))

    def test_only_what_the_filters_keep_counts(self) -> None:
        profile = self.LIGHT + in_modules(90, "other@app", "init@libb.so")
        self.assertEqual(self.modules(profile, "--ignore", "other"), ("liba.so", []))


class Table(TopTest):
    def test_the_most_self_weight_comes_first(self) -> None:
        self.assertEqual(
            self.rows(ROBOT, "--limit", "3"),
            [
                ["40", "40.0%", "40", "40.0%", "resize"],
                ["35", "35.0%", "35", "35.0%", "checksum"],
                ["10", "10.0%", "25", "25.0%", "decode"],
            ],
        )

    def test_sorting_by_total(self) -> None:
        self.assertEqual(list(self.costs(ROBOT, "--sort", "total"))[:3], ["robot", "main", "frame"])

    def test_text_is_limited_by_default_and_json_is_not(self) -> None:
        many = "".join(f"f{i} {i + 1}\n" for i in range(50))
        self.assertEqual(len(self.rows(many)), 20)
        self.assertEqual(len(self.rows(many, "--limit", "0")), 50)
        self.assertEqual(len(self.costs(many)), 50)
        self.assertEqual(list(self.costs(many, "--limit", "2")), ["f49", "f48"])

    def test_a_search_narrows_the_rows_but_not_the_total(self) -> None:
        self.assertEqual(list(self.costs(ROBOT, "--search", "^w")), ["walk", "worker"])
        self.assertEqual(self.top(ROBOT, "--search", "^w")["total"], 100)

    def test_perf_gives_counts_and_modules(self) -> None:
        profile = perf_sample("main;spin", 300) * 2 + perf_sample("main", 400)
        self.assertEqual(self.rows(profile)[0], "600 60.0% 600 60.0% 2 spin (app)".split())
        table = self.top(profile)
        self.assertEqual((table["unit"], table["total"]), ("cycles", 1000))
        self.assertEqual(table["functions"][0]["self_samples"], 2)
        self.assertEqual(self.costs(profile, "--by-module")["[app]"], (1000, 1000))

    def test_filters_are_named_with_what_they_keep(self) -> None:
        self.assertIn("focus plan keeps 15.0%", self.output("top", "--focus", "plan", stdin=ROBOT))

    def test_a_filter_that_leaves_nothing_warns(self) -> None:
        result = self.ncflame("top", "--json", "--focus", "absent", stdin=ROBOT)
        self.assertEqual((result.status, json.loads(result.out)["functions"]), (0, []))
        self.assertIn("the filters leave nothing", result.err)


class Json(TopTest):
    def test_recursion_is_counted_once(self) -> None:
        self.assertEqual(self.costs("a;b;a;a 3\na;b 4\n"), {"a": (3, 7), "b": (4, 7)})

    def test_what_folded_stacks_cannot_tell_is_null(self) -> None:
        table = self.top("a 1\n")
        self.assertIsNone(table["unit"])
        self.assertIsNone(table["functions"][0]["self_samples"])

    def test_weights_are_exact(self) -> None:
        self.assertEqual(self.top("a 9007199254740993\n")["total"], 9007199254740993)
        self.assertEqual(self.top("a 0.125\nb 2\n")["total"], 2.125)

    def test_any_name_makes_valid_json(self) -> None:
        names = ['say "hi"', "back\\slash", "\033[2J", "解析"]
        self.assertCountEqual(self.costs("".join(f"{name} 1\n" for name in names)), names)
        self.assertEqual(list(self.costs("bad\udcff 1\n")), ["bad\\xff"])


class Idle(TopTest):
    ARM64 = "__secondary_switched;secondary_start_kernel;cpu_startup_entry;do_idle;cpu_do_idle"
    X86 = "secondary_startup_64_no_verify;start_secondary;cpu_startup_entry;do_idle;intel_idle"

    def assert_idle(self, busy: str, idle: str) -> None:
        self.assertEqual(self.top(busy + idle)["total"], 10)
        self.assertEqual(self.top(busy + idle, "--no-idle")["total"], 1)

    def test_the_idle_task_is_dropped_on_any_architecture(self) -> None:
        for stack in self.ARM64, self.X86, "[unknown]":
            with self.subTest(stack):
                idle = perf_sample(stack, 9, comm="swapper", ids="0/0")
                self.assert_idle(perf_sample("main"), idle)

    def test_in_folded_stacks_it_is_known_by_its_name_or_its_loop(self) -> None:
        marked = self.ARM64.replace(";", "_[k];")
        for stack in self.ARM64, marked, "swapper;x", "swapper/3;x", "swapper-0/0;x":
            with self.subTest(stack):
                self.assert_idle("app;main 1\n", f"{stack} 9\n")

    def test_programs_with_like_names_are_not_idle(self) -> None:
        profile = "swapper-daemon;main 1\napp;swapper 1\napp;do_idle 1\n"
        self.assertEqual(self.top(profile, "--no-idle")["total"], 3)
