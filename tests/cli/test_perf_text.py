"""How `perf script` text is read: samples, processes, weights and events."""

from typing import List

from harness.command import CommandTest
from harness.profiles import frame_line, perf_sample

STACK = frame_line("leaf+0x8") + frame_line("main+0x20")


class Headers(CommandTest):
    def fold_header(self, header: str, *options: str) -> List[str]:
        return self.fold(f"{header}\n{STACK}\n", "--strict", *options)

    def test_comments_are_not_samples(self) -> None:
        text = "#\n# cmdline : perf record app 7 1.000000: 5 cycles:\n" + perf_sample("main")
        self.assertEqual(self.fold(text, "--strict"), ["app;main 1"])

    def test_a_process_may_start_with_a_hash(self) -> None:
        self.assertEqual(self.fold(perf_sample("main", comm="#mixer")), ["#mixer;main 1"])

    def test_every_choice_of_columns(self) -> None:
        for subject in ["", "42", "41/42", "[003]", "42 [003]", "41/42 [003] U", "42 K", "-1/-1"]:
            for time in ["5.000001:", "86400.000000001:"]:
                with self.subTest(subject=subject, time=time):
                    header = f"app {subject} {time}          7 cycles:u: "
                    self.assertEqual(self.fold_header(header), ["app;main;leaf 7"])

    def test_the_time_of_day_is_no_part_of_the_process(self) -> None:
        for time in "5.000001:", "":
            header = f"app 42 [003] 2026-01-02 03:04:05.678901 {time}          7 cycles: "
            self.assertEqual(self.fold_header(header, "--tid"), ["app-?/42;main;leaf 7"])

    def test_microseconds_without_their_leading_zeros(self) -> None:
        stamps = {"a": "8.999000", "b": "9.5", "c": "9.2000"}
        text = "".join(f"{c}\t42 [001] {t}:\t\t3 task-clock:\n{STACK}\n" for c, t in stamps.items())
        self.assertEqual(self.fold(text, "--strict", "--time", "0.001-0.002"), ["b;main;leaf 3"])

    def test_columns_after_the_module(self) -> None:
        line = "app 42 5.000001:  7 cycles:            401a2b spin+0x1 (/bin/app)"
        for columns in [
            " ABI:2    AX:0xf1    SP:0x7ffe ",
            " ilen: 2 insn: 74 05",
            "       1a2b3c4d5 4K",
            "               0",
            " 2M N/A",
            " 0x401a/0x401b/P/-/-/0  0x401c/0x401d/M/-/-/3 ",
        ]:
            self.assertEqual(self.fold(f"{line}{columns}\n" * 2, "--strict"), ["app;spin 14"])
            text = f"app 42 5.000001: 7 cycles: \n{STACK}{columns}\n"
            self.assertEqual(self.fold(text * 2, "--strict"), ["app;main;leaf 14"])

    def test_a_module_without_a_name(self) -> None:
        text = "app 42 5.000001: 7 cycles: \n" + frame_line("[unknown]", "/ (deleted)")
        self.assertEqual(self.fold(text), ["app;[unknown] 7"])

    def test_comm_is_free_text(self) -> None:
        for comm in ["Worker 3", "x", "1234", "pool 1 2", "kworker/0:1", ":42", "a [1]", "cafe"]:
            with self.subTest(comm=comm):
                expected = comm.replace(" ", "_") + ";main 1"
                self.assertEqual(self.fold(perf_sample("main", comm=comm)), [expected])

    def test_semicolons_in_comm_become_colons(self) -> None:
        self.assertEqual(self.fold(perf_sample("main", comm="a;b c")), ["a:b_c;main 1"])

    def test_no_comm_gives_no_process_frame(self) -> None:
        self.assertEqual(self.fold_header("   42 5.000001:          7 cycles: "), ["main;leaf 7"])

    def test_without_a_time_a_padded_number_is_the_period(self) -> None:
        self.assertEqual(self.fold_header("app    42        700 cycles: "), ["app;main;leaf 700"])

    def test_without_a_time_a_narrow_number_is_the_id(self) -> None:
        self.assertEqual(self.fold_header("app 7 42 cycles: "), ["app_7;main;leaf 1"])

    def test_any_line_before_a_frame_is_a_header(self) -> None:
        self.assertEqual(self.fold_header("app"), ["app;main;leaf 1"])
        self.assertEqual(self.fold_header("app    42"), ["app;main;leaf 1"])

    def test_old_perf_has_no_tabs(self) -> None:
        text = "app 42 cycles:\n" + STACK.replace("\t", "")
        self.assertEqual(self.fold(text, "--strict"), ["app;main;leaf 1"])

    def test_the_weight_is_one_without_a_period(self) -> None:
        self.assertEqual(self.fold_header("app 42 5.000001: cycles: "), ["app;main;leaf 1"])

    def test_the_period_counts_before_a_payload(self) -> None:
        header = "app 42 [001] 5.000001:          9 sched:sched_switch: prev_pid=42 ==> next_pid=0"
        self.assertEqual(self.fold_header(header), ["app;main;leaf 9"])


class Samples(CommandTest):
    def test_periods_of_equal_stacks_add_up(self) -> None:
        text = perf_sample("main;a", 5) + perf_sample("main", 2) + perf_sample("main;a", 30)
        self.assertEqual(self.fold(text), ["app;main 2", "app;main;a 35"])

    def test_the_next_header_or_the_end_closes_a_sample(self) -> None:
        text = perf_sample("main;a", 5)[:-1] + perf_sample("main;b", 2)[:-1]
        for ending in [text, text[:-1]]:
            self.assertEqual(self.fold(ending, "--strict"), ["app;main;a 5", "app;main;b 2"])

    def test_a_sample_without_a_stack_is_one_line(self) -> None:
        text = (
            "             app    42   5.000001:         10 cycles:            401a2b f+0x8 (/a)\n"
            "             app    42   5.000002:         20 cycles:  ffffffff81000010 g+0x1 ([k])\n"
        )
        self.assertEqual(self.fold(text, "--strict"), ["app;f 10", "app;g 20"])

    def test_the_last_address_of_a_header_is_the_frame(self) -> None:
        text = "app 42 5.000001: 1 page-faults:     7f0000001000           401a2b f+0x8 (/a)\n"
        self.assertEqual(self.fold(text), ["app;f 1"])

    def test_frame_lines_override_the_header(self) -> None:
        text = "app 42 5.000001: 1 page-faults:     7f0000001000 table (/a)\n" + STACK
        self.assertEqual(self.fold(text), ["app;main;leaf 1"])

    def test_without_any_frame_the_process_gets_the_weight(self) -> None:
        text = "app 42 5.000001: 3 cycles: \n\napp 42 5.000002: 4 cycles: fd: 0x3, count: 10\n"
        self.assertEqual(self.fold(text, "--strict"), ["app 7"])

    def test_side_band_lines_are_neither_samples_nor_skipped(self) -> None:
        text = (
            "app 42 4.000000: PERF_RECORD_COMM exec: app:42/42\n"
            "app 42 4.000001: PERF_RECORD_MMAP2 42/42: [0x400000(0x1000) @ 0 08:01 9 0]: r-xp /a\n"
            + perf_sample("main")
            + "PERF_RECORD_FINISHED_ROUND\napp 42 101.000000: PERF_RECORD_LOST lost 12\n"
        )
        self.assertEqual(self.ncflame("fold", "--strict", stdin=text)[:2], (0, "app;main 1\n"))

    def test_source_locations_are_neither_frames_nor_skipped(self) -> None:
        text = (
            "app 42 5.000001: 1 cycles: \n\t          401a2b add+0x8\n  add.h:12 (inlined)\n"
            + frame_line("main+0x20")
            + "  main.c:7\n"
            + frame_line("start+0x1")
            + "  libc.so.6[27249]\n\n"
        )
        self.assertEqual(self.fold(text, "--strict"), ["app;start;main;add 1"])

    def test_instruction_text_stands_for_the_blank_line(self) -> None:
        text = (perf_sample("main")[:-1] + " ilen: 3\n") * 2
        self.assertEqual(self.fold(text, "--strict"), ["app;main 2"])

    def test_warnings_from_perf_are_skipped(self) -> None:
        noise = "Warning:\nProcessed 90 events and lost 2 chunks!\n\n"
        result = self.ncflame("fold", stdin=noise + perf_sample("main") + noise)
        self.assertEqual(result[:2], (0, "app;main 1\n"))
        self.assertIn("skipped 4 unrecognised lines, the first at line 1", result.err)


class Events(CommandTest):
    TEXT = (
        perf_sample("a", 10, event="cycles:u")
        + perf_sample("b", 20, event="cycles:k")
        + perf_sample("c", 1, event="sched:sched_switch")
        + perf_sample("a", 30, event="cycles:u")
    )

    def test_the_first_is_shown_and_the_others_are_reported(self) -> None:
        result = self.ncflame("fold", stdin=self.TEXT)
        self.assertEqual(result[:2], (0, "app;a 40\n"))
        self.assertIn("showing cycles:u; also recorded: cycles:k, sched:sched_switch", result.err)

    def test_another_can_be_chosen(self) -> None:
        for option in ["--event", "--event-filter"]:
            self.assertEqual(self.fold(self.TEXT, option, "cycles:k"), ["app;b 20"])

    def test_two_kinds_of_core_can_be_added(self) -> None:
        events = ["cpu_core/cycles/", "cpu_atom/cycles/"]
        text = "".join(perf_sample("a", 10, event=event) for event in events)
        self.assertEqual(self.fold(text, "--event", ",".join(events)), ["app;a 20"])

    def test_an_unknown_one_lists_the_choices(self) -> None:
        result = self.ncflame("fold", "--event", "misses", stdin=self.TEXT)
        self.assert_fails(result, "'misses'", "cycles:u, cycles:k")
