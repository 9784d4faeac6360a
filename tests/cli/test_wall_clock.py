"""Times by the clock on the wall."""

import json
import time
from datetime import datetime
from typing import List, Optional

from harness.command import CommandTest
from harness.native import MAIN, REST, WORK, MadeUpTest
from harness.perf_data import halves, words
from harness.recording import build_busy

SECOND = 10**9
CLOCK_DATA = 29
BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


class WallClock(MadeUpTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["TZ"] = BERLIN

    def made(self, start: Optional[str] = "2026-03-14T20:12:30+01:00", name: str = "a.data") -> str:
        """Ten seconds of samples, of which the fourth second and a half are in work()."""
        recording = self.start()
        for half in range(21):
            leaf = WORK if 6 <= half < 9 else REST
            recording.sample(leaf, MAIN, time=100 * SECOND + half * SECOND // 2)
        if start:
            wall = int(datetime.fromisoformat(start).timestamp()) * SECOND
            recording.features[CLOCK_DATA] = halves(1, 1) + words(wall - 40 * SECOND, 60 * SECOND)
        return self.write(name, recording.file())

    def start_time(self, *arguments: str) -> Optional[str]:
        return json.loads(self.ncflame("info", "--json", *arguments).out)["start_time"]

    def folded(self, name: str, times: str) -> List[str]:
        result = self.ncflame("fold", name, "--time", times)
        self.assertEqual(result.status, 0, result.err)
        return [line.split(";")[-1] for line in result.out.splitlines()]

    def test_info(self) -> None:
        self.assertEqual(self.start_time(self.made()), "2026-03-14T20:12:30.000000+01:00")
        self.assertRegex(self.ncflame("info", "a.data").out, "Started +2026-03-14 20:12:30.000 CET")
        self.env["TZ"] = "NST3:30"
        self.assertEqual(self.start_time("a.data"), "2026-03-14T15:42:30.000000-03:30")
        self.assertIsNone(self.start_time(self.made(None)))

    def test_a_range(self) -> None:
        name = self.made()
        self.assertEqual(self.folded(name, "20:12:33-20:12:34.5"), ["work 3"])
        self.assertEqual(self.folded(name, "20:12:34.5-"), ["rest 12"])
        self.assertEqual(self.folded(name, "-20:12:33"), ["rest 6"])
        self.assertEqual(self.folded(name, "20:12-20:13"), ["rest 18", "work 3"])
        shown = self.ncflame("info", name, "--time", "20:12:03-20:12:34.5").out
        self.assertIn("20:12:03-20:12:34.5", shown)

    def test_a_range_over_midnight(self) -> None:
        name = self.made("2026-03-14T23:59:56+01:00")
        self.assertEqual(self.folded(name, "23:59:59-00:00:00.5"), ["work 3"])

    def test_a_range_after_summer_time_has_begun(self) -> None:
        name = self.made("2026-03-29T01:59:58+01:00")
        self.assertEqual(self.folded(name, "03:00:01-03:00:02.5"), ["work 3"])

    def test_bad_ranges(self) -> None:
        name = self.made()
        for times, phrase, status in (
            ("19:12:33-19:12:34", "runs from 2026-03-14 20:12:30.000 CET to 20:12:40.000", 1),
            ("20:12:41-", "is outside", 1),
            ("20:12:34-20:12:33", "must end after", 2),
            ("20:12:33-5", "both ends", 2),
            ("20:60:00-", "expected FROM-TO", 2),
            ("20:12:-", "expected FROM-TO", 2),
        ):
            self.assert_fails(self.ncflame("fold", name, "--time", times), phrase, status=status)
        unknown = self.ncflame("fold", self.made(None), "--time", "20:12:33-")
        self.assert_fails(unknown, "time of day", "in seconds")

    def test_exports_keep_it(self) -> None:
        for export in ("part.pb.gz", "part.perf"):
            self.ncflame("export", self.made(), "--time", "2-", "-o", export)
            self.assertEqual(self.start_time(export), "2026-03-14T20:12:32.000000+01:00")
            self.assertEqual(self.folded(export, "20:12:33-20:12:34.5"), ["work 3"])

    def test_an_export_of_shifted_inputs_has_none(self) -> None:
        both = self.made(), self.made("2026-03-14T08:00:00+01:00", "b.data")
        self.assertEqual(self.start_time(*both), "2026-03-14T08:00:00.000000+01:00")
        self.ncflame("export", *both, "-o", "both.pb.gz")
        self.assertIsNone(self.start_time("both.pb.gz"))

    def test_pprof_states_only_its_start(self) -> None:
        def varint(value: int) -> bytes:
            return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)

        profile = b"\x0a\x04\x08\x01\x10\x02\x12\x02\x10\x05\x32\x00\x32\x07samples\x32\x05count"
        name = self.write("go.pb", profile + b"\x48" + varint(86400 * SECOND))
        self.assertEqual(self.start_time("--format=pprof", name), "1970-01-02T01:00:00.000000+01:00")

    def test_the_timeline(self) -> None:
        shown = self.ncflame("print", "--view", "timeline", "--width", "80", self.made()).out
        self.assertRegex(shown, "clock ▏20:12:30 +▏20:12:32 +▏20:12:34")
        shown = self.ncflame("print", "--view", "timeline", "--width", "80", self.made(None)).out
        self.assertRegex(shown, "seconds ▏0 +▏2 ")


class Recorded(CommandTest):
    def test_a_saved_recording_knows_when_it_began(self) -> None:
        build_busy(self)
        self.need_part("elfutils")
        before = time.time()
        self.ncflame("record", "-o", "run.data", "./busy", "50")
        after = time.time()
        start = json.loads(self.ncflame("info", "--json", "run.data").out)["start_time"]
        self.assertTrue(before < datetime.fromisoformat(start).timestamp() < after, start)
