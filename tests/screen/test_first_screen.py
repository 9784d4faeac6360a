"""What the first screen offers: the hottest functions, folding, the way to the views, and help."""

import re
import sys
from typing import List

from harness.command import NCFLAME
from harness.profiles import AFTER, BEFORE, perf_sample
from harness.screen import DETAIL_LINE, LAST_LINE, TOP_BAR, ScreenTest

VIEWS = ["Flame", "Functions", "Callers", "Tree", "Timeline", "Evidence", "Source"]
LIBRARY = ";".join(f"std::layer{i}" for i in range(12))
LAYERED = f"main;{LIBRARY};Params::get;std::map::at;{LIBRARY};memcmp 90\nmain;other 10\n"


class HotFunctions(ScreenTest):
    def test_they_fill_spare_rows_with_share_bar_and_module(self) -> None:
        self.browse(profile=perf_sample("main;a;spin") * 3 + perf_sample("main;b;rest"))
        self.expect_match(r"75.0% █{10} spin +app\n +25.0% ███▍ +rest +app")

    def test_h_walks_down_the_list(self) -> None:
        self.browse()
        for name in "resize", "checksum":
            self.press("H")
            self.expect_match(f"^›.*% .* {name}")
            self.expect_selected(name)

    def test_a_click_goes_to_the_function(self) -> None:
        self.browse()
        self.click("35.0%")
        self.expect("checksum", "self 20 ", row=DETAIL_LINE)

    def test_they_are_those_of_the_zoom(self) -> None:
        self.browse("--zoom", "robot;main;frame;decode")
        self.expect_match(r"hottest in this zoom\n +15.0% .* checksum\n. 10.0% .* decode\n\n")

    def test_a_huge_zoom_keeps_those_of_the_whole(self) -> None:
        many = "".join(f"huge;f{i} 1\n" for i in range(10000))
        self.browse("--zoom", "huge", profile=many + "outside 10000\n")
        self.expect_match(r"hottest of all\n +50.0% .* outside")

    def test_a_tower_at_the_right_leaves_them_their_corner(self) -> None:
        tower = ";".join(f"step{i}" for i in range(19))
        self.browse(profile=f"wide 60\nless 25\n{tower} 15\n")
        self.expect_match(r"60.0% █+ wide +▏step18")

    def test_they_give_way_to_the_graph(self) -> None:
        self.browse()
        self.expect("35.0%")
        self.resize(80, 10)
        self.expect_gone("35.0%")
        self.expect("resize 40%", "checksum")


class Boxes(ScreenTest):
    def paper_of(self, name: str) -> str:
        screen = self.styled_screen()
        return re.findall(r"48;5;(\d+)", screen[: screen.index(name)])[-1]

    def test_rows_of_one_heat_differ(self) -> None:
        self.browse(profile="first;second;third;leaf 1\n")
        self.expect("third")
        self.assertNotEqual(self.paper_of("first"), self.paper_of("second"))
        self.assertNotEqual(self.paper_of("second"), self.paper_of("third"))

    def test_changed_neighbours_have_an_edge_between_them(self) -> None:
        self.start(f"{NCFLAME} diff --layout overlay {self.write('a', BEFORE)} {self.write('b', AFTER)}")
        self.expect_match(r"▏[-+]\w")


class Folding(ScreenTest):
    def test_it_folds_no_more_than_the_window_needs(self) -> None:
        self.browse("--self", profile=LAYERED)
        self.expect("memcmp 90%", row=1)
        self.expect("▏Params::get", "›")

    def test_a_chain_is_named_after_the_own_function(self) -> None:
        self.browse("--chains", "fold", profile=LAYERED)
        self.expect("std::layer0 › … › Params::get › … 90%")

    def test_callers_use_the_room_that_they_have(self) -> None:
        self.browse("--view", "callers", "--select", "memcmp", profile=LAYERED)
        self.expect("▏Params::get 90%", "▏std::layer11 90%", "main")

    def test_the_first_c_unfolds_what_is_folded(self) -> None:
        self.browse(profile=LAYERED)
        self.expect(" › ")
        self.press("C")
        self.expect_gone(" › ")

    def test_the_first_c_folds_what_is_not(self) -> None:
        self.browse("--self", profile=LAYERED, height=60)
        self.expect_gone(" › ")
        self.press("C")
        self.expect(" › ")


class Bars(ScreenTest):
    def test_the_views_are_named_from_100_columns_on(self) -> None:
        self.browse(width=100)
        self.expect(*VIEWS, row=TOP_BAR)
        self.click("Tree")
        self.expect("▾ all")

    def test_tab_is_hinted_at_every_size(self) -> None:
        self.browse()
        for width, height in (40, 10), (60, 15), (200, 50):
            self.resize(width, height)
            self.wait_for(lambda lines: len(lines) == height, "the new size")
            self.expect("Tab views", row=LAST_LINE)

    def test_a_long_name_leaves_the_hints(self) -> None:
        name = "app::Reader<" + "Argument, " * 12 + "int>::fill"
        self.browse(profile=f"{name} 1\n")
        self.press("Up")
        self.expect("app::Reader<…>::fill", row=DETAIL_LINE)
        self.expect(". whole name", "? help", row=LAST_LINE)

    def test_cpu_time_is_told_from_the_duration(self) -> None:
        samples = [perf_sample("main", 10**9, time=time, event="cpu-clock") for time in (100, 105)]
        self.browse(profile="".join(samples))
        self.expect("2.00 s CPU in 5.00 s", row=TOP_BAR)

    def test_help_leads_with_the_view_and_its_symbols_on_one_page(self) -> None:
        self.browse()
        for number, view in enumerate(VIEWS, 1):
            self.press(str(number))
            self.expect(view, row=TOP_BAR)
            self.press("?")
            self.expect(f"{view}: ", row=1)
            self.expect("Reading it", "Move")
            self.press("Escape")
            self.expect_gone("Reading it")

    def test_functions_lead_with_self_and_leave_the_graph_inclusive(self) -> None:
        self.browse()
        self.press("2")
        self.expect("▼self", row=1)
        self.press("s")
        self.expect("▼total", row=1)
        self.press("s", "1")
        self.expect("main 80%")


class Top(ScreenTest):
    def test_names_fit_a_terminal_and_stay_whole_in_a_pipe(self) -> None:
        name = "app::Reader<" + "Argument, " * 12 + "int>::fill"
        self.start(f"{NCFLAME} top {self.write('profile', f'{name} 1')}")
        self.expect("  app::Reader<…>::fill\n")
        self.assertIn(name, self.output("top", "profile"))


class Picker(ScreenTest):
    def rows(self, lines: List[str]) -> List[str]:
        return re.findall(r"(\w+) \d+/\d+", "\n".join(lines))

    def test_a_slash_searches_it(self) -> None:
        names = ["camera", "planner", "logger"]
        samples = [perf_sample(f"in_{n}", comm=n, ids=f"{i}/{i}") for i, n in enumerate(names, 1)]
        self.browse(profile="".join(samples))
        self.type("t/PLANq")
        self.expect("no match")
        self.press("BSpace")
        self.wait_for(lambda lines: self.rows(lines) == ["planner"], "one row")
        self.press("Enter")
        self.expect("33.3% kept", "in_planner")

    def test_scripts_and_nodes_are_named_while_recording(self) -> None:
        self.need_part("elfutils")
        self.need("perf")
        if self.execute(["perf", "record", "-e", "cpu-clock", "-o", "probe", "true"]).status:
            self.lacks("perf", "cannot record here")
        self.write("talker.py", "while True: pass\n")
        python = f"{sys.executable} -X utf8 talker.py"
        self.start(f"{NCFLAME} record -e cpu-clock --call-graph fp -F 99 -- "
                   f"sh -c '{python} & {python} --ros-args -r __node:=left_eye'")

        def names_both(lines: List[str]) -> bool:
            screen = "\n".join(lines)
            found = re.search(r"/\d+  talker.py", screen) and re.search(r"/\d+  left_eye", screen)
            if not found:
                self.press("Escape" if "Processes and threads" in screen else "t")
            return bool(found)

        self.wait_for(names_both, "both names in the picker")
        self.press("Escape")
        self.expect("Tab views")
        self.press("5")
        self.expect_match(r"talker.py .*\n.*left_eye |left_eye .*\n.*talker.py ")
