"""The script of an SVG, in a real browser with real clicks and keys."""

import atexit
import functools
import json
from typing import Dict, List, Optional, Tuple

from harness.chromium import CONTROL, Chromium, find_chromium
from harness.command import CommandTest, Content
from harness.profiles import ROBOT
from harness.svg import HOSTILE, MATCH

# What is on show, as the browser has laid it out.
FRAMES = """Array.from(document.querySelectorAll("#frames > g"))
    .filter((group) => getComputedStyle(group).display !== "none")
    .map((group) => ({
        title: group.firstChild.textContent,
        fill: group.children[1].getAttribute("fill"),
        box: group.children[1].getBoundingClientRect().toJSON(),
        x: group.children[1].x.baseVal.value,
        width: group.children[1].width.baseVal.value,
        texts: Array.from(group.querySelectorAll("text"), (text) =>
            ({text: text.textContent, box: text.getBoundingClientRect().toJSON()})),
    }))"""

LONG = "engine::render::Pipeline::rasterize_triangles"


@functools.lru_cache(maxsize=None)
def shared_browser() -> Optional[Chromium]:
    program = find_chromium()
    if not program:
        return None
    browser = Chromium(program)
    atexit.register(browser.close)
    return browser


class ScriptTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        browser = shared_browser()
        if not browser:
            self.lacks("chromium")
        self.browser = browser

    def tearDown(self) -> None:
        self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])

    def open(self, *options: str, profile: Content = ROBOT) -> None:
        self.output("svg", "-o", "picture.svg", *options, stdin=profile)
        self.browser.open(self.folder / "picture.svg")

    def frames(self) -> List[dict]:
        frames = self.browser.evaluate(FRAMES)
        return [dict(frame, name=frame["title"].rpartition(" (")[0]) for frame in frames]

    def frame(self, name: str) -> dict:
        return next(frame for frame in self.frames() if frame["title"].startswith(name + " ("))

    def edges(self) -> List[Tuple[str, int, int]]:
        """In percent of the width."""
        return [
            (f["name"], round((f["x"] - 10) / 11.8), round((f["x"] + f["width"] - 10) / 11.8))
            for f in self.frames()
        ]

    def matched(self) -> List[str]:
        return [frame["name"] for frame in self.frames() if frame["fill"] == MATCH]

    def text(self, identifier: str) -> str:
        return self.browser.evaluate(f"document.getElementById('{identifier}').textContent")

    def box(self, identifier: str) -> Dict[str, float]:
        element = f"document.getElementById({json.dumps(identifier)})"
        return self.browser.evaluate(f"{element}.getBoundingClientRect().toJSON()")

    def hover(self, name: str) -> None:
        self.browser.hover(*middle(self.frame(name)["box"]))

    def click(self, name: str) -> None:
        self.browser.click(*middle(self.frame(name)["box"]))

    def push(self, button: str) -> None:
        self.browser.click(*middle(self.box(button)))

    def search(self, pattern: Optional[str]) -> None:
        self.browser.answer = pattern
        self.browser.press("f", CONTROL)


def middle(box: Dict[str, float]) -> Tuple[float, float]:
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


class Hovering(ScriptTest):
    def test_details_come_and_go(self) -> None:
        self.open("--countname", "ticks", "--nametype", "Step:")
        self.hover("resize")
        self.assertEqual(self.text("details"), "Step: resize (40 ticks, 40.00%)")
        self.browser.hover(1, 1)
        self.assertEqual(self.text("details"), "")

    def test_details_list_a_folded_chain(self) -> None:
        self.open("--chains", "fold", profile="a;b;c;leaf 6\nz 4\n")
        self.hover("c")
        self.assertIn("Function: a › b › c (", self.text("details"))


class ThinTowers(ScriptTest):
    PROFILE = "wide 970\nsmall 29\nsmall;" + ";".join(f"f{i}" for i in range(60)) + " 1\n"

    def height(self) -> float:
        return self.browser.evaluate("document.documentElement.getBoundingClientRect().height")

    def assert_on_the_page(self, name: str) -> None:
        heading, box, footing = self.box("title"), self.frame(name)["box"], self.box("frames")
        self.assertGreater(box["top"], heading["bottom"])
        legend = "document.querySelector('.legend').getBoundingClientRect().top"
        self.assertLess(footing["bottom"], self.browser.evaluate(legend))

    def test_a_zoom_makes_room_for_them_and_gives_it_back(self) -> None:
        for options in [], ["--inverted"]:
            self.open(*options, profile=self.PROFILE)
            first = self.height()
            self.assertNotIn("f59", [frame["name"] for frame in self.frames()])
            self.click("small")
            self.assert_on_the_page("f59")
            self.assertGreater(self.height(), first + 59 * 16)
            self.browser.press("Escape")
            self.assertEqual(self.height(), first)

    def test_so_does_a_search(self) -> None:
        self.open(profile=self.PROFILE)
        self.search("f30")
        self.assertEqual(self.matched(), ["f30"])
        self.assert_on_the_page("f30")


class Zooming(ScriptTest):
    def test_click_and_reset(self) -> None:
        for options in ([], ["--inverted"], ["--flamechart"]):
            self.open(*options)
            before = self.edges()
            self.click("decode")
            whole = [(name, 0, 100) for name in ("all", "robot", "main", "frame", "decode")]
            self.assertEqual(self.edges(), whole + [("checksum", 40, 100)])
            self.assertEqual(self.text("unzoom"), "Reset zoom")
            self.push("unzoom")
            self.assertEqual((self.edges(), self.text("unzoom")), (before, ""))

    def test_a_caller_and_escape_lead_back(self) -> None:
        self.open()
        before = self.edges()
        self.click("walk")
        self.click("plan")
        self.assertEqual(self.edges()[-2:], [("plan", 0, 100), ("walk", 33, 100)])
        self.browser.press("Escape")
        self.assertEqual(self.edges(), before)

    def test_reset_keeps_the_room_of_total(self) -> None:
        self.open("--total", "200")
        self.click("robot")
        self.assertEqual(self.edges()[1], ("robot", 0, 100))
        self.push("unzoom")
        self.assertEqual(self.edges()[1], ("robot", 0, 50))

    def test_labels_fit_anew(self) -> None:
        self.open(profile=f"other 970\nup;{LONG} 5\nup;z 25\n")
        labels = [self.frame(LONG)["texts"][0]["text"]]
        for name in ("up", LONG, "all"):
            self.click(name)
            labels.append(self.frame(LONG)["texts"][0]["text"])
        self.assertRegex("|".join(labels), rf"^\|(Pipeline::)?rasterize_triangles\|{LONG}\|$")

    def test_legacy_names_of_rust_stay_tidied(self) -> None:
        name = "Vec$LT$T$GT$::pop::h0123456789abcdef"
        self.open(profile=f"other 10\nup;{name} 90\n")
        self.assertEqual(self.frame(name)["texts"][0]["text"], "Vec<T>::pop")
        self.click("up")
        self.assertEqual(self.frame(name)["texts"][0]["text"], "Vec<T>::pop")

    def test_texts_stay_in_their_frames_and_apart(self) -> None:
        names = ["WMWMWMWMWMWMWMWMWMWM", "illegible_little_filter", "mmap_memory_mem", LONG, "sum"]
        profile = "".join(f"main;p{i};{name} {i + 3}\n" for i, name in enumerate(names * 3))
        self.open(profile=profile + "rest 60\n")
        for step in ("main", "p14", "all"):
            for frame in self.frames():
                edge = frame["box"]["left"]
                for text in filter(lambda text: text["text"], frame["texts"]):
                    self.assertGreater(text["box"]["left"], edge, frame)
                    edge = text["box"]["right"]
                self.assertLess(edge, frame["box"]["right"] + 2, frame)
            self.click(step)

    def test_buttons_are_on_the_page_and_off_the_title(self) -> None:
        for width in (320, 600, 1200):
            self.open("--width", str(width), "--search", "walk")
            self.click("main")
            title, reset, buttons = (self.box(id) for id in ("title", "unzoom", "buttons"))
            self.assertLess(reset["right"], buttons["left"])
            self.assertLess(buttons["right"], width)
            self.assertLess(self.box("matched")["right"], width)
            self.assertTrue(buttons["left"] > title["right"] or buttons["top"] > title["bottom"])


class Searching(ScriptTest):
    def test_nested_matches_count_once(self) -> None:
        self.open()
        self.search("decode|checksum")
        self.assertEqual(self.matched(), ["decode", "checksum", "checksum"])
        self.assertEqual(self.text("matched"), "Matched: 45.00% for /decode|checksum/")

    def test_share_follows_the_zoom(self) -> None:
        self.open()
        self.search("checksum")
        self.click("decode")
        self.assertIn("Matched: 60.00% of zoom, 35.00% of all", self.text("matched"))
        self.search("frame|checksum")
        self.assertIn("Matched: 60.00% of zoom, 85.00% of all", self.text("matched"))
        self.push("unzoom")
        self.assertIn("Matched: 85.00% for", self.text("matched"))

    def test_buttons_search_and_restore_the_colours(self) -> None:
        self.open()
        fills = [frame["fill"] for frame in self.frames()]
        self.browser.answer = "^w"
        self.push("search")
        self.assertEqual(
            (self.matched(), self.text("search")), (["walk", "worker"], "Reset search")
        )
        self.push("search")
        self.assertEqual(
            ([frame["fill"] for frame in self.frames()], self.text("matched")), (fills, "")
        )

    def test_case(self) -> None:
        self.open()
        self.search("RESIZE")
        self.assertIn("Matched: 0.00%", self.text("matched"))
        self.push("ignorecase")
        self.assertIn("Matched: 40.00%", self.text("matched"))
        self.browser.press("i", CONTROL)
        self.assertEqual(self.matched(), [])

    def test_a_bad_or_cancelled_pattern_keeps_the_search(self) -> None:
        self.open()
        self.search("walk")
        self.search(None)
        self.search("(")
        self.assertIn("Invalid regular expression", self.text("matched"))
        self.assertEqual(self.matched(), ["walk"])

    def test_only_names_are_searched(self) -> None:
        self.open("--countname", "us (wall)", profile="f (x) 1\nsmall 3\n")
        self.search(r"^f \(x\)$|wall|%")
        self.assertIn("Matched: 25.00%", self.text("matched"))
        self.search("all")
        self.assertIn("Matched: 75.00%", self.text("matched"))

    def test_a_comparison_is_searched_by_name_and_keeps_its_signs_when_zoomed(self) -> None:
        both = "f (x) 1000 3000\nsteady 3000 3000\n"
        self.open("--countname", "us (wall)", "--weights", "samples", profile=both)
        self.search(r"^f \(x\)$|wall|grew")
        self.assertIn("Matched: 40.00%", self.text("matched"))
        self.click("f (x)")
        texts = [text["text"] for text in self.frame("f (x)")["texts"]]
        self.assertEqual(texts, ["+f (x)", "+50%"])

    def test_the_files_own_search_goes_on(self) -> None:
        self.open("--search", "walk", profile="a;Walk 1\na;b 1\nc 2\n")
        self.assertEqual(
            (self.text("search"), self.text("ignorecase")), ("Reset search", "Case ignored")
        )
        self.click("a")
        self.assertIn("50.00% of zoom, 25.00% of all", self.text("matched"))
        self.push("search")
        self.assertEqual(self.matched(), [])

    def test_a_zoomed_file_claims_no_share_of_all(self) -> None:
        self.open("--zoom", "robot;main")
        self.search("checksum")
        self.assertEqual(self.text("matched"), "Matched: 18.75% of zoom for /checksum/")

    def test_frames_left_out_are_owned_up_to(self) -> None:
        self.open("--minwidth", "12%")
        self.search("walk")
        self.assertRegex(self.text("matched"), "Matched: 0.00% .* another 10.00% is too narrow")

    def test_self(self) -> None:
        for options in ([], ["--reverse"], ["--flamechart"]):
            self.open("--self", *options)
            self.search("decode|plan")
            self.assertIn("Matched self: 15.00%", self.text("matched"))

    def test_folded_frames_are_found(self) -> None:
        self.open("--chains", "fold", profile="a;b;c;leaf 6\nz 4\n")
        self.search("^b$")
        self.assertEqual(
            (self.matched(), self.text("matched")), (["c"], "Matched: 60.00% for /^b$/")
        )


class Safety(ScriptTest):
    def test_hostile_text_runs_nothing(self) -> None:
        options = ("--title", "--subtitle", "--notes", "--fonttype", "--countname", "--nametype")
        for text in HOSTILE:
            words = [word for option in options for word in (option, text)]
            self.open(*words, "--search", f"\\Q{text}", profile=f"{text};leaf 1\nother 1\n")
            self.browser.click(*middle(next(f for f in self.frames() if f["fill"] == MATCH)["box"]))
            self.assertEqual(self.text("unzoom"), "Reset zoom")
            self.search(text.encode(errors="replace").decode())
            self.assertEqual(self.browser.evaluate("typeof document.ran"), "undefined")
            self.assertEqual(self.browser.seen("Runtime.exceptionThrown"), [])
            self.assertEqual(len(self.browser.seen("Page.javascriptDialogOpening")), 1)
            requests = self.browser.seen("Network.requestWillBeSent")
            self.assertEqual(
                [r["request"]["url"] for r in requests], [(self.folder / "picture.svg").as_uri()]
            )
