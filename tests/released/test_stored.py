"""What 1.0.0 stored must open whole."""

import json
import shutil
from typing import Any

from harness.screen import ScreenTest, is_loaded
from harness.svg import Picture
from released.frozen import FrozenTest


class Exports(FrozenTest):
    def assert_opens_whole(self, name: str, weight: float, before: Any = None) -> None:
        self.assertEqual(self.succeed("fold", "--strict", name), self.read(name))
        info = json.loads(self.succeed("info", "--json", name))
        self.assertEqual((info["weight"], info.get("base", {}).get("weight")), (weight, before))

    def test_fold(self) -> None:
        self.assert_opens_whole("folded.folded", 127000)

    def test_fold_with_fractions(self) -> None:
        self.assert_opens_whole("folded-fractions.folded", 10.800000001)

    def test_fold_of_a_comparison(self) -> None:
        self.assert_opens_whole("folded-diff.folded", 6.25, before=6)

    def test_w(self) -> None:
        self.assert_opens_whole("written.folded", 100)

    def test_w_of_a_comparison(self) -> None:
        self.assert_opens_whole("written-diff.folded", 9, before=9)


class Palette(FrozenTest):
    def setUp(self) -> None:
        super().setUp()
        self.stored = self.read("palette.map").splitlines()

    def test_every_colour_is_used(self) -> None:
        """The map holds warm colours, so none can come from the blue palette by chance."""
        picture = Picture(self.succeed("svg", "--cp", "--colors", "blue", "robot.folded"))
        unmarked = [line.replace("_[k]", "") for line in self.stored]
        self.assertCountEqual([f"{box.name}->{box.fill}" for box in picture.frames], unmarked)

    def test_adding_a_name_keeps_the_others(self) -> None:
        self.succeed("svg", "--cp", "--colors", "blue", self.write("more", "robot;new 1\n"))
        lines = self.read("palette.map").splitlines()
        self.assertCountEqual([line for line in lines if not line.startswith("new->")], self.stored)
        self.assertEqual(len(lines), len(self.stored) + 1)


class Recordings(FrozenTest):
    def assert_opens_whole(self, name: str, samples: int, weight: int) -> Any:
        """Returns the JSON of `info`."""
        info = json.loads(self.succeed("info", "--json", "--strict", name))
        self.assertEqual(
            [info[key] for key in ("samples", "weight", "event", "unit", "threads")],
            [samples, weight, "cpu-clock:u", "nanoseconds", 1],
        )
        stacks = self.succeed("fold", name).splitlines()
        self.assertEqual({stack.partition(";")[0] for stack in stacks}, {"spin"})
        self.assertEqual(sum(int(stack.rpartition(" ")[2]) for stack in stacks), weight)
        return info

    def test_the_text_saved_on_quitting(self) -> None:
        self.env["PATH"] = str(self.folder)  # it needs no perf
        info = self.assert_opens_whole("quit.perf", 10, 50251250)
        self.assertAlmostEqual(info["duration_s"], 0.045416)
        self.assertIn("-- ./spin", info["inputs"][0]["command"])

    def test_a_recording_whose_program_is_gone(self) -> None:
        has_perf = shutil.which("perf") and self.execute(["perf", "--version"]).status == 0
        if not has_perf and self.ncflame("fold", "saved.data").status == 1:
            self.lacks("perf")
        self.assert_opens_whole("saved.data", 35, 70140280)


class Config(FrozenTest, ScreenTest):
    def open(self, options: str = "") -> None:
        (self.folder / ".config/ncflame").mkdir(parents=True)
        self.write(".config/ncflame/config", self.read("config"))
        self.start(f"ncflame {options} robot.folded", width=250)
        self.expect("checksum")
        self.wait_for(is_loaded, "a loaded profile")

    def test_every_setting_applies(self) -> None:
        self.open()
        self.assertTrue("".join(self.lines).isascii(), self.lines)
        self.assertEqual(self.pane("mouse_any_flag"), "0")
        self.press("Y")
        self.expect("--view tree", "--select checksum", "--inverted", "--self", "--chains show")
        self.expect("--search 'check|re size'", "--colors kind", "--order name", "--layout overlay")

    def test_the_zoom_applies_to_the_view_that_the_command_line_asks_for(self) -> None:
        self.open("--view flame")
        self.press("Y")
        self.expect("--zoom 'robot;main'")
