"""The Source view, own code and the editor."""

import json
from typing import List

from harness.json_profiles import cpuprofile
from harness.lines import PY_SPY, SOURCE, perf_text
from harness.native import ProgramTest
from harness.screen import DETAIL_LINE, LAST_LINE, ScreenTest

# It notes its arguments, one a line, and changes the file.
EDITOR = """\
for file; do :; done
printf '%s\\n' "$@" >"$HOME/arguments"
sed -i s/step_11/edited_11/ "$file"
"""


class SourceTest(ScreenTest):
    def open_work(self, path: str = "app.c", view: str = "source") -> None:
        self.write(path, SOURCE)
        self.browse("--view", view, "--select", "work", profile=perf_text(path))

    def expect_line(self, number: int) -> None:
        self.expect_match(rf"^▶.* {number} step_{number}\(")
        self.expect(f".c:{number} ", row=DETAIL_LINE)


class Source(SourceTest):
    def test_it_opens_on_the_hottest_line(self) -> None:
        self.open_work(view="flame")
        self.press("7")
        self.expect_line(11)
        self.expect("47.4% of the function", "calls leaf", row=DETAIL_LINE)

    def test_h_goes_round_the_lines_by_weight(self) -> None:
        self.open_work()
        for number in [11, 40, 10, 11]:
            self.expect_line(number)
            self.press("H")

    def test_enter_follows_a_call_and_esc_returns(self) -> None:
        self.open_work()
        self.press("Enter")
        self.expect_line(50)
        self.press("Escape")
        self.expect_line(11)

    def test_enter_on_a_line_without_calls(self) -> None:
        self.open_work()
        self.press("Up", "Enter")
        self.expect("No call was sampled on this line")
        self.expect_match(r"^▶.* 10 step_10")

    def test_the_function_comes_along_to_another_view(self) -> None:
        self.open_work()
        self.press("Enter")
        self.expect_line(50)
        self.press("2")
        self.expect_selected("leaf")

    def test_other_views_give_the_file_and_line(self) -> None:
        self.write("app.c", SOURCE)
        self.browse("--select", "work", profile=perf_text(), width=140)
        for key, title in ["1", "all 100%"], ["2", "samples  function"]:
            self.press(key)
            self.expect(title)
            self.expect("app.c:11", row=DETAIL_LINE)

    def test_l_joins_the_lines_of_a_function(self) -> None:
        self.browse("--view", "functions", profile=PY_SPY)
        self.expect("work (job.py:11)")
        self.press("L")
        self.expect_match(r"30\.0%.*70\.0%.* work \(job\.py\)")


class Rebuilt(ScreenTest, ProgramTest):
    def test_a_program_that_changes_before_its_lines_are_read(self) -> None:
        source = "int main(void) { return 0; }\n"
        app = self.build(source, "-g")
        # Only a comparison reads no lines for its first screen.
        self.browse("--base", "profile", profile=self.sampled(app, app.address("main")).file(), width=130)
        self.build(source, "-g -O0")
        self.press("7")
        self.expect("the program has changed while the profile was open")


class OwnCode(ScreenTest):
    def test_the_hint_appears_where_a_library_is_hottest(self) -> None:
        self.browse(profile="main;lift;memcpy 9\nmain;rest 1\n")
        self.expect("O own code", row=LAST_LINE)
        self.press("O")
        self.expect("hottest lift", "100% kept")
        self.expect_gone("memcpy")
        self.expect_gone("O own code")
        self.press("O")
        self.expect("mostly in memcpy")

    def test_there_is_no_hint_where_own_code_is_hottest(self) -> None:
        self.browse(profile="main;lift;memcpy 1\nmain;rest 9\n")
        self.expect("q quit", row=LAST_LINE)
        self.assertNotIn("own code", self.lines[LAST_LINE])

    def test_hidden_idle_time_is_not_counted_as_dropped(self) -> None:
        self.need_part("yajl")
        self.browse("--own-code", profile=json.dumps(cpuprofile()), width=120)
        self.expect("idle 25% hidden", "own-code · 100% kept")


class Editor(SourceTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["EDITOR"] = f"sh {self.folder / self.write('editor', EDITOR)}"

    def edit(self) -> List[str]:
        self.press("E")
        self.wait_until(lambda: "edited" in self.read(self.path), lambda: "nothing was edited")
        return self.read("arguments").splitlines()

    def open_work(self, path: str = "app.c", view: str = "source") -> None:
        self.path = path
        super().open_work(path, view)

    def test_the_path_is_one_argument_and_meets_no_shell(self) -> None:
        self.open_work("-my $(touch x) `touch x` app.c")
        self.assertEqual(self.edit(), ["+11", str(self.folder.resolve() / self.path)])
        self.assertFalse((self.folder / "x").exists())

    def test_the_view_returns_with_the_new_text(self) -> None:
        self.open_work()
        self.press("Up")
        self.expect_line(10)
        self.assertEqual(self.edit()[0], "+10")
        self.expect("edited_11")
        self.expect_line(10)
        self.quit()

    def test_from_another_view_it_opens_the_hottest_line(self) -> None:
        self.open_work(view="flame")
        self.assertEqual(self.edit()[0], "+11")

    def test_visual_comes_first(self) -> None:
        self.env["VISUAL"] = self.env["EDITOR"] + " --visual"
        self.open_work()
        self.assertEqual(self.edit()[:2], ["--visual", "+11"])

    def test_a_missing_file(self) -> None:
        self.browse("--select", "work", profile=perf_text("/build/app.c"))
        self.press("E")
        self.expect("/build/app.c is not here; see --source-map")

    def test_a_missing_editor(self) -> None:
        self.env["EDITOR"] = "no-such-editor"
        self.open_work()
        self.press("E")
        self.expect("no-such-editor")
        self.quit()
