"""Browsing while the profile arrives."""

import os

from harness.command import as_bytes
from harness.profiles import ROBOT, perf_sample
from harness.screen import TOP_BAR, ScreenTest


class Loading(ScreenTest):
    def browse_pipe(self) -> None:
        """Starts the browser on a pipe that stays open until the test closes it."""
        os.mkfifo(self.folder / "fifo")
        self.pipe = open(self.folder / "fifo", "r+b", buffering=0)
        self.addCleanup(self.pipe.close)
        self.start("ncflame <fifo")

    def send(self, text: str) -> None:
        self.pipe.write(as_bytes(text))

    def test_keys_work_with_the_profile_on_standard_input(self) -> None:
        self.start(f"cat {self.write('profile', ROBOT)} | ncflame")
        self.expect("stdin", "main 80%")
        self.press("Up", "Up")
        self.expect_selected("main")
        self.quit()

    def test_the_graph_grows_and_the_cursor_stays_with_its_frame(self) -> None:
        self.browse_pipe()
        self.expect("Waiting for samples")
        self.send(perf_sample("main;early", 10))
        self.expect("early 100%", "loading")
        self.press("Up", "Up", "Up")
        self.expect_selected("early")
        self.send(perf_sample("main;late", 30))
        self.expect("late 75%", "early 25%")
        self.pipe.close()
        self.expect_gone("loading", row=TOP_BAR)
        self.expect_selected("early")

    def test_ctrl_c_first_keeps_what_is_whole_and_then_quits(self) -> None:
        self.browse_pipe()
        self.send(perf_sample("main;early") + perf_sample("main;late")[:-20])
        self.expect("early 100%", "loading")
        self.press("C-c")
        self.expect("loading was stopped", "early 100%")
        self.press("C-c")
        self.expect("Save the recording?")
        self.press("n")
        self.expect("[exit 0]", "ncflame: warning: stdin: loading was stopped")

    def test_quitting_does_not_wait_for_the_writer(self) -> None:
        self.browse_pipe()
        self.send(ROBOT)
        self.expect("main 80%", "loading")
        self.press("q")
        self.expect("Save the recording?")
        self.quit()

    def test_a_late_failure_is_reported_on_the_restored_screen(self) -> None:
        self.browse_pipe()
        self.send(ROBOT)
        self.expect("main 80%")
        self.send(f"robot {2**63}\n")
        self.expect("ncflame: stdin: line 7:", "[exit 1]")
        self.assertEqual(self.pane("alternate_on"), "0")

    def test_warnings_are_shown_and_repeated_at_the_end(self) -> None:
        self.browse(profile=ROBOT + "what is this\n")
        self.expect("skipped 1 unrecognised line", "main 80%")
        self.quit()
        self.expect("ncflame: warning: profile: skipped 1")

    def test_a_file_that_threads_read_gives_the_whole_picture(self) -> None:
        wrapper = "wrapper" * 100
        text = f"main;{wrapper};early 3\n" * 15_000 + f"main;{wrapper};late 1\n" * 15_000
        self.browse("--jobs", "2", profile=text)
        self.expect("early 75%", "late 25%", "60,000")
        self.quit()
