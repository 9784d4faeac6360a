"""A JIT map that grows while perf's stream is being watched."""

import os
from typing import List

from harness.command import NCFLAME
from harness.native import MAIN, WORK, MadeUpTest
from harness.screen import ScreenTest


class LiveJit(ScreenTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("elfutils")
        (self.folder / "tmp").mkdir()
        self.write("tmp/perf-7.map", "10000 100 main\n")
        os.mkfifo(self.folder / "pipe")
        self.start(f"{NCFLAME} --symfs . <pipe", width=120)
        self.pipe = open(self.folder / "pipe", "wb", buffering=0)
        self.addCleanup(self.pipe.close)
        self.recording = MadeUpTest.start()
        self.pipe.write(self.recording.stream())

    def send(self, *chain: int) -> None:
        self.recording.records.clear()
        self.recording.sample(*chain)
        self.recording.end_round()
        self.recording.end_round()
        self.pipe.write(b"".join(self.recording.records))

    def send_until(self, text: str, *chain: int) -> None:
        """The map is read again only while records arrive."""

        def is_shown(lines: List[str]) -> bool:
            self.send(*chain)
            return text in "\n".join(lines)

        self.wait_for(is_shown, text)

    def test_earlier_samples_get_a_name_that_comes_later(self) -> None:
        self.send(WORK, MAIN)
        self.expect("main", "[perf-7.map]")
        self.write("tmp/perf-7.map", "10000 100 main\n10100 100 compiled\n")
        self.send_until("compiled", MAIN)
        self.expect_gone("[perf-7.map]")

    def test_the_map_is_read_once_more_at_the_end(self) -> None:
        self.send(WORK, MAIN)
        self.expect("[perf-7.map]")
        self.write("tmp/perf-7.map", "10100 100 compiled\n10000 100 main\n")  # written anew
        self.pipe.close()
        self.expect("compiled 100%")

    def test_reused_memory_gets_its_new_name(self) -> None:
        self.send(MAIN)
        self.expect("main 100%")
        self.write("tmp/perf-7.map", "10000 100 main\n10000 100 successor\n")
        self.send_until("successor", MAIN)
