"""Comparisons in the browser."""

import re
from typing import Optional

from harness.profiles import AFTER, BEFORE, perf_sample, perf_timeline
from harness.screen import DETAIL_LINE, LAST_LINE, TOP_BAR, ScreenTest

COMPARISON_ROW = 1

# Of xterm's 256 colours.
DEEP_RED = 160
BLUE = 75
GREY = 252


class Comparing(ScreenTest):
    def compare(
        self, *options: str, before: str = BEFORE, after: str = AFTER, width: int = 80
    ) -> None:
        base = self.write("old", before)
        self.browse("--weights", "samples", "--base", base, *options, profile=after, width=width)
        self.expect("→", row=COMPARISON_ROW)

    def paper_of(self, text: str) -> Optional[int]:
        """The background colour where a text first appears."""
        self.expect(text)
        screen = self.styled_screen()
        papers = re.findall(r"\033\[(?:48;5;(\d+)|49)m", screen[: screen.index(text)])
        return int(papers[-1]) if papers[-1] else None

    def expect_stacked(self) -> None:
        self.expect_match(r"^─ before [^│]*\n(.*\n)+─ after ")

    def expect_side_by_side(self) -> None:
        self.expect_match(r"^─ before .*│ ?─ after ")

    def test_a_verdict_does_not_depend_on_earlier_queries(self) -> None:
        def waits(count: int) -> str:
            text = perf_sample("main;core::nap", 10**6, event="offcpu-time")
            return re.sub(r"(core::nap.*\n)", r"\1  /srv/core.cpp:9\n", text) * count

        self.browse("--base", self.write("old", waits(100)), profile=waits(300), width=130)
        self.expect("mostly main")
        self.press("O")
        self.expect("mostly core::nap")
        self.press("O")
        self.expect("mostly main")

    def test_the_layout_follows_the_width(self) -> None:
        self.compare()
        self.expect_stacked()
        self.resize(130, 24)
        self.expect_side_by_side()

    def test_a_key_cycles_the_layouts_and_the_totals_stay(self) -> None:
        self.compare(width=130)
        self.expect_side_by_side()
        self.press("|")
        self.expect_stacked()
        self.press("|")
        self.expect_gone("─ before")
        self.expect("+slow", "-legacy", "old 10,000 → profile 11,000", "normalize none")
        self.press("|")
        self.expect_side_by_side()

    def test_the_panes_share_one_scale(self) -> None:
        self.compare(before="main;a 500\nmain;b 250\n", after="main;a 1000\nmain;b 1000\n")
        self.expect_stacked()
        self.expect_match(r"^.\+a.{17}.\+b")
        self.expect_match(r"^.\+a.{37}.\+b")

    def test_red_grew_blue_shrank_and_grey_is_noise(self) -> None:
        self.compare("--layout", "overlay", width=200)
        papers = [self.paper_of(text) for text in ("+slow +20%", "-legacy", "▏store")]
        self.assertEqual(papers, [DEEP_RED, BLUE, GREY])

    def test_signs_carry_the_meaning_without_colour(self) -> None:
        self.env["NO_COLOR"] = "1"
        self.compare("--layout", "overlay", width=200)
        self.expect("+slow +20% +++", "legacy gone -12%", "▏store")
        self.assertNotIn("48;5;", self.styled_screen())

    def test_brackets_walk_the_changes_by_size(self) -> None:
        self.compare()
        for name, words in (
            ("slow", "1 of 4: slow grew, +20.0%"),
            ("legacy", "2 of 4: legacy is gone, -12.0%"),
            ("guard", "in 3 places"),
            ("tuned", "4 of 4: tuned shrank"),
        ):
            self.press("]")
            self.expect(words, row=LAST_LINE)
            self.expect_selected(name)
        self.press("[")
        self.expect_selected("guard")

    def test_the_result_comes_first_and_leads_to_the_root_of_what_went(self) -> None:
        steady = "main;apply 600\nmain;score 400\n"
        lookup = "main;apply;Params::get;std::map::at"
        self.compare(
            before=f"{steady}{lookup} 200\n{lookup};memcmp 4000\n", after=f"{steady}{lookup} 1\n"
        )
        self.expect_match("^ 5.2× fewer samples; mostly Params::get · .* 1 change")
        self.expect_gone("differ")
        self.press("]")
        self.expect_selected("Params::get")

    def test_a_library_function_is_told_with_its_caller(self) -> None:
        self.compare(after=BEFORE + "prog_old;main;store;std::sort;memcmp 900\n")
        self.press("]")
        self.expect("1 of 1: std::sort in store is new", row=LAST_LINE)

    def test_a_change_in_many_places_is_shown_whole_for_one_step(self) -> None:
        before = "main;slow 1000\n" + "".join(f"main;f{i} 600\n" for i in range(16))
        added = "main;slow 500\n" + "".join(f"main;f{i};guard 90\n" for i in range(16))
        self.compare(before=before, after=before + added)
        self.press("]")
        self.expect("guard is new", "in 16 places", row=LAST_LINE)
        self.expect("guard new +14%", *(f"+f{i}" for i in range(16)))
        self.expect_gone("─ before")
        self.press("]")
        self.expect_stacked()
        self.expect_selected("slow")

    def test_interrupts_are_a_change_of_their_own(self) -> None:
        self.compare(after=BEFORE + "prog_old;main;tuned;asm_common_interrupt;nvme_irq 4900\n")
        self.press("]")
        self.expect("mostly in interrupts", "Change 1 of 1: asm_common_interrupt is new")

    def test_a_change_has_one_figure(self) -> None:
        lookups = "prog_old;main;parse;get;cmp 3000\nprog_old;main;store;get;cmp 200\n"
        self.compare(before=BEFORE + lookups, after=BEFORE)
        self.press("]")
        self.expect("-22.7% of the base", row=DETAIL_LINE)
        self.expect("get is gone, -22.7% of the base; also in 1 other place")

    def test_the_detail_line_gives_both_sides(self) -> None:
        self.compare()
        self.press("]")
        self.expect("1,000 → 3,000", "+2,000 3.00×", "grew", row=DETAIL_LINE)

    def test_a_frame_that_one_side_lacks_says_so_there(self) -> None:
        self.compare()
        self.press("]", "]")
        self.expect_match("^─ after .* · legacy is absent")
        self.press("X", "]", "]")
        self.expect_match("^─ before .* · legacy is absent")

    def test_a_narrow_change_is_shown_on_its_parent(self) -> None:
        before = "main;outer;a 50000\nmain;outer;b 50000\n"
        self.compare(before=before, after=before + "main;outer;tiny 600\n")
        self.press("]")
        self.expect_selected("tiny")
        self.expect_match("^▶.?tiny.*\n..?outer")

    def test_narrow_changes_side_by_side_are_all_named(self) -> None:
        steady = "m;a 5000\nm;b 4000\n"
        self.compare(
            "--layout=overlay",
            before=steady + "m;removed 400\nm;slower 100\n",
            after=steady + "m;slower 400\nm;added 500\n",
        )
        self.expect("removed gone -4%", "slower +3%", "added new +5%", "3 changes")

    def test_a_plus_means_growth_and_never_a_block_of_narrow_frames(self) -> None:
        profile = "m;a 5000\n" + "".join(f"m;f{i} 10\n" for i in range(100))
        self.compare(before=profile, after=profile)
        self.expect("▏…100", "no change above 5%")

    def test_equal_profiles_have_no_change_to_go_to(self) -> None:
        self.compare(after=BEFORE)
        self.press("]")
        self.expect("No change stands out")

    def test_normalisation_cycles(self) -> None:
        self.compare()
        self.press("=")
        self.expect("normalize total", row=TOP_BAR)
        self.expect("old 10,000 → profile 11,000", row=COMPARISON_ROW)
        self.press("=")
        self.expect("Operations:")
        self.type("1:2")
        self.press("Enter")
        self.expect("normalize ops=1:2", row=TOP_BAR)
        self.expect("45% fewer samples per op", row=COMPARISON_ROW)
        self.press("=")
        self.expect("normalize none", row=TOP_BAR)

    def test_swapping_turns_the_signs(self) -> None:
        self.compare()
        self.press("X")
        self.expect("profile 11,000 → old 10,000", row=COMPARISON_ROW)
        self.press("]")
        self.expect("slow shrank")

    def test_a_shift_of_all_functions_is_told_once(self) -> None:
        self.compare(before="m;a 1000\nm;b 2000\n", after="m;a 1300\nm;b 2600\n")
        self.expect("all functions +30%", "30% more samples", "▏a", "▏b")

    def test_a_file_is_compared_on_request_even_after_a_bad_one(self) -> None:
        self.write("old", BEFORE)
        self.write("junk", "This is no profile.\n")
        self.browse("--weights", "samples", profile=AFTER)
        self.press("]")
        self.expect("d starts one")
        for name in ("absent", "junk", "old"):
            self.press("d")
            self.expect("Compare with:")
            self.type(name)
            self.press("Enter")
            self.expect_gone("Compare with:")
            self.expect(name)
        self.expect("old 10,000 → profile 11,000", row=COMPARISON_ROW)
        self.press("]")
        self.expect_selected("slow")
        self.press("u")
        self.expect_gone("before")

    def test_the_timeline_compares_a_range_with_the_rest(self) -> None:
        stacks = ["main;steady"] * 900 + ["main;burst"] * 100
        self.browse("--view", "timeline", profile=perf_timeline(stacks, 10))
        self.press("End", "d")
        self.expect("see burst", row=COMPARISON_ROW)
        self.expect("the rest →", row=TOP_BAR)
        self.expect("normalize duration", row=TOP_BAR)
        self.press("]")
        self.expect("Change 1 of")

    def test_writing_gives_the_overlay(self) -> None:
        self.compare()
        self.press("w")
        self.press("C-u")
        self.type("out.svg")
        self.press("Enter")
        self.wait_until((self.folder / "out.svg").exists, lambda: "nothing was written")
        self.assertIn("legacy (before 1,200 samples, after 0 samples", self.read("out.svg"))
