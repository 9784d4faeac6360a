"""Exports from the browser: by `w`, and by the offer on quitting."""

import os

from harness.command import NCFLAME, as_bytes
from harness.exports import ExportTest, random_recording
from harness.profiles import ROBOT, perf_sample
from harness.recording import build_busy
from harness.screen import LAST_LINE, TOP_BAR, ScreenTest

OFFER = "Save the recording?"


class BrowserTest(ScreenTest, ExportTest):
    def answer(self, name: str) -> None:
        self.press("C-u")
        self.type(name)
        self.press("Enter")


class Write(BrowserTest):
    def ask(self, name: str) -> None:
        self.press("w")
        self.expect(".pb.gz, .perf, .perf.gz", "Write to:")
        self.answer(name)

    def test_each_ending_has_the_filters_and_the_idle_task(self) -> None:
        idle = perf_sample("rest", comm="swapper", ids="0/0", time=1, event="cpu-clock")
        self.browse("--hide", "walk", profile=random_recording(1) + idle, width=160)
        for name in ("a.pb.gz", "a.perf", "a.perf.gz"):
            self.ask(name)
            self.expect_match(f"Wrote .*/{name}")
            self.assert_alike(["profile", "--hide", "walk"], [name], "fold")
        self.assertIn("swapper;rest", self.succeed("fold", "a.pb.gz"))
        self.assertIn("off-cpu", self.info("a.pb.gz")["events"])

    def test_compressed_names(self) -> None:
        self.browse(width=160)
        for name in ("a.folded.gz", "a.txt.gz", "a.svg.gz"):
            self.ask(name)
            self.expect_match(f"Wrote .*/{name}")
            self.assertIn(b"resize", self.plain(name))

    def test_a_recording_is_not_overwritten(self) -> None:
        self.browse(width=160)
        for name in ("run.perf", "run.txt"):
            self.ask(self.write(name, "PERFILE2"))
            self.expect("Overwrite it?")
            self.press("y")
            self.expect(f"{name} holds a recording")
            self.press("Escape")
            self.expect_gone("Write to:")
            self.assertEqual(self.read(name), "PERFILE2")

    def test_a_comparison_is_refused(self) -> None:
        self.browse("--base", "profile", width=120)
        self.ask("a.pb.gz")
        self.expect("export each side", "Write to: a.pb.gz")
        self.assertEqual(list(self.folder.glob("*.gz")) + list(self.folder.glob(".ncflame*")), [])


class Offer(BrowserTest):
    def watch(self, text: str, options: str = "") -> None:
        """Shows a pipe that stays open."""
        os.mkfifo(self.folder / "fifo")
        self.pipe = open(self.folder / "fifo", "r+b", buffering=0)
        self.addCleanup(self.pipe.close)
        self.start(f"ncflame {options} <fifo")
        self.pipe.write(as_bytes(text))
        self.expect("main")

    def accept(self) -> None:
        self.press("q")
        self.expect(OFFER)
        self.press("y")
        self.expect_match(r"Save as: recording-\d+-\d+\.pb\.gz", LAST_LINE)

    def saved(self) -> str:
        self.press("Enter")
        self.expect("saved the recording as recording-", "[exit 0]")
        return next(self.folder.glob("recording-*.pb.gz")).name

    def test_an_open_pipe_is_saved_whole(self) -> None:
        self.watch(ROBOT, "--focus resize")
        self.accept()
        self.assertEqual(self.succeed("fold", self.saved()), ROBOT)

    def freeze_and_go_on(self, options: str = "") -> None:
        """Freezes on one sample, and waits until much later ones have been read."""
        self.watch(perf_sample("main;glitch", time=1), options)
        self.press("z")
        self.expect("frozen", row=TOP_BAR)
        self.pipe.write(as_bytes(perf_sample("main;later", time=50) + "#\n" * 200_000))

    def test_a_frozen_window_is_saved_as_it_is_shown(self) -> None:
        self.freeze_and_go_on("--window 1")
        self.press("w")
        self.answer("view.pb.gz")
        self.expect("Wrote")
        self.accept()
        self.expect("the frozen window")
        self.answer("absent/first.pb.gz")
        self.expect("cannot write")
        self.answer("recording-1.pb.gz")
        self.expect("[exit 0]")
        for name in "view.pb.gz", "recording-1.pb.gz":
            self.assertEqual(self.succeed("fold", name), "app;main;glitch 1\n")

    def test_without_a_window_a_freeze_leaves_nothing_out(self) -> None:
        self.freeze_and_go_on()
        self.accept()
        self.assertEqual(self.succeed("fold", self.saved()), "app;main;glitch 1\napp;main;later 1\n")

    def test_the_other_inputs_are_not_saved(self) -> None:
        self.watch(ROBOT, f"--base {self.write('old', 'other;work 5')} -")
        self.expect("resize")
        self.accept()
        self.assertEqual(self.succeed("fold", self.saved()), ROBOT)

    def test_any_other_name_gets_perf_text(self) -> None:
        self.watch(perf_sample("main;walk", 7))
        self.accept()
        self.answer("kept")
        self.expect("[exit 0]")
        self.assertRegex(self.read("kept"), r"^app 41/42 \[000\] 100\.0+: +7 cycles:\n")

    def test_a_refusal_asks_again(self) -> None:
        self.watch(ROBOT)
        self.accept()
        self.answer("kept.perf")
        self.expect("write .pb.gz", "Save as: kept.perf")

    def test_a_pipe_that_ended_at_once_needs_no_question(self) -> None:
        self.start(f"cat {self.write('profile', ROBOT)} | ncflame")
        self.expect("main 80%")
        self.expect_gone("loading", row=TOP_BAR)
        self.quit()

    def test_a_recording(self) -> None:
        build_busy(self)
        self.start(f"{NCFLAME} record -e cpu-clock -- ./busy", width=120)
        self.expect("hot_spot", "recording")
        self.accept()
        name = self.saved()
        (self.folder / "busy").unlink()
        self.assertIn("hot_spot", self.succeed("fold", name))
        self.assertIn("ncflame record", self.info(name)["inputs"][0]["command"])
