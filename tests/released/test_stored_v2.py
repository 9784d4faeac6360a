"""What 8d4fb1f stored must open whole: each command says of it what 8d4fb1f says."""

import gzip
import json
import re
import shutil
from typing import Any, Dict

from released.frozen import V2, FrozenTest

# Where 8d4fb1f was wrong: a pattern in its reports, and what is right.
CORRECTIONS = [
    (r"^ (\d+)$", r"[no stack] \1"),
    (r'"unit": "wall"', '"unit": "nanoseconds"'),
    # Records of any kind were lost, and the export does not say how many were kept.
    (r'("lost-samples", "share":) [\d.]+', r"\1 null"),
]

# Sentences for people, which may be reworded. A diagnostic's kind and share may not change.
PROSE = {"warnings", "notes", "finding", "cause", "remedy"}


def reports_of(name: str) -> Dict[str, str]:
    """The right output for each line of arguments that ends in this file."""
    text = gzip.decompress((V2 / "reports.txt.gz").read_bytes()).decode()
    for wrong, right in CORRECTIONS:
        text = re.sub(wrong, right, text, flags=re.M)
    return dict(re.findall(rf"^\$ (.+ {re.escape(name)})\n((?:.+\n)+)", text, re.M))


def parse(text: str) -> Any:
    """Diagnostics are listed by their shares, so a corrected one may move. So do sleeps."""
    value = json.loads(text)
    value.get("diagnostics", []).sort(key=lambda diagnostic: diagnostic["kind"])
    value.get("waits", []).sort(key=lambda wait: (wait["start_s"], wait["thread"]))
    return value


def facts(value: Any, released: Any) -> Any:
    """A JSON value without its prose, and without the keys that `released` lacks."""
    if isinstance(value, dict) and isinstance(released, dict):
        kept = (value.keys() & released.keys()) - PROSE
        return {key: facts(value[key], released[key]) for key in kept}
    if isinstance(value, list) and isinstance(released, list):
        return [facts(*pair) for pair in zip(value, released)] + value[len(released) :]
    return value


class StoredTest(FrozenTest):
    files = V2

    def assert_opens_whole(self, name: str) -> None:
        reports = reports_of(name)
        self.assertIn(f"info --json {name}", reports)
        for arguments, released in reports.items():
            with self.subTest(arguments):
                output = self.succeed(*arguments.split())
                if "--json" in arguments:
                    then = parse(released)
                    self.assertEqual(facts(parse(output), then), facts(then, then))
                else:
                    self.assertEqual(output, released)


class Exports(StoredTest):
    """They need no program."""

    def setUp(self) -> None:
        super().setUp()
        self.need_part("zlib")

    def test_cpu_time_with_lines_and_threads(self) -> None:
        self.assert_opens_whole("cpu.pb.gz")

    def test_several_events(self) -> None:
        self.assert_opens_whole("events.pb.gz")

    def test_waits_and_wakers(self) -> None:
        self.assert_opens_whole("waits.pb.gz")

    def test_a_slice(self) -> None:
        self.assert_opens_whole("slice.pb.gz")
        info = self.succeed("info", "slice.pb.gz")
        self.assertIn("time 20%-80%, thread grinder, hide count", info)

    def test_a_recording_whose_program_was_missing(self) -> None:
        self.assert_opens_whole("nameless.pb.gz")

    def test_a_whole_system_with_losses(self) -> None:
        self.assert_opens_whole("system.pb.gz")
        info = self.succeed("info", "system.pb.gz")
        self.assertIn("Lost 8 records", info)
        self.assertIn("context switches were lost", info)

    def test_folded_stacks(self) -> None:
        self.assert_opens_whole("folded.pb.gz")

    def test_perf_text_of_several_events(self) -> None:
        self.assert_opens_whole("events.perf")

    def test_perf_text_of_wall_time(self) -> None:
        self.assert_opens_whole("wall.perf.gz")


class Recordings(StoredTest):
    """Their program and kernel are gone, and are found by build id in ~/.debug."""

    def setUp(self) -> None:
        super().setUp()
        self.need_part("elfutils")
        shutil.unpack_archive(self.folder / "debug.tar.gz", self.folder)
        for path in V2.glob("*.data.gz"):
            self.write(path.stem, gzip.decompress(path.read_bytes()))

    def test_stack_copies(self) -> None:
        self.assert_opens_whole("cpu.data")

    def test_several_events(self) -> None:
        self.assert_opens_whole("events.data")

    def test_waits_and_wakers(self) -> None:
        self.assert_opens_whole("waits.data")
