"""Searching."""

from harness.screen import DETAIL_LINE, LAST_LINE, ScreenTest


class Search(ScreenTest):
    def search(self, pattern: str) -> None:
        self.type(f"/{pattern}\r")

    def test_the_share_follows_the_typing(self) -> None:
        self.browse()
        self.type("/decode")
        self.expect("/decode", "25.0% of all", row=LAST_LINE)
        self.type("|sum")
        self.expect("45.0% of all", "2 functions", row=LAST_LINE)

    def test_a_zoom_gets_its_own_share(self) -> None:
        self.browse("--zoom", "robot;main;frame;decode")
        self.search("checksum")
        self.expect("35.0% of all", "60.0% of zoom")

    def test_self_mode_counts_self_weight(self) -> None:
        self.browse("--self")
        self.search("decode")
        self.expect("self 10.0% of all")

    def test_case_matters_only_with_a_capital(self) -> None:
        self.browse(profile="main;Read 30\nmain;read 20\nmain;write 50\n")
        self.search("read")
        self.expect("50.0% of all")
        self.search("Read")
        self.expect("30.0% of all")
        self.search("READ")
        self.expect("no match")

    def test_a_bad_pattern_is_explained_until_it_is_mended(self) -> None:
        self.browse()
        self.type("/(plan")
        self.expect("missing closing parenthesis at position 5")
        self.type(")")
        self.expect("15.0% of all")

    def test_a_runaway_pattern_gives_up(self) -> None:
        self.browse(profile=f"main;{'a' * 60}b 1\n")
        self.search("(a+)+$")
        self.expect_match("limit|too (long|slow)|gave up")
        self.quit()

    def test_next_and_previous_wrap_around(self) -> None:
        self.browse()
        self.search("checksum")
        for key, caller in [("n", "decode"), ("n", "worker"), ("n", "decode"), ("N", "worker")]:
            self.press(key)
            self.expect("checksum", f"of {caller}", row=DETAIL_LINE)

    def test_next_reaches_a_match_too_narrow_to_see(self) -> None:
        self.browse(profile="main;big 1000000\nmain;small;needle 1\n")
        self.search("needle")
        self.press("n")
        self.expect_selected("needle")
        self.expect("▶needle")

    def test_star_searches_for_exactly_the_selected_function(self) -> None:
        self.browse(profile="main;a+[b] 60\nmain;x;a+[b] 10\nmain;a+[b]2 20\nmain;A+[b] 10\n")
        self.press("Up", "Up", "*")
        self.expect("70.0% of all", "1 function")

    def test_cancelling_brings_back_the_last_search_and_back_ends_it(self) -> None:
        self.browse("--search", "plan")
        self.type("/resize")
        self.expect("40.0% of all")
        self.press("Escape")
        self.expect("/plan", "15.0% of all")
        self.press("Escape")
        self.expect_gone("/plan")

    def test_earlier_patterns_can_be_recalled(self) -> None:
        self.browse()
        self.search("plan")
        self.search("resize")
        self.press("/", "Up", "Up")
        self.expect("/plan", "15.0% of all", row=LAST_LINE)
