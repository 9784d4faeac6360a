"""Folded stacks, read and written."""

from harness.command import CommandTest
from harness.profiles import perf_sample


class Reading(CommandTest):
    def test_equal_stacks_add_up_whatever_the_blanks(self) -> None:
        self.assertEqual(self.fold("a;b 1\na;b\t2\na;b   4 \t\na;b 8"), ["a;b 15"])

    def test_exponents_in_either_column(self) -> None:
        text = "a 1.5e+06\nb 2E3\nc 25e-3\nd 0.001e3\ne 9007199254740993e0\n"
        self.assertEqual(self.fold(text), ["a 1500000", "b 2000", "c 0.025", "d 1", "e 9007199254740993"])
        self.assertEqual(self.fold("a;b 1e2 3e-1\n"), ["a;b 100 0.3"])
        self.assertEqual(self.fold("a;b 1e2 3\nc 4\n"), ["a;b 1e2 3", "c 4"])
        self.assert_fails(self.ncflame("fold", stdin="a;b 1e+30\n"), "limit of 2^63")

    def test_a_semicolon_after_the_last_frame(self) -> None:
        self.assertEqual(self.fold("a;b; 1\na;b 2\na; 4\n"), ["a 4", "a;b 3"])
        self.assertEqual(self.fold("a;b; 1 2\n"), ["a;b 1 2"])
        self.assertEqual(self.fold("a;b; 1 2\nc 4\n"), ["a;b; 1 2", "c 4"])

    def test_tables_are_no_stacks(self) -> None:
        for row in [
            " step{0}   Oven   Oven.hs:1:1-20  2{0}   5   12.5   12.5",
            "SampledProfile, 10{0}, oven.exe (12), 34, 0x00007ff6, 1",
            " 1  0  0 81234{0} 2044 0 0 12",
            "| step{0} | 12",
            "size{0} = 12",
            "2026-03-01 10:00:0{0} INFO served request 200",
            "processor\t: {0}\nvendor\t: Acme",
        ]:
            text = "".join(row.format(i) + "\n" for i in range(9))
            self.assert_fails(self.ncflame("fold", stdin=text), "not a known profile format")
        text = "Name Calls Time\nparse 12 3.5\nemit 7 1.25\n"
        self.assert_fails(self.ncflame("fold", stdin=text), "not a known profile format")
        raw = "v 10400 3\nX ./oven\nt 1 0\nt 2 1\n+ 20 2 5\n"
        self.assert_fails(self.ncflame("fold", stdin=raw), "heaptrack_print --flamegraph-cost-type peak")

    def test_copies_of_the_kernel_s_reports_are_no_stacks(self) -> None:
        cpus = "cpu  20 0 8 14 3 0 0\ncpu0 20 0 8 14 3 0 0\nintr 90 0 7 0\n"
        counts = "ctxt 900\nbtime 1700000000\nprocesses 50\nprocs_running 1\nprocs_blocked 0\n"
        for text in [
            cpus + counts + "softirq 10 0 4 6\n",
            "226.33 142.95\n",
            "sockets: used 13\nTCP: inuse 1 orphan 0 tw 0 alloc 1\nRAW: inuse 0\n",
            "Node 0, zone      DMA\n  nr_inactive_anon 0\n  nr_active_anon 5\n",
        ]:
            self.assert_fails(self.ncflame("fold", stdin=text), "not a known profile format")

    def test_the_kernel_s_reports_are_no_stacks(self) -> None:
        self.assert_fails(self.ncflame("fold", "/proc/stat"), "/proc/stat")
        self.assert_fails(self.ncflame("fold", "/proc/vmstat"), "a report of the kernel")
        self.assert_fails(self.shell("ncflame fold </proc/vmstat"), "a report of the kernel")
        self.assertIn("nr_free_pages", self.output("fold", "--format", "folded", "/proc/vmstat"))

    def test_odd_names_are_stacks_all_the_same(self) -> None:
        names = ["GC  thread", "f(int, char)", " lead", "Thread 1 pool", "a;1  2  3  4  x", "+"]
        for name in [*names, "operator==", "Set::operator|", "operator,"]:
            self.assertEqual(self.fold(f"{name} 7\n"), [f"{name} 7"])

    def test_fractions_are_exact(self) -> None:
        text = "a;b 0.1\na;b 0.2\na;c 7\na;d 1234567.000001\n"
        self.assertEqual(self.fold(text), ["a;b 0.3", "a;c 7", "a;d 1234567.000001"])

    def test_names_are_never_tidied(self) -> None:
        for stack in [
            "main;f(int)+0x10;a->b;'q';[unknown];La/B",
            "process 7:python app.py;<module> (app.py:3);work (lib/x.py:12)",
            "a;;b",
            "a;caf\udce9;\x1b[31m;nul\0",
            "a_[k];b_[j];c_[i];d_[w];e_[0];f_[1]",
        ]:
            self.assertEqual(self.fold(f"{stack} 3\n", "--all"), [f"{stack} 3"])

    def test_a_suffix_makes_another_function(self) -> None:
        self.assertEqual(self.fold("a;f 1\na;f_[k] 2\n"), ["a;f 1", "a;f_[k] 2"])

    def test_a_function_may_be_called_all(self) -> None:
        self.assertEqual(self.fold("all;all 1\nall 2\n"), ["all 2", "all;all 1"])

    def test_comments_and_blank_lines_are_not_counted_as_skipped(self) -> None:
        text = "# interval: 100\n#\n\n \t\nP7;T7;main 5\n#mixer;f 2\n# duration: 9\n"
        self.assertEqual(self.fold(text, "--strict"), ["#mixer;f 2", "P7;T7;main 5"])

    def test_lines_without_a_weight_are_skipped(self) -> None:
        result = self.ncflame("fold", stdin="a;b 1\n" * 4 + "a;c -1\na;d 1x\na;e\n")
        self.assertEqual(result[:2], (0, "a;b 4\n"))
        self.assertIn("skipped 3 unrecognised lines, the first at line 5", result.err)


class TwoColumns(CommandTest):
    def test_two_numbers_on_every_line_are_a_comparison(self) -> None:
        self.assertEqual(self.fold("a;c 0 4\na;b 11 22\n"), ["a;b 11 22", "a;c 0 4"])

    def test_a_stack_that_then_occurs_twice_is_ambiguous(self) -> None:
        text = "a;stage 1 40\na;other 1 5\na;stage 2 60\n"
        result = self.ncflame("fold", stdin=text)
        self.assertEqual(result[:2], (0, "a;other 1 5\na;stage 3 100\n"))
        self.assertRegex(result.err, "warning: stdin: ambiguous: .*--format folded.*--format diff")
        self.assertEqual(self.fold(text, "--format", "diff"), result.out.splitlines())

    def test_one_line_with_one_number_makes_the_others_names(self) -> None:
        text = "a;stage 2 5\na;stage 2 6\na;b 1\n"
        self.assertEqual(self.fold(text), ["a;b 1", "a;stage 2 11"])

    def test_that_line_may_come_very_late(self) -> None:
        text = "a;stage 2 1\n" * 200_000 + "a;b 1\n"
        self.assertEqual(self.fold(text), ["a;b 1", "a;stage 2 200000"])

    def test_a_wrong_guess_leaves_earlier_files_alone(self) -> None:
        files = self.write("one", "a;b 1\n"), self.write("two", "a;stage 2 5\na;b 2\n")
        self.assertEqual(self.output("fold", *files), "a;b 3\na;stage 2 5\n")

    def test_numbers_in_names_do_not_overflow(self) -> None:
        name = "a;job 9000000000000000000"
        self.assertEqual(self.fold(f"{name} 1\n{name} 1\na;b 1\n"), ["a;b 1", f"{name} 2"])

    def test_format_overrides_the_guess(self) -> None:
        text = "a;stage 2 5\na;stage 2 6\n"
        self.assertEqual(self.fold(text, "--format", "folded"), ["a;stage 2 11"])
        result = self.ncflame("fold", "--format", "diff", stdin=text + "a;b 1\n")
        self.assertEqual(result[:2], (0, "a;stage 4 11\n"))
        self.assertIn("line 3", result.err)


class Encodings(CommandTest):
    def test_windows_spellings_of_both_formats(self) -> None:
        for text in ["app;größe;𝛑 3\n", perf_sample("größe;𝛑", 3)]:
            for encoding in ["utf-8", "utf-16-le", "utf-16-be"]:
                with self.subTest(text=text, encoding=encoding):
                    content = ("\ufeff" + text.replace("\n", "\r\n")).encode(encoding)
                    self.assertEqual(self.fold(content, "--strict"), ["app;größe;𝛑 3"])


class Writing(CommandTest):
    def test_lines_are_in_byte_order(self) -> None:
        lines = ["a;b 1", "a 2", "a b 3", "a2;c 4", "a_ 5", "B 6", "é 7", "a;b;c 8", "a! 9"]
        self.assertEqual(self.fold("\n".join(lines)), sorted(lines, key=str.encode))

    def test_every_line_has_a_name(self) -> None:
        text = "app 41 100.0: 5 cycles:\n\n" + perf_sample("Main") + perf_sample("main")
        self.assertEqual(self.fold(text, "--no-comm"), ["Main 1", "[no stack] 5", "main 1"])
        self.assertEqual(self.fold("a;b 1\nc 2\n", "--hide", "c"), ["[no stack] 2", "a;b 1"])

    def test_zero_weights_and_trailing_zeros_are_left_out(self) -> None:
        self.assertEqual(self.fold("a;b 0\na;c 2.500\na;d 3.0\n"), ["a;c 2.5", "a;d 3"])

    def test_reverse(self) -> None:
        self.assertEqual(self.fold("a;b;c 1\na;c 2\n", "--reverse"), ["c;a 2", "c;b;a 1"])
