"""ncflame record -o NAME gives the kind of file that the name means."""

import gzip
import os

from harness.command import CommandTest, Result
from harness.profiles import perf_sample
from harness.recording import build_busy

STARTS = {
    "perf.data": b"PERFILE2",
    "perf.data.old": b"PERFILE2",
    "run.data.2": b"PERFILE2",
    "RUN.DATA": b"PERFILE2",
    "run.perf": b"# ========",
    "run.folded": b"busy;",
    "run.svg": b"<?xml",
}


class RecordOutput(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        build_busy(self)

    def record(self, *options: str) -> Result:
        return self.ncflame("record", "-e", "cpu-clock", *options, "./busy", "50")

    def assert_recorded(self, name: str) -> bytes:
        """Records over an old file, which must be kept."""
        self.write(name, "precious")
        result = self.record("-o", name)
        self.assertEqual(result[:2], (7, ""), result.err)
        self.assertIn("hello from busy", result.err)
        self.assertEqual(self.read(f"{name}.old"), "precious")
        if ".svg" not in name:
            result = self.ncflame("fold", "--strict", name)
            self.assertIn("hot_spot", result.out, result.err)
        return (self.folder / name).read_bytes()

    def assert_refused(self, result: Result, phrase: str, status: int = 1) -> None:
        self.assert_fails(result, phrase, status=status)
        self.assertFalse((self.folder / "busy.pid").exists())

    def test_each_kind(self) -> None:
        for name, start in STARTS.items():
            with self.subTest(name):
                self.assertEqual(self.assert_recorded(name)[: len(start)], start)

    def test_gzip(self) -> None:
        self.need_part("zlib")
        self.assertIn(b"timestamp_ns", gzip.decompress(self.assert_recorded("run.pb.gz")))
        self.assertIn(b"hot_spot", gzip.decompress(self.assert_recorded("run.svg.gz")))
        self.assertEqual(gzip.decompress(self.assert_recorded("run.data.gz"))[:8], b"PERFILE2")

    def test_zstd(self) -> None:
        self.need_part("zstd")
        self.assertEqual(self.assert_recorded("run.data.zst")[:4], b"\x28\xb5\x2f\xfd")

    def test_other_names_get_the_picture(self) -> None:
        for name in "graph", "perf.data.txt":
            self.assertEqual(self.record("--save", "run.data", "-o", name).status, 7)
            self.assertRegex(self.read(name), r"hot_spot \d")

    def test_a_mistyped_command_leaves_the_old_file(self) -> None:
        launcher = "sh", "-c", "./busy 50; ./typo"
        for name in "run.data", "run.perf", "run.svg":
            self.write(name, "precious")
            result = self.ncflame("record", "-e", "cpu-clock", "-o", name, *launcher)
            self.assertIn("is left as it was", result.err)
            self.assertEqual(self.read(name), "precious")

    def test_a_bad_output_is_refused_before_the_command_runs(self) -> None:
        self.assert_refused(self.record("-o", self.write("run", "PERFILE2")), "use --save")
        self.assert_refused(self.record("-o", "busy"), "one of the inputs")
        base = self.write("base.perf", perf_sample("main"))
        self.assert_refused(self.record("--base", base, "-o", "a.perf"), "cannot be exported")
        base = self.write("base.folded", "main 1\n")
        self.assert_refused(self.record("--base", base, "-o", base), "one of the inputs")
        self.assert_refused(self.shell("ncflame record -o busy.c ./busy 1 <busy.c"), "the inputs")
        for name in "absent/a.data", "absent/a.svg", "absent/a":
            self.assert_refused(self.record("-o", name), "cannot write")

    def test_with_save(self) -> None:
        os.symlink("new", self.folder / "link")
        for name in "new", "./new", "link":
            self.assert_refused(self.record("--save", "new", "-o", name), "the same file", 2)
        self.assert_refused(self.record("--save", "a.data", "-o", "b.data"), "give one", 2)
        self.assertEqual(self.record("--save", "a.data", "-o", "a.data").status, 7)
        self.assertIn("hot_spot", self.ncflame("fold", "a.data").out)

    def test_a_fifo_whose_reader_left(self) -> None:
        reader = "mkfifo pipe; head -c 1 pipe >/dev/null &"
        result = self.shell(f"{reader} ncflame record -e cpu-clock --save pipe ./busy")
        self.assertEqual(result.status, 1)
        self.assertIn("cannot write all of pipe: Broken pipe; its reader left", result.err)
