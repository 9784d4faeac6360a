"""Where input comes from: files, pipes, compressed files, and several at once."""

import gzip

from harness.command import CommandTest
from harness.profiles import ROBOT, perf_sample

# Larger than a block, both before and after compression.
MANY = "".join(sorted(f"main;f{i**5:x};g{i**3:x} {i}\n" for i in range(1, 30_000)))


def zstd_frame(content: bytes, window_log: int = 17) -> bytes:
    """One block that is stored as it is."""
    block = (len(content) << 3 | 1).to_bytes(3, "little") + content
    return b"\x28\xb5\x2f\xfd\0" + bytes([window_log - 10 << 3]) + block


class Sources(CommandTest):
    def assert_reads(self, script: str, expected: str = ROBOT) -> None:
        self.write("profile", expected)
        result = self.shell(script)
        self.assertEqual((result.status, result.err), (0, ""))
        self.assertEqual(result.out.splitlines(), expected.splitlines())

    def test_a_file(self) -> None:
        self.assert_reads("ncflame fold profile")

    def test_redirected_standard_input(self) -> None:
        self.assert_reads("ncflame fold <profile")

    def test_a_pipe(self) -> None:
        self.assert_reads("cat profile | ncflame fold -", MANY)

    def test_process_substitution(self) -> None:
        self.assert_reads("ncflame fold <(cat profile)")

    def test_a_named_pipe(self) -> None:
        self.assert_reads("mkfifo fifo; cat profile >fifo & ncflame fold fifo", MANY)

    def test_the_default_file(self) -> None:
        self.assert_reads("mv profile perf.data; ncflame fold")

    def test_a_name_that_looks_like_an_option(self) -> None:
        self.assert_reads("mv profile ./--pid; ncflame fold -- --pid")

    def test_gzip(self) -> None:
        self.write("compressed", gzip.compress(MANY.encode()))
        self.assert_reads("ncflame fold compressed", MANY)
        self.assert_reads("cat compressed | ncflame fold", MANY)

    def test_zstd(self) -> None:
        self.need("zstd")
        self.assert_reads("zstd -q profile -o compressed; ncflame fold compressed", MANY)

    def test_joined_gzip_files(self) -> None:
        content = gzip.compress(b"a;b 1\na;") + gzip.compress(b"") + gzip.compress(b"c 2\n")
        self.assertEqual(self.fold(content), ["a;b 1", "a;c 2"])

    def test_joined_zstd_files(self) -> None:
        self.need("zstd")
        self.assert_reads("(head -c 40 profile | zstd; tail -c +41 profile | zstd) | ncflame fold")

    def test_members_after_padding(self) -> None:
        for compress in gzip.compress, zstd_frame:
            for padding in bytes(1), bytes(300_000):
                content = compress(b"a;b 1\n") + padding + compress(b"a;c 2\n") + padding
                self.assertEqual(self.fold(content, "--strict"), ["a;b 1", "a;c 2"])

    def test_trailing_text_is_a_warning(self) -> None:
        for compress in gzip.compress, zstd_frame:
            for trailer in b"\n", b"Connection closed.\n", b"\0\0done", b"\x1f?":
                content = compress(b"a;b 1\n") + trailer
                result = self.ncflame("fold", stdin=content)
                self.assertEqual((result.status, result.out), (0, "a;b 1\n"))
                self.assertIn("ignored trailing bytes", result.err)
                self.assert_fails(self.ncflame("fold", "--strict", stdin=content), "trailing bytes")

    def test_the_start_of_another_member_is_a_cut(self) -> None:
        for compress in gzip.compress, zstd_frame:
            content = compress(b"a;b 1\n")
            self.assertIn("cut off", self.ncflame("fold", stdin=content + content[:1]).err)

    def test_skippable_zstd_frames(self) -> None:
        for first in range(0x50, 0x60):
            skipped = bytes([first]) + b"\x2a\x4d\x18\3\0\0\0x\ny"
            self.assertEqual(self.fold(skipped + zstd_frame(b"a;b 1\n") + skipped), ["a;b 1"])

    def test_a_long_zstd_window_must_fit_the_memory_limit(self) -> None:
        content = zstd_frame(b"a;b 1\n", window_log=28)
        self.assertEqual(self.fold(content, "--max-memory", "512M"), ["a;b 1"])
        result = self.ncflame("fold", "--max-memory", "128M", stdin=content)
        self.assert_fails(result, "zstd window", "128 MiB", "--max-memory")

    def test_compressed_utf16(self) -> None:
        self.assertEqual(self.fold(gzip.compress(ROBOT.encode("utf-16"))), ROBOT.splitlines())


class Merging(CommandTest):
    def test_thousands_of_files(self) -> None:
        names = [self.write(f"{i}", f"a;b{i % 2} 1\n") for i in range(4200)]
        self.assertEqual(self.output("fold", *names), "a;b0 2100\na;b1 2100\n")

    def test_files_and_standard_input_add_up(self) -> None:
        one = self.write("one", perf_sample("main;a", 1))
        two = self.write("two", gzip.compress(perf_sample("main;a", 2).encode()))
        merged = self.output("fold", one, "-", two, stdin=perf_sample("main;b", 4))
        self.assertEqual(merged, "app;main;a 3\napp;main;b 4\n")

    def test_whole_and_fractional_weights(self) -> None:
        files = self.write("one", "a;b 2\n"), self.write("two", "a;b 0.25\n")
        self.assertEqual(self.output("fold", *files), "a;b 2.25\n")

    def test_different_units_are_refused_naming_both(self) -> None:
        one = self.write("one.perf", perf_sample("main", event="cycles"))
        two = self.write("two.perf", perf_sample("main", event="cpu-clock"))
        self.assert_fails(self.ncflame("fold", one, two), one, "cycles", two, "nanoseconds")

    def test_a_period_is_not_a_folded_weight(self) -> None:
        files = self.write("one.perf", perf_sample("main")), self.write("two.folded", ROBOT)
        self.assert_fails(self.ncflame("fold", *files), "different units", *files)

    def test_one_bad_file_fails_them_all(self) -> None:
        files = self.write("good", ROBOT), self.write("bad", "")
        self.assert_fails(self.ncflame("fold", *files), "bad: empty")
