"""Watching a profile grow: a slow pipe, and a real recording."""

import os
from pathlib import Path

from harness.command import NCFLAME
from harness.profiles import perf_sample
from harness.recording import build_busy, busy_pid, is_running
from harness.screen import TOP_BAR, ScreenTest


class SlowPipe(ScreenTest):
    def watch(self, options: str = "") -> None:
        os.mkfifo(self.folder / "pipe")
        self.start(f"{NCFLAME} {options} <pipe", width=120)
        self.pipe = open(self.folder / "pipe", "w", encoding="utf-8")
        self.addCleanup(self.pipe.close)

    def send(self, text: str) -> None:
        self.pipe.write(text)
        self.pipe.flush()

    def test_a_freeze_holds_samples_back_and_loses_none(self) -> None:
        self.watch()
        self.send(perf_sample("main;first"))
        self.expect("first 100%")
        self.press("z")
        self.expect("frozen", row=TOP_BAR)
        self.send(perf_sample("main;second"))
        self.pipe.close()
        self.expect_gone("loading", row=TOP_BAR)
        self.press("2")
        self.expect("Functions", "1 sample", row=TOP_BAR)
        self.assertNotIn("second", "\n".join(self.lines))
        self.press("z")
        self.expect("second", "2 samples")

    def test_a_selection_follows_its_function_while_the_graph_grows(self) -> None:
        self.watch("--select wanted")
        self.send(perf_sample("main;rare;wanted"))
        self.expect_selected("wanted")
        self.send(perf_sample("main;usual;wanted", 1000))
        self.expect("usual")
        self.expect_selected("wanted")

    def test_the_zoom_outlasts_the_window_and_its_tidying(self) -> None:
        self.watch("--window 1")
        self.send(perf_sample("main;steady;old", time=1))
        self.expect("old 100%")
        self.press("Up", "Up", "Up", "Enter")
        self.expect("all › app › main › steady")
        litter = (perf_sample(f"main;f{i}{'x' * 300}", time=2 + i / 100) for i in range(9000))
        self.send("".join(litter) + perf_sample("main;steady;new", time=200))
        self.expect("new 100%", "all › app › main › steady", "1 sample", "last 1 s")
        self.expect_selected("steady")

    def test_running_out_of_memory_restores_the_terminal(self) -> None:
        self.watch("--max-memory 8M")
        self.send("main;first 1\n")
        self.expect("first 100%")
        with self.assertRaises(BrokenPipeError):
            for i in range(10**6):
                os.write(self.pipe.fileno(), f"main;f{i}{'x' * 1000} 1\n".encode())
        self.expect("--max-memory", "[exit 1]")
        self.assertEqual(self.pane("alternate_on"), "0")


class Recording(ScreenTest):
    def record(self, options: str = "", then: str = "") -> int:
        build_busy(self)
        self.start(f"{NCFLAME} record -e cpu-clock {options} -- ./busy{then}", width=120)
        self.expect("hot_spot", "recording")
        self.assertNotIn("hello", "\n".join(self.lines))
        return busy_pid(self)

    def test_watch_zoom_stop_save_and_reopen(self) -> None:
        pid = self.record(then=f" && {NCFLAME} --self kept.perf")
        self.expect_match(r"hot_spot (100|[89]\d)[.%]")  # the first few samples may be the loader's
        self.press("H")
        self.expect_selected("hot_spot")
        self.press("Down", "Enter")
        self.expect("main › outer")
        top_bar = self.lines[TOP_BAR]
        self.wait_for(lambda lines: lines[TOP_BAR] != top_bar, "more samples")
        self.expect_selected("outer")

        self.press("C-c")
        self.expect("The recording has ended", "main › outer")
        self.assertFalse(is_running(pid))
        samples = next(part for part in self.lines[TOP_BAR].split(" · ") if "sample" in part)
        self.press("q")
        self.expect("Save the recording?")
        self.press("y", "C-u")
        self.type("kept.perf")
        self.press("Enter")
        self.expect("self", "kept.perf", samples.strip(), row=TOP_BAR)
        self.expect("hot_spot")

    def test_quitting_leaves_nothing_behind(self) -> None:
        pid = self.record()
        self.press("q", "n")
        self.expect("hello from busy", "[exit 0]")
        self.assertFalse(is_running(pid))
        self.assertEqual(list(self.folder.glob("*ncflame-*")) + list(self.folder.glob("perf*")), [])

    def test_a_command_cannot_take_the_terminal(self) -> None:
        build_busy(self)
        self.start(f"{NCFLAME} record -e cpu-clock sh -c 'cat /dev/tty; exec ./busy'", width=120)
        self.expect("hot_spot")

    def test_a_saved_recording_needs_no_question(self) -> None:
        self.record("--save run.data")
        self.quit()
        self.assertIn("outer;hot_spot", self.ncflame("fold", "run.data").out)

    def test_a_hangup_ends_the_command_and_keeps_the_file(self) -> None:
        pid = self.record("--save run.data")
        shell = self.pane("pane_pid")
        ncflame = int(Path(f"/proc/{shell}/task/{shell}/children").read_text().split()[0])
        self.tmux("respawn-pane", "-k", "cat")
        self.wait_until(lambda: not is_running(pid), lambda: "the command still runs")
        self.wait_until(lambda: not is_running(ncflame), lambda: "ncflame still runs")
        self.assertIn("outer;hot_spot", self.ncflame("fold", "run.data").out)
