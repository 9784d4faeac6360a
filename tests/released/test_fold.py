"""The bytes that `ncflame fold` of 1.0.0 wrote, which people keep as baselines."""

import json
import re
import shlex

from released.frozen import FrozenTest

FORMATS = {
    "bcc": "formats/bcc.txt",
    "bpftrace": "formats/bpftrace.txt",
    "callgrind": "formats/callgrind.txt",
    "diff": "columns.folded",
    "dtrace": "formats/dtrace.txt",
    "folded": "robot.folded",
    "jfr": "formats/events.jfr",
    "jfr-text": "formats/jfr-text.txt",
    "jstack": "formats/jstack.txt",
    "perf": "robot.perf",
    "pprof": "formats/cpu.pprof",
    "pprof-raw": "formats/pprof-raw.txt",
    "sample": "formats/sample.txt",
}


class Fold(FrozenTest):
    def setUp(self) -> None:
        super().setUp()
        self.outputs = dict(re.findall(r"^\$ (.+)\n((?:.+\n)+)", self.read("fold.txt"), re.M))

    def test_the_output_is_unchanged(self) -> None:
        self.assertEqual(len(self.outputs), self.read("fold.txt").count("\n$ "))
        for arguments, output in self.outputs.items():
            with self.subTest(arguments):
                self.assertEqual(self.succeed("fold", *shlex.split(arguments)), output)

    def test_every_format_keeps_its_name(self) -> None:
        for name, path in FORMATS.items():
            with self.subTest(name):
                self.assertEqual(self.succeed("fold", "--format", name, path), self.outputs[path])
                self.assertEqual(json.loads(self.succeed("info", "--json", path))["format"], name)

    def test_every_format_is_read_from_a_pipe(self) -> None:
        for name, path in FORMATS.items():
            with self.subTest(name):
                result = self.ncflame("fold", stdin=self.read(path))
                self.assertEqual((result.status, result.out), (0, self.outputs[path]), result.err)
