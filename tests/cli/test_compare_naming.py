"""Comparisons whose sides different tools named: `perf script`, its folded forms and ncflame."""

import itertools
import json
import re
from typing import Dict, List, Tuple

from harness.command import CommandTest
from harness.profiles import frame_line
from harness.recording import need_perf

NOTE = "the sides name frames differently"
Stacks = Dict[str, int]

# One program as perf names it, where "*" marks an inlined frame, and as ncflame does.
BY_PERF = "_start;__libc_start_main_impl*;main;"
PERF: Stacks = {
    BY_PERF + "sort<Cmp>*;operator()*": 300,
    BY_PERF + "load;__GI___libc_malloc*;_int_malloc": 200,
    BY_PERF + "load;__memcpy_avx*": 400,
    BY_PERF + "Pool<void ()>::run;step*": 500,
    "[unknown];deep": 100,
}
BY_NCFLAME = "_start;__libc_start_main@@GLIBC_2.34;main;"
NCFLAME: Stacks = {
    BY_NCFLAME + "std::sort<Cmp>;(anonymous namespace)::Cmp::operator()": 300,
    BY_NCFLAME + "load;malloc;_int_malloc": 200,
    BY_NCFLAME + "load;__memmove_avx": 400,
    BY_NCFLAME + "Pool<void ()>::run;step": 500,
    "[truncated];deep": 100,
}

PROGRAM = r"""
#include <algorithm>
#include <ctime>
#include <functional>
#include <map>
#include <string>
#include <vector>
namespace {
struct ByLength {
    bool operator()(const std::string &a, const std::string &b) const {
        return a.size() == b.size() ? a < b : a.size() < b.size();
    }
};
}
int main()
{
    std::function<size_t()> round = [] {
        std::map<std::string, int> counts;
        std::vector<std::string> words;
        for (int i = 0; i < 5000; i++) {
            words.push_back("a rather long word " + std::to_string(i * 7919 % 4001));
            counts[words.back()]++;
        }
        std::sort(words.begin(), words.end(), ByLength());
        return counts.size();
    };
    while (clock() < CLOCKS_PER_SEC / 4 && round())
        continue;
}
"""


def as_text(stacks: Stacks) -> str:
    def line(name: str) -> str:
        if name == "[unknown]":
            return frame_line(name, name)
        return frame_line(name[:-1], "inlined") if name.endswith("*") else frame_line(name)

    def sample(stack: str) -> str:
        return "app 42 5.000001: 1 cycles: \n" + "".join(map(line, stack.split(";")[::-1])) + "\n"

    return "".join(sample(stack) * count for stack, count in stacks.items())


def as_folded(stacks: Stacks) -> str:
    return "".join(f"app;{stack.replace('*', '')} {count}\n" for stack, count in stacks.items())


def cut_at_parentheses(folded: str) -> str:
    """As stackcollapse-perf.pl writes names."""
    return re.sub(r"\((?!anonymous namespace\))[^;\n]*?(?=;| \d+$)", "", folded, flags=re.M)


class NamingTest(CommandTest):
    def changes(self, before: str, after: str) -> Tuple[int, Dict[str, Tuple[int, int]]]:
        """The gate's status, and the totals of the functions whose self or total differs."""
        result = self.ncflame("top", "--json", "--fail-above", "1", "--base", before, after)
        self.assertIn(result.status, (0, 3), result.err)
        if result.status == 0:
            self.assertNotIn("; see ", self.ncflame("top", "--base", before, after).out)
        return result.status, {
            row["name"]: (row["before"]["total"], row["after"]["total"])
            for row in json.loads(result.out)["functions"]
            if any(row["before"][key] != row["after"][key] for key in ("self", "total"))
        }


class StoredText(NamingTest):
    def perf_forms(self, stacks: Stacks) -> List[str]:
        return [
            self.write("perf.txt", as_text(stacks)),
            self.write("perf.folded", as_folded(stacks)),
            self.write("script.folded", cut_at_parentheses(as_folded(stacks))),
        ]

    def test_all_forms_are_unchanged(self) -> None:
        physical = {re.sub(r";(std::sort.*|step)", "", key): n for key, n in NCFLAME.items()}
        forms = self.perf_forms(PERF) + [
            self.write("own.folded", as_folded(NCFLAME)),
            self.write("no-inline.txt", as_text(physical)),
        ]
        for pair in itertools.permutations(forms, 2):
            with self.subTest(pair):
                self.assertEqual(self.changes(*pair), (0, {}))

    def test_the_output_says_what_was_done(self) -> None:
        own = self.write("own.folded", as_folded(NCFLAME))
        result = self.ncflame("top", "--base", self.write("perf.folded", as_folded(PERF)), own)
        self.assertIn(f"{NOTE}: 4 matched by another spelling, 4 counted in their", result.err)

    def assert_found(self, stack: str, count: int, name: str, totals: Tuple[int, int]) -> None:
        after = self.write("own.folded", as_folded({**NCFLAME, BY_NCFLAME + stack: count}))
        for before in self.perf_forms(PERF):
            with self.subTest(before):
                status, changes = self.changes(before, after)
                self.assertEqual((status, changes.get(name)), (3, totals))
                self.assertNotIn("std::sort<Cmp>", changes)

    def test_growth_is_found_under_another_spelling(self) -> None:
        self.assert_found("load;malloc;_int_malloc", 900, "malloc", (200, 900))

    def test_a_new_function_keeps_its_name(self) -> None:
        self.assert_found("verify", 700, "verify", (0, 700))

    def test_growth_of_an_alias_is_found_in_its_caller(self) -> None:
        self.assert_found("load;__memmove_avx", 780, "load", (600, 980))

    def test_a_frame_that_perf_names_after_its_host(self) -> None:
        before = {
            "_start;main;sort<Cmp>*;less*": 300,
            "_start;main;sort<Cmp>*;main": 400,
        }
        after = self.write("own.folded", as_folded({"_start;main;std::sort<Cmp>;Cmp::less": 700}))
        for form in self.perf_forms(before):
            self.assertEqual(self.changes(form, after), (0, {}))

    def test_a_function_that_is_both_called_and_inlined(self) -> None:
        physical = {re.sub(r";(std::sort.*|step)", "", key): n for key, n in NCFLAME.items()}
        plain = self.write("plain", as_text({**physical, BY_NCFLAME + "walk": 50, BY_NCFLAME + "walk;erase": 100}))
        own = self.write("own", as_folded({**NCFLAME, BY_NCFLAME + "walk;erase": 140, BY_NCFLAME + "walk": 10}))
        self.assertEqual(self.changes(plain, own), (0, {}))

    def test_stacks_that_only_one_side_unwinds(self) -> None:
        cut = {**PERF, BY_PERF + "load;__GI___libc_malloc*;_int_malloc": 50, "_int_malloc": 150}
        own = self.write("own.folded", as_folded(NCFLAME))
        for form in self.perf_forms(cut):
            self.assertEqual(self.changes(form, own), (0, {}))
            self.assertEqual(self.changes(own, form), (0, {}))

    def test_code_that_only_one_side_names_and_unwinds(self) -> None:
        own = {**NCFLAME, BY_NCFLAME + "clock;__vdso_clock_gettime": 100}
        pair = self.write("own", as_folded(own)), self.write("perf", as_folded({**PERF, "[[vdso]]": 100}))
        self.assertEqual(self.changes(*pair), (0, {}))
        self.assertEqual(self.changes(*reversed(pair)), (0, {}))

    def test_time_that_moved_is_found_although_the_total_stayed(self) -> None:
        moved = {BY_NCFLAME + "Pool<void ()>::run;step": 400, "[truncated];deep": 200}
        after = self.write("own.folded", as_folded({**NCFLAME, **moved}))
        for before in self.perf_forms(PERF):
            status, changes = self.changes(before, after)
            self.assertEqual((status, changes.get("deep")), (3, (100, 200)))

    def test_sides_that_are_named_alike_stay_whole(self) -> None:
        before = self.write("a", as_text({"_start;main;step*;old": 500}))
        after = self.write("b", as_text({"_start;main;step*;new": 500}))
        self.assertEqual(self.changes(before, after), (3, {"old": (500, 0), "new": (0, 500)}))

    def test_fold_keeps_the_names(self) -> None:
        before = self.write("perf.folded", as_folded(PERF))
        folded = self.output("fold", "--base", before, self.write("own", as_folded(NCFLAME)))
        self.assertIn("load;__memcpy_avx 400 0\n", folded)
        self.assertIn("load;__memmove_avx 0 400\n", folded)


class RealRecording(NamingTest):
    def test_all_forms_are_unchanged(self) -> None:
        need_perf(self)
        self.need("c++")
        self.need_part("elfutils")
        self.need_real_processor("the program is built for the host")
        self.write("app.cc", PROGRAM)
        made = self.shell(
            "c++ -O2 -g -o app app.cc"
            " && perf record -q -N -e cpu-clock -F 997 --call-graph dwarf -o perf.data ./app"
            " && perf script -i perf.data > text && perf script -i perf.data --no-inline > plain"
            " && ncflame fold text > text.folded && ncflame fold perf.data > own.folded"
            " && ncflame export -o own.pb.gz perf.data"
        )
        self.assertEqual(made.status, 0, made.err)
        self.assertNotEqual(self.read("text.folded"), self.read("own.folded"))
        self.write("script.folded", cut_at_parentheses(self.read("text.folded")))
        forms = ["perf.data", "text", "plain", "own.pb.gz"]
        forms += ["text.folded", "own.folded", "script.folded"]
        for pair in itertools.permutations(forms, 2):
            with self.subTest(pair):
                self.assertEqual(self.changes(*pair), (0, {}))
