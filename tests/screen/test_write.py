"""`w`, which writes what is on the screen to a file."""

import os

from harness.profiles import ROBOT
from harness.screen import LAST_LINE, ScreenTest
from harness.svg import Picture, expected_places


class WriteTest(ScreenTest):
    def ask(self, name: str) -> None:
        self.press("w")
        self.expect("Write to: profile", row=LAST_LINE)
        self.answer(name)

    def answer(self, name: str) -> None:
        self.press("C-u")
        self.type(name)
        self.press("Enter")

    def save(self, name: str) -> str:
        self.ask(name)
        self.expect_match(f"Wrote .*/{name}")
        return self.read(name)


class Naming(WriteTest):
    def test_proposes_a_free_name_and_shows_the_path(self) -> None:
        self.browse(width=200)
        for name in ("profile.svg", "profile-2.svg"):
            self.press("w")
            self.expect(f"Write to: {name}", row=LAST_LINE)
            self.press("Enter")
            self.expect(f"Wrote {self.folder.resolve() / name}")
            self.assertIn("resize", Picture(self.read(name)).names)

    def test_a_pipe_has_no_name_to_lend(self) -> None:
        self.start(f"cat {self.write('in', ROBOT)} | ncflame")
        self.expect("resize")
        self.press("w")
        self.expect("Write to: flame.svg", row=LAST_LINE)

    def test_escape_writes_nothing(self) -> None:
        self.browse()
        self.press("w")
        self.expect("Write to:")
        self.press("Escape")
        self.expect_gone("Write to:")
        self.quit()
        self.assertEqual(list(self.folder.glob("*.svg")), [])

    def test_asks_before_overwriting(self) -> None:
        self.write("old.svg", "old")
        self.browse()
        self.ask("old.svg")
        for refusal in ("n", "Enter"):
            self.expect("old.svg exists", "Overwrite it?")
            self.press(refusal)
            self.expect("Write to: old.svg", row=LAST_LINE)
            self.assertEqual(self.read("old.svg"), "old")
            self.press("Enter")
        self.expect("Overwrite it?")
        self.press("y")
        self.expect("Wrote ")
        self.assertIn("resize", Picture(self.read("old.svg")).names)

    def test_home(self) -> None:
        (self.folder / "sub").mkdir()
        self.browse()
        self.ask("~/sub/a b.SVG")
        self.expect("Wrote ")
        self.assertIn("resize", Picture(self.read("sub/a b.SVG")).names)

    def test_an_unknown_ending_is_asked_again(self) -> None:
        self.browse()
        self.ask("a.png")
        self.expect("must end in .svg, .folded, .pb.gz, .perf, .perf.gz or .txt", "Write to: a.png")
        self.assertFalse((self.folder / "a.png").exists())

    def test_an_unwritable_place_is_asked_again(self) -> None:
        self.browse()
        self.ask("nowhere/a.svg")
        self.expect("cannot write nowhere/a.svg: No such file", "Write to: nowhere/a.svg")
        self.answer("a.svg")
        self.expect("Wrote ")

    def test_a_full_disk_leaves_the_old_file(self) -> None:
        self.write("old.svg", "old")
        self.start(f"ulimit -f 4; ncflame {self.write('profile', ROBOT)}")
        self.expect("resize")
        self.ask("old.svg")
        self.expect("Overwrite it?")
        self.press("y")
        self.expect("cannot write old.svg: File too large")
        self.assertEqual((self.read("old.svg"), list(self.folder.glob(".ncflame*"))), ("old", []))

    def test_a_fifo_does_not_freeze_the_screen(self) -> None:
        os.mkfifo(self.folder / "pipe.svg")
        self.browse()
        self.ask("pipe.svg")
        self.expect("pipe.svg is a pipe")


class Content(WriteTest):
    def zoom_to_frame(self) -> None:
        self.click("frame", times=2)
        self.expect_gone("worker")

    def test_svg_keeps_the_screens_order(self) -> None:
        self.browse()
        by_weight = expected_places(ROBOT, by_weight=True)
        self.assertEqual(Picture(self.save("a.svg")).places(100), by_weight)
        self.press("o")
        self.assertEqual(Picture(self.save("b.svg")).places(100), expected_places(ROBOT))

    def test_svg_holds_zoom_search_orientation_and_colours(self) -> None:
        self.browse()
        self.zoom_to_frame()
        self.type("/check")
        self.press("Enter", "i", "c")
        text = self.save("a.svg")
        picture = Picture(text)
        self.assertEqual(picture.names, ["frame", "resize", "decode", "checksum"])
        self.assertEqual(picture.matched(), ["checksum"])
        self.assertLess(picture.frame("frame").y, picture.frame("resize").y)
        options = "--zoom=robot;main;frame --search=check --inverted --colors=kind --order=weight"
        self.assertEqual(text, self.output("svg", "profile", *options.split()))

    def test_svg_holds_self_and_bottom_up(self) -> None:
        self.browse()
        self.press("s", "r")
        expected = self.output("svg", "profile", "--self", "--reverse", "--order=weight")
        self.assertEqual(self.save("a.svg"), expected)

    def test_svg_folds_chains_only_on_request(self) -> None:
        self.browse(profile=";".join(f"f{i}" for i in range(60)) + ";leaf 3\nz 1\n")
        self.assertEqual(len(Picture(self.save("a.svg")).names), 63)
        self.press("C", "C")
        self.assertEqual(Picture(self.save("b.svg")).names, ["all", "f59", "leaf", "z"])

    def test_folded(self) -> None:
        self.browse()
        self.assertCountEqual(self.save("a.folded").splitlines(), ROBOT.splitlines())
        self.zoom_to_frame()
        self.assertCountEqual(self.save("b.folded").splitlines(), ROBOT.splitlines()[:3])

    def test_text(self) -> None:
        self.browse()
        self.zoom_to_frame()
        text = self.save("a.txt")
        self.assertRegex(text, r"(?s)checksum.*resize.*decode.*frame")
        self.assertNotRegex(text, "\x1b|worker|Write|q quit")
        self.assertLessEqual(max(map(len, text.splitlines())), 80)
        self.expect("resize", "decode")
