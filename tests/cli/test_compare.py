"""Comparisons on the command line: inputs, matching, normalising, verdicts, thresholds and SVG."""

import gzip
import json
import re
from typing import Any, Dict, List, Tuple
from xml.etree import ElementTree

from harness.command import CommandTest, Result
from harness.profiles import AFTER, BEFORE, SAMPLE_DATA, perf_sample, perf_timeline

COUNTS = ("--weights", "samples")
ONE_RUN = r"ncflame: warning: one run a side cannot tell a slower program from a slower machine;.*\n"
SVG = "{http://www.w3.org/2000/svg}"

PLANTED = {"undistort": "grew", "denoise": "gone", "check_bounds": "new", "compact_map": "new"}
SYNTHETIC = [("slow", "grew"), ("legacy", "gone"), ("guard", "new"), ("tuned", "shrank")]

Report = Dict[str, Any]


def scaled(profile: str, factor: float, only: str = "") -> str:
    """The profile with the weights of all stacks, or of those that end in `only`, multiplied."""
    weights = re.compile(rf"(?<={only} )\d+$", re.M)
    return weights.sub(lambda weight: str(round(int(weight[0]) * factor)), profile)


def stages(decode: int, resize: int, encode: int, factor: float = 1) -> str:
    """The checksum never changes."""
    changing = f"main;decode {decode}\nmain;resize {resize}\nmain;encode {encode}\n"
    return scaled(changing, factor) + "main;checksum 7000\n"


def flagged(report: Report) -> List[Tuple[str, str]]:
    rows = report["functions"]
    return [(row["name"], row["verdict"]) for row in rows if row["verdict"] != "noise"]


def totals(report: Report) -> Dict[str, Tuple[float, float]]:
    return {
        row["name"]: (row["before"]["total"], row["after"]["total"]) for row in report["functions"]
    }


class CompareTest(CommandTest):
    def pair(self, before: str = BEFORE, after: str = AFTER) -> List[str]:
        return ["--base", self.write("old", before), self.write("new", after)]

    def report(self, *arguments: str) -> Report:
        result = self.ncflame("top", "--json", *arguments)
        self.assertEqual(result.status, 0, result.err)
        report: Report = json.loads(result.out)
        return report

    def runs(self, before: List[str], after: List[str]) -> Report:
        bases = [f"--base={self.write(f'old{i}', run)}" for i, run in enumerate(before)]
        mains = [self.write(f"new{i}", run) for i, run in enumerate(after)]
        return self.report(*COUNTS, *bases, *mains)


class Recordings(CompareTest):
    """The demo robot's two builds, which differ by four planted changes."""

    def recordings(self) -> List[str]:
        return [
            gzip.decompress((SAMPLE_DATA / f"{name}.perf.gz").read_bytes()).decode()
            for name in ("before", "after")
        ]

    def assert_planted(self, *arguments: str) -> None:
        report = self.report(*arguments)
        self.assertEqual(dict(flagged(report)), PLANTED)
        self.assertEqual({row["name"] for row in report["functions"][:4]}, set(PLANTED))

    def test_the_planted_changes_rank_first(self) -> None:
        pair = self.pair(*self.recordings())
        for options in ([], ["--pid"], ["--tid"], ["--no-comm"], ["--normalize", "total"]):
            with self.subTest(options):
                self.assert_planted(*pair, *options)

    def test_text_without_pids(self) -> None:
        texts = [re.sub(r" \d+/(\d+) ", r" \1 ", text) for text in self.recordings()]
        self.assert_planted(*self.pair(*texts))
        self.assert_planted(*self.pair(*texts), "--tid")

    def test_folded_counts(self) -> None:
        texts = [re.sub(r" \d+ cpu-clock", " cpu-clock", text) for text in self.recordings()]
        for options in ([], ["--tid"]):
            folded = [self.output("fold", *options, stdin=text) for text in texts]
            self.assert_planted(*self.pair(*folded))

    def test_folded_periods_are_ranked_but_not_judged(self) -> None:
        folded = [self.output("fold", stdin=text) for text in self.recordings()]
        first = flagged(self.report(*self.pair(*folded)))[:4]
        self.assertEqual(dict(first), dict.fromkeys(PLANTED, "unknown"))

    def test_two_runs_of_one_build_flag_nothing(self) -> None:
        again = gzip.decompress((SAMPLE_DATA / "robot.perf.gz").read_bytes()).decode()
        self.assertEqual(flagged(self.report(*self.pair(self.recordings()[0], again))), [])

    def test_the_programs_share_a_short_module_name(self) -> None:
        self.assertIn("undistort  (robot_*)\n", self.output("top", *self.pair(*self.recordings())))


class Inputs(CompareTest):
    def test_diff_is_short_for_base(self) -> None:
        expected = self.output("print", *self.pair())
        self.assertEqual(self.output("diff", "old", "new"), expected)
        self.assertRegex(expected, "old 10,000 → new 11,000")

    def test_diff_needs_two_files(self) -> None:
        self.assert_fails(self.ncflame("diff", self.write("old", BEFORE)), status=2)

    def test_a_missing_base_is_named(self) -> None:
        self.assert_fails(self.ncflame("top", "--base", "absent", stdin=AFTER), "absent")

    def test_either_side_may_be_a_pipe(self) -> None:
        self.pair()
        for arguments, stdin in ((["--base", "-", "new"], BEFORE), (["--base", "old"], AFTER)):
            report = json.loads(self.output("top", "--json", *COUNTS, *arguments, stdin=stdin))
            self.assertEqual(flagged(report), SYNTHETIC)

    def test_two_columns_are_before_and_after(self) -> None:
        both = self.write("both", "main;a 1000 3000\nmain;b 500 0\nmain;c 2000 2000\n")
        self.assertEqual(flagged(self.report(*COUNTS, both)), [("a", "grew"), ("b", "gone")])

    def test_different_units_are_refused_with_both_named(self) -> None:
        pair = self.pair(perf_sample("main", 9), perf_sample("main", 9, event="cpu-clock"))
        self.assert_fails(self.ncflame("top", *pair), "cycles", "nanoseconds")

    def test_different_events_get_a_warning(self) -> None:
        texts = [perf_sample("main", 9, event=event) for event in ("cpu-clock", "task-clock")]
        result = self.ncflame("top", *self.pair(*texts))
        self.assertEqual(result.status, 0)
        self.assertRegex(result.err, "warning: different events.*cpu-clock.*task-clock")

    def durations_warned(self, before: str, after: str) -> bool:
        old = f"# cmdline : perf record {before}\n" + perf_timeline(["main"] * 3, 1)
        new = f"# cmdline : perf record {after}\n" + perf_timeline(["main"] * 3, 4)
        result = self.ncflame("top", *self.pair(old, new))
        self.assertEqual(result.status, 0)
        return bool(re.search("warning: the durations differ, 1.* 4", result.err))

    def test_different_durations_of_one_command_are_the_result(self) -> None:
        self.assertFalse(self.durations_warned("-g -o a ./old -a", "-F 99 -o b -- ./new -a"))

    def test_other_different_durations_get_a_warning(self) -> None:
        for line in ("-ag", "-F 99 --all-cpus", "--call-graph dwarf -p 7", "--pid=7"):
            with self.subTest(line):
                self.assertTrue(self.durations_warned(line, line))
        self.assertTrue(self.durations_warned("-g ./prog small", "-g ./prog large"))

    def test_a_time_range_is_compared_by_rate(self) -> None:
        stacks = ["main;steady"] * 800 + ["main;steady", "main;burst"] * 100
        name = self.write("one", perf_timeline(stacks, 10))
        for base in ("0-4", "rest"):
            report = self.report("--time", "8-10", "--base-time", base, name)
            self.assertEqual(report["normalize"], "duration")
            self.assertEqual(dict(flagged(report)), {"burst": "new", "steady": "shrank"})
            self.assertEqual(totals(report)["main"], (200, 200))

    def test_time_ranges_need_time_stamps(self) -> None:
        self.assert_fails(self.ncflame("top", "--base-time", "0-1", stdin=BEFORE), "no time stamps")


class RepeatedRuns(CompareTest):
    def test_sides_are_compared_by_their_means(self) -> None:
        report = self.runs([scaled(BEFORE, 0.9), scaled(BEFORE, 1.1)], [AFTER] * 3)
        self.assertEqual(totals(report)["slow"], (1000, 3000))
        self.assertEqual(flagged(report), SYNTHETIC)

    def test_a_function_that_varies_between_runs_is_noise(self) -> None:
        steady = [scaled(BEFORE, 1.5, "slow")] * 3
        varied = [scaled(BEFORE, factor, "slow") for factor in (0.5, 1, 3)]
        self.assertEqual(flagged(self.runs([BEFORE] * 3, steady)), [("slow", "grew")])
        self.assertEqual(flagged(self.runs([BEFORE] * 3, varied)), [])

    def test_steady_runs_need_no_allowance(self) -> None:
        report = self.runs(
            [scaled(BEFORE, factor) for factor in (0.998, 1, 1.002)],
            [scaled(BEFORE, factor) for factor in (1.098, 1.1, 1.102)],
        )
        self.assertEqual(dict(flagged(report))["parse"], "grew")

    def test_the_headline_names_the_function_that_explains_the_change(self) -> None:
        def run(work: int, destructor: int) -> str:
            return f"main;work {work}\nmain;other 300\nmain;~Frame {destructor}\n"

        report = self.runs(
            [run(396, 1), run(400, 2), run(405, 1)], [run(429, 8), run(451, 9), run(438, 9)]
        )
        self.assertEqual(flagged(report)[0], ("work", "grew"))
        sides = [f"--base=old{i}" for i in range(3)] + [f"new{i}" for i in range(3)]
        self.assertRegex(self.output("top", *COUNTS, *sides), r"\A7% more samples; mostly work\n")

    def test_so_is_a_total(self) -> None:
        varied = [scaled(BEFORE, factor) for factor in (0.8, 1.1, 1.4)]
        self.assertEqual(self.runs([BEFORE] * 3, varied)["total_verdict"], "noise")
        self.assertEqual(self.runs([BEFORE] * 3, [varied[1]] * 3)["total_verdict"], "grew")


class Normalising(CompareTest):
    def test_none_is_the_default_and_uneven_totals_get_a_hint(self) -> None:
        pair = self.pair(BEFORE, scaled(BEFORE, 2))
        self.assertEqual(self.report(*pair)["normalize"], "none")
        self.assertEqual(totals(self.report(*pair))["slow"], (1000, 2000))
        self.assertIn("--normalize", self.output("top", *pair))
        self.assertNotIn("--normalize", self.output("top", *self.pair()))

    def test_total_scales_the_base_and_still_tells_what_was_recorded(self) -> None:
        pair = [*self.pair(BEFORE, scaled(BEFORE, 2)), "--normalize", "total"]
        self.assertEqual(totals(self.report(*pair))["slow"], (2000, 2000))
        self.assertRegex(self.output("top", *pair), "old: 10,000.*new: 20,000")

    def test_duration(self) -> None:
        pair = self.pair(perf_timeline(["main"] * 10, 1), perf_timeline(["main"] * 20, 4))
        self.assertEqual(totals(self.report(*pair, "--normalize", "duration"))["main"], (40, 20))

    def test_duration_needs_time_stamps(self) -> None:
        result = self.ncflame("top", *self.pair(), "--normalize", "duration")
        self.assert_fails(result, "no time stamps")

    def test_operations(self) -> None:
        report = self.report(*self.pair(), "--normalize", "ops=100:300")
        self.assertEqual(report["normalize"], "ops=100:300")
        self.assertEqual(totals(report)["slow"], (3000, 3000))

    def test_bad_operations_are_wrong_usage(self) -> None:
        for value in ("ops=0:1", "ops=3", "ops=a:b", "most"):
            self.assert_fails(self.ncflame("top", *self.pair(), "--normalize", value), status=2)


class Matching(CompareTest):
    def unmatched(self, before: str, after: str, *options: str) -> List[str]:
        report = self.report(*self.pair(f"{before} 5\n", f"{after} 5\n"), *options)
        return sorted(name for name, sides in totals(report).items() if 0 in sides)

    def test_ids_hashes_and_suffixes_do_not_count(self) -> None:
        for before, after in (
            ("main;f.part.0", "main;f"),
            ("main;f.isra.1", "main;f.constprop.0.isra.2"),
            ("main;f.llvm.123", "main;f.llvm.456"),
            ("main;a::f::h0123456789abcdef", "main;a::f::hfedcba9876543210"),
            ("app-12;main", "app-34;main"),
            ("app-12/13;main", "app-34/35;main"),
            ("[worker tid=7];run", "[worker tid=9];run"),
            ("prog_old;main", "prog_new;main"),
        ):
            with self.subTest(before):
                self.assertEqual(self.unmatched(before, after), [])

    def test_numbers_in_names_do(self) -> None:
        self.assertEqual(self.unmatched("main;sha1", "main;sha256"), ["sha1", "sha256"])

    def test_several_programs_are_not_paired(self) -> None:
        self.assertEqual(self.unmatched("a;main 5\nb;main", "c;main"), ["a", "b", "c"])

    def test_addresses_count_until_they_are_stripped(self) -> None:
        stacks = ("main;jit 0x7f01", "main;jit 0x7e02")
        self.assertEqual(len(self.unmatched(*stacks)), 2)
        self.assertEqual(self.unmatched(*stacks, "--strip-hex"), [])

    def test_fold_leaves_names_alone_and_writes_two_columns(self) -> None:
        pair = self.pair("main;f.part.0 5\nmain;g 1\n", "main;f 7\nmain;g 2\n")
        self.assertEqual(self.output("fold", *pair), "main;f 0 7\nmain;f.part.0 5 0\nmain;g 1 2\n")

    def test_what_fold_writes_gives_the_same_verdicts(self) -> None:
        both = self.write("both", self.output("fold", *self.pair()))
        self.assertEqual(flagged(self.report(*COUNTS, both)), SYNTHETIC)


class Verdicts(CompareTest):
    def test_the_keys_of_the_json(self) -> None:
        report = self.report(*COUNTS, *self.pair())
        self.assertEqual((report["unit"], report["normalize"]), ("samples", "none"))
        guard = report["functions"][2]
        self.assertEqual((guard["name"], guard["verdict"]), ("guard", "new"))
        self.assertEqual((guard["before"]["self"], guard["before"]["total"]), (0, 0))
        self.assertEqual((guard["after"]["self"], guard["after"]["total"]), (600, 600))

    def test_a_row_of_the_table(self) -> None:
        table = self.output("top", *COUNTS, *self.pair())
        self.assertRegex(table, r"1,000 +3,000 +\+2,000 +\+20.0% +3.00× +grew +slow\n")

    def test_weights_that_may_not_be_counts_are_not_judged(self) -> None:
        rows = self.report(*self.pair())["functions"]
        self.assertEqual({row["verdict"] for row in rows}, {"unknown"})
        self.assertIn("--weights samples", self.output("top", *self.pair()))

    def test_large_periods_are_not_taken_for_many_samples(self) -> None:
        sample = perf_sample("main;f", 10**9)
        self.assertEqual(flagged(self.report(*self.pair(sample, sample * 3))), [])

    def test_a_stray_sample_is_neither_new_nor_gone(self) -> None:
        pair = self.pair("main;a 50\nmain;b 1\n", "main;a 50\nmain;c 2\n")
        self.assertEqual(flagged(self.report(*COUNTS, *pair)), [])

    def test_drift_is_told_once_and_a_change_is_found_beyond_it(self) -> None:
        pair = self.pair(BEFORE, scaled(scaled(BEFORE, 1.3), 1.25, "parse"))
        report = self.report(*COUNTS, *pair)
        self.assertEqual((flagged(report), report["total_verdict"]), ([("parse", "grew")], "grew"))
        self.assertIn("all functions +30%", self.output("top", *COUNTS, *pair))

    def test_a_small_function_that_moved_by_chance_is_no_shift(self) -> None:
        pair = self.pair("main;big 10000\nmain;small 800\n", "main;big 13000\nmain;small 850\n")
        report = self.report(*COUNTS, *pair)
        self.assertEqual((flagged(report), report["common_shift"]), ([("big", "grew")], 1))

    def test_of_a_new_chain_the_function_with_the_cost_ranks_first(self) -> None:
        report = self.report(*COUNTS, *self.pair(BEFORE, BEFORE + "prog_old;main;api;work 900\n"))
        self.assertEqual(flagged(report), [("work", "new"), ("api", "new")])

    def test_work_in_the_kernel_is_judged_like_any_other(self) -> None:
        before = BEFORE + "prog_old;main;read;copy_[k] 2000\n"
        after = before.replace("[k] 2000", "[k] 2800")
        self.assertEqual(
            flagged(self.report(*COUNTS, *self.pair(before, after))), [("copy_[k]", "grew")]
        )

    def test_drift_makes_no_change_and_excuses_no_large_one(self) -> None:
        for factor in 1.3, 2, 0.25:
            pair = self.pair(stages(4000, 3000, 3000), stages(4000, 3000, 3000, factor=factor))
            verdict = "grew" if factor > 1 else "shrank"
            expected = dict.fromkeys(["decode", "resize", "encode"], verdict)
            self.assertEqual(dict(flagged(self.report(*COUNTS, *pair))), expected, factor)

    def test_a_shift_that_no_machine_causes_flags_every_function(self) -> None:
        report = self.report(*COUNTS, *self.pair(BEFORE, scaled(BEFORE, 1.6)))
        self.assertEqual(len(flagged(report)), len(BEFORE.splitlines()))

    def test_a_removed_caller_ranks_by_its_whole_size(self) -> None:
        before = BEFORE + "prog_old;main;cache;parse 1200\nprog_old;main;cache;store 1200\n"
        report = self.report(*COUNTS, *self.pair(before, BEFORE))
        self.assertEqual(flagged(report)[0], ("cache", "gone"))


class Interrupts(CompareTest):
    X86 = "asm_sysvec_call_function_single;irq_exit_rcu;__do_softirq;blk_done_softirq"
    ARM = "el0t_64_irq;el0_interrupt;gic_handle_irq;vm_interrupt"

    def under_tuned(self, stack: str, before: str = BEFORE, samples: int = 900) -> List[str]:
        return self.pair(before, f"{before}prog_old;main;tuned;{stack} {samples}\n")

    def test_a_few_more_are_counted_and_flag_no_function(self) -> None:
        for stack in (self.X86, self.ARM, self.X86.replace(";", "_[k];") + "_[k]"):
            with self.subTest(stack):
                pair = self.under_tuned(stack, samples=400)
                report = self.report(*COUNTS, "--sort", "total", *pair)
                self.assertEqual(flagged(report), [])
                self.assertEqual(totals(report)["tuned"], (800, 1200))
                self.assertEqual(report["total"], 10400)

    def test_those_of_a_busy_disk_change_the_total_and_no_function(self) -> None:
        pair = self.under_tuned(self.X86, samples=2500)
        self.assertEqual(flagged(self.report(*COUNTS, "--sort", "total", *pair)), [])
        result = self.ncflame("top", *COUNTS, *pair, "--fail-above", "5")
        self.assertEqual(result.status, 3)
        self.assertRegex(result.out, r"\A25% more \w+; mostly in interrupts\n")

    def test_a_disturbed_machine_widens_the_allowance_of_each_function(self) -> None:
        def flags(interrupts: int, after: int) -> List[Tuple[str, str]]:
            rest = f"p;main;steady 9000\np;main;steady;{self.X86} {interrupts}\np;main;tuned"
            return flagged(self.report(*COUNTS, *self.pair(f"{rest} 9000\n", f"{rest} {after}\n")))

        self.assertEqual(flags(1, 11700), [("tuned", "grew")])
        self.assertEqual(flags(2000, 11700), [])
        self.assertEqual(flags(2000, 16000), [("tuned", "grew")])

    def test_many_more_are_a_change_of_their_own(self) -> None:
        pair = self.under_tuned(self.X86, samples=8200)
        report = self.report(*COUNTS, "--sort", "total", *pair)
        self.assertEqual(dict(flagged(report)), dict.fromkeys(self.X86.split(";"), "new"))
        for options in (COUNTS, ()):
            result = self.ncflame("top", *options, *pair, "--fail-above", "5")
            self.assertEqual(result.status, 3)
            self.assertRegex(result.out, r"\A82% more \w+; mostly in interrupts\n")
            self.assertNotIn("tuned grew", result.err)

    def test_hiding_them_does_not_charge_the_interrupted_function(self) -> None:
        report = self.report(*COUNTS, *self.under_tuned(self.X86), "--hide", "irq|sysvec")
        self.assertEqual(flagged(report), [])

    def test_page_faults_and_system_calls_are_the_programs_own(self) -> None:
        for entry in ("asm_exc_page_fault", "entry_SYSCALL_64", "el0t_64_sync"):
            report = self.report(*COUNTS, *self.under_tuned(entry))
            self.assertEqual(flagged(report), [(entry, "new")])

    def test_they_count_if_the_whole_system_was_recorded(self) -> None:
        pair = self.under_tuned(self.X86, BEFORE + "swapper;do_idle 500\n")
        self.assertIn(("blk_done_softirq", "new"), flagged(self.report(*COUNTS, *pair)))

    def test_a_programs_function_is_no_interrupt_whatever_its_name(self) -> None:
        before = perf_sample("main;work") * 200
        after = before + perf_sample("main;irq_exit") * 100
        self.assertEqual(flagged(self.report(*self.pair(before, after))), [("irq_exit", "new")])


class Unsampled(CompareTest):
    def with_unsampled(self, count: int) -> List[Tuple[str, str]]:
        before = "app;main;work 2000\n"
        return flagged(self.report(*COUNTS, *self.pair(before, f"{before}app;[unsampled] {count}\n")))

    def test_a_timer_that_stalled_is_no_new_function(self) -> None:
        self.assertEqual(self.with_unsampled(105), [])

    def test_more_than_a_stall_is_a_change(self) -> None:
        self.assertIn(("[unsampled]", "new"), self.with_unsampled(400))


class Causes(CompareTest):
    def added(self, *stacks: str) -> List[Tuple[str, str]]:
        after = BEFORE + "".join(f"prog_old;main;{stack}\n" for stack in stacks)
        return flagged(self.report(*COUNTS, *self.pair(BEFORE, after)))

    def test_a_small_caller_is_not_new_through_a_new_callee(self) -> None:
        found = self.added("parse;guard 300", "small 1", "small;wrapper;guard 200")
        self.assertEqual(found, [("guard", "new")])

    def test_nor_are_many_small_callers(self) -> None:
        found = self.added(*(f"small{i};guard;helper 100" for i in range(8)))
        self.assertEqual(dict(found), {"guard": "new", "helper": "new"})

    def test_nor_through_a_callee_that_grew_everywhere(self) -> None:
        self.assertEqual(self.added("slow 30000", "small;slow 100"), [("slow", "grew")])

    def test_a_caller_with_a_cost_of_its_own_is_new(self) -> None:
        found = self.added("parse;guard 300", "large 150", "large;guard 200")
        self.assertEqual(found, [("guard", "new"), ("large", "new")])

    def test_a_caller_that_all_but_went_counts_with_its_callees(self) -> None:
        lookup = "prog_old;main;lookup;memcmp"
        pair = self.pair(f"{BEFORE}{lookup} 900\n", f"{BEFORE}{lookup} 1\n")
        table = self.output("top", *COUNTS, *pair)
        self.assertRegex(table, r"function\n +900 +1 +-899 .* shrank +lookup  \[total\]\n")
        self.assertIn("or in total where marked", table)

    def test_library_code_ranks_after_the_caller_that_it_came_with(self) -> None:
        found = self.added("lookup;std::map::at;memcmp 900", "guard 200")
        self.assertEqual([name for name, _ in found], ["lookup", "guard", "memcmp", "std::map::at"])

    def test_such_code_has_no_row_of_text(self) -> None:
        pair = self.pair(BEFORE, BEFORE + "prog_old;main;lookup;std::map::at;memcmp 900\n")
        table = self.output("top", *COUNTS, *pair)
        self.assertNotIn("memcmp", table)
        self.assertIn("Not listed: 2 library functions", table)
        self.assertIn("memcmp", self.output("top", *COUNTS, *pair, "--search", "memcmp"))


class Headline(CompareTest):
    def faster(self, event: str = "cpu-clock") -> List[str]:
        """One command, before and after a lookup left its loop."""
        steady = ["main;apply", "main;score"] * 50
        runs = (steady + ["main;apply;Params::get;std::map::at;memcmp"] * 420, steady)
        texts = [
            [perf_sample(s, 10**6, time=1 + i / 1000, event=event) for i, s in enumerate(run)]
            for run in runs
        ]
        return self.pair(*map("".join, texts))

    def test_every_report_says_it_without_a_warning(self) -> None:
        words = "5.2× less CPU time; mostly Params::get"
        self.assertEqual(self.output("top", *self.faster()).splitlines()[0], words)
        for command in ("top", "print", "info", "svg"):
            with self.subTest(command):
                result = self.ncflame(command, *self.faster())
                self.assertIn(words, result.out)
                self.assertNotRegex(result.out + result.err, "⚠|(totals|durations) differ")

    def test_only_cpu_time_is_called_so(self) -> None:
        self.assertIn("5.2× fewer cycles; mostly", self.output("top", *self.faster("cycles")))

    def test_normalising_makes_up_no_shift(self) -> None:
        for how in ("total", "duration"):
            table = self.output("top", *self.faster(), "--normalize", how)
            self.assertNotIn("functions +", table)
            self.assertNotIn("less CPU time", table)

    def test_similar_says_what_it_could_have_missed(self) -> None:
        for count, bound, detectable in ((400, "19%", 0.182), (40000, "1.9%", 0.0182)):
            pair = self.pair(*[f"main;a {count}\n"] * 2)
            words = self.output("top", *COUNTS, *pair).splitlines()[0]
            self.assertEqual(words, f"Similar totals; no change above {bound}")
            self.assertAlmostEqual(self.report(*COUNTS, *pair)["detectable"], detectable, places=3)
        self.assertIsNone(self.report(*pair)["detectable"])

    def test_a_function_that_explains_little_is_not_named(self) -> None:
        before = "".join(f"main;f{i} 1000\n" for i in range(30))
        table = self.output("top", *COUNTS, *self.pair(before, scaled(before, 2)))
        self.assertRegex(table, r"\A2.0× more samples; spread over many functions\n")

    def test_mostly_means_more_than_half(self) -> None:
        for factor, words in ((1, "mostly slow"), (1.3, "see slow")):
            pair = self.pair(BEFORE, scaled(scaled(BEFORE, factor), 2, "slow"))
            self.assertRegex(self.output("top", *COUNTS, *pair), rf"\A\d+% more samples; {words}\n")


class Threshold(CompareTest):
    def check(self, percent: str, before: str = BEFORE, after: str = AFTER) -> Result:
        return self.ncflame("top", *COUNTS, *self.pair(before, after), "--fail-above", percent)

    def test_growth_above_the_limit_is_named_and_the_table_still_written(self) -> None:
        result = self.check("19")
        self.assertEqual(result.status, 3)
        self.assertRegex(result.err, rf"\Ancflame: slow grew by 20.0% .* 19%\n{ONE_RUN}\Z")
        self.assertIn("legacy", result.out)

    def test_growth_at_the_limit_passes(self) -> None:
        self.assertEqual(self.check("20").status, 0)

    def test_the_total_trips_it_too(self) -> None:
        result = self.check("25", after=scaled(BEFORE, 1.3))
        self.assertEqual(result.status, 3)
        self.assertRegex(result.err, rf"\Ancflame: the total grew by 30.0%[^\n]*\n{ONE_RUN}\Z")

    def test_noise_and_shrinkage_pass(self) -> None:
        self.assertEqual(self.check("1", "main;a 10\n", "main;a 15\n").status, 0)
        self.assertEqual(self.check("0", after=scaled(BEFORE, 0.5, "parse")).status, 0)

    def test_a_threshold_finer_than_the_noise_is_said(self) -> None:
        result = self.check("5", "main;a 400\n", "main;a 420\n")
        self.assertEqual(result.status, 0)
        self.assertRegex(result.err, "--fail-above 5 is finer .* which is 19%; record for longer")
        self.assertEqual(self.check("20", "main;a 400\n", "main;a 420\n").err, "")

    def test_growth_that_cannot_be_judged_trips_it(self) -> None:
        self.assertEqual(self.ncflame("top", *self.pair(), "--fail-above", "19").status, 3)

    def test_it_needs_a_comparison(self) -> None:
        self.assert_fails(self.ncflame("top", "--fail-above", "5", stdin=AFTER), "--base", status=2)


class Svg(CompareTest):
    def draw(self, *options: str, after: str = AFTER) -> None:
        self.page = ElementTree.fromstring(
            self.output("svg", *COUNTS, *self.pair(BEFORE, after), *options)
        )

    def frame(self, name: str) -> ElementTree.Element:
        groups = self.page.iter(f"{SVG}g")
        return next(g for g in groups if g.findtext(f"{SVG}title", "").startswith(f"{name} ("))

    def fill(self, name: str) -> str:
        return self.frame(name)[1].attrib["fill"]

    def texts(self, name: str) -> List[str]:
        return [element.text or "" for element in self.frame(name).iter(f"{SVG}text")]

    def words(self) -> str:
        return " ".join("".join(text.itertext()) for text in self.page.iter(f"{SVG}text"))

    def test_red_grew_blue_shrank_and_grey_is_noise(self) -> None:
        self.draw()
        self.assertEqual(
            [self.fill(name) for name in ("slow", "legacy", "tuned", "store")],
            ["rgb(215,0,0)", "rgb(95,175,255)", "rgb(135,215,255)", "rgb(208,208,208)"],
        )

    def test_the_scale_is_fixed(self) -> None:
        self.draw(after=scaled(BEFORE, 1.35, "tuned"))
        self.assertEqual(self.fill("tuned"), "rgb(255,135,135)")

    def test_colour_follows_inclusive_or_self_change(self) -> None:
        self.draw()
        self.assertEqual(self.fill("all"), "rgb(255,95,95)")
        self.draw("--self")
        self.assertEqual(self.fill("all"), "rgb(208,208,208)")
        self.assertEqual(self.fill("slow"), "rgb(215,0,0)")

    def test_widths_are_before_plus_after(self) -> None:
        self.draw("--width", "2120")
        widths = [self.frame(name)[1].attrib["width"] for name in ("slow", "legacy")]
        self.assertEqual(widths, ["400.00", "120.00"])

    def test_titles_give_both_sides(self) -> None:
        self.draw()
        self.assertEqual(
            self.frame("slow")[0].text,
            "slow (before 1,000 samples, after 3,000 samples, "
            "+2,000, 3.00×, +20.0% of the base, grew)",
        )

    def test_labels_carry_the_meaning_without_colour(self) -> None:
        self.draw("--width", "3000")
        self.assertEqual(self.texts("slow"), ["+slow", "+20%"])
        self.assertEqual(self.texts("legacy"), ["-legacy", "gone -12%"])
        self.assertEqual(self.texts("store"), ["store"])

    def test_captions_and_the_legend(self) -> None:
        self.draw("--normalize", "ops=1:1")
        self.assertIn("before old: 10,000 samples · after new: 11,000 samples", self.words())
        self.assertIn("total +10.0% (grew) · normalize ops=1:1", self.words())
        self.assertIn("grey is noise", self.words())
        self.assertIn("slow +20.0% legacy gone -12.0% guard new +6.0", self.words())
