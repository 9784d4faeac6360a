"""Input that is wrong, damaged or past a limit."""

import gzip
import os
import random

from harness.command import CommandTest
from harness.profiles import ROBOT, perf_sample

MANY = "".join(perf_sample(f"main;f{i:05};leaf", 7) for i in range(5000))


class Refusals(CommandTest):
    def test_the_xml_of_xctrace(self) -> None:
        text = '<?xml version="1.0"?>\n<trace-query-result>\n</trace-query-result>\n'
        self.assert_fails(self.ncflame("fold", stdin=text), "xctrace")

    def test_no_input_at_all(self) -> None:
        self.assert_fails(self.ncflame("fold"), "./perf.data", "ncflame record")

    def test_a_missing_file(self) -> None:
        self.assert_fails(self.ncflame("fold", "lost"), "lost: No such file", "check the name")

    def test_a_folder(self) -> None:
        self.assert_fails(self.ncflame("fold", "."), "Is a directory")

    def test_an_unreadable_file(self) -> None:
        if os.geteuid() == 0:
            self.skipTest("root can read every file")
        (self.folder / self.write("secret", ROBOT)).chmod(0)
        self.assert_fails(self.ncflame("fold", "secret"), "secret: Permission denied", "chown")

    def test_a_read_error(self) -> None:
        # A process has nothing at address zero, so this file opens but cannot be read.
        self.assert_fails(self.ncflame("fold", "/proc/self/mem"), "/proc/self/mem: cannot read")

    def test_empty_input(self) -> None:
        for content in [b"", b"\n\n", b"# only a header\n", b"\xef\xbb\xbf", gzip.compress(b"")]:
            self.assert_fails(self.ncflame("fold", stdin=content), "stdin: empty")

    def test_binary_input(self) -> None:
        noise = random.Random(1).getrandbits(80_000).to_bytes(10_000, "little")
        for content in [noise, bytes(5000)]:
            self.assert_fails(self.ncflame("fold", stdin=content), "stdin: binary data")

    def test_prose_names_its_first_line(self) -> None:
        text = "\n# notes\nDear reader,\nthis is no profile.\n"
        self.assert_fails(self.ncflame("fold", stdin=text), "stdin: line 3:", "--format")

    def test_lines_that_end_in_cr_alone(self) -> None:
        for text in [ROBOT, perf_sample("main;leaf")]:
            self.assert_fails(self.ncflame("fold", stdin=text.replace("\n", "\r")), "CR alone")

    def test_the_wrong_format(self) -> None:
        result = self.ncflame("fold", "--format", "perf", stdin=ROBOT)
        self.assert_fails(result, "line 1:", "no samples in the perf format")

    def test_files_mistaken_for_profiles(self) -> None:
        for content, advice in [
            (b"\x7fELF\2\1\1" + bytes(64), "ncflame record"),
            (b"\xfd7zXZ\0" + bytes(64), "xz -dc"),
            (b"BZh11AY&SY" + bytes(64), "bzip2 -dc"),
            (b"<svg width='9'>\n</svg>\n", "an SVG"),
            (bytes(257) + b"ustar\0" + bytes(249), "a tar archive"),
            (bytes(257) + b"ustar  \0" + bytes(247), "a tar archive"),
        ]:
            self.assert_fails(self.ncflame("fold", stdin=content), advice)

    def test_profiles_that_only_resemble_such_files(self) -> None:
        for line in ["a;" + "b" * 254 + "mustard 1", "<svg::Path as Draw>::draw;fill 1"]:
            self.assertEqual(self.fold(line + "\n"), [line])

    def test_escapes_in_a_file_name_are_defused(self) -> None:
        self.assert_fails(self.ncflame("fold", "\x1b[2Jx\ny"), r"\x1b[2Jx\x0ay")

    def test_damaged_gzip(self) -> None:
        compressed = bytearray(gzip.compress(ROBOT.encode()))
        compressed[-6] ^= 1
        self.assert_fails(self.ncflame("fold", stdin=bytes(compressed)), "damaged gzip")


class SkippedLines(CommandTest):
    TEXT = perf_sample("main") + "what is this\n\n" + perf_sample("main") + "\tand this\n"

    def test_they_are_counted_and_the_first_is_named(self) -> None:
        result = self.ncflame("fold", self.write("noisy", self.TEXT))
        self.assertEqual(result[:2], (0, "app;main 2\n"))
        self.assertIn("noisy: skipped 2 unrecognised lines, the first at line 4\n", result.err)

    def test_strict_stops_at_the_first(self) -> None:
        self.assert_fails(self.ncflame("fold", "--strict", stdin=self.TEXT), "stdin: line 4:")
        self.assert_fails(self.ncflame("fold", "--strict", stdin=ROBOT + "?\n"), "stdin: line 7:")

    def test_line_numbers_hold_over_many_blocks(self) -> None:
        result = self.ncflame("fold", "--strict", stdin=MANY * 2 + "what is this\n")
        self.assert_fails(result, "line 50001:")


class CutOff(CommandTest):
    """tests/unit/test_stream.c cuts small inputs at every byte."""

    def assert_loads_a_start(self, content: bytes) -> None:
        result = self.ncflame("fold", self.write("part", content))
        self.assertEqual(result.status, 0, result.err)
        self.assertRegex(result.err, r"\Ancflame: warning: part: cut off near line \d+[^\n]*\n\Z")
        lines = result.out.splitlines()
        self.assertGreater(len(lines), 100)
        self.assertEqual(lines, [f"app;main;f{i:05};leaf 7" for i in range(len(lines))])
        self.assert_fails(self.ncflame("fold", "--strict", "part"), "cut off")

    def test_perf_text(self) -> None:
        self.assert_loads_a_start(MANY[: MANY.index("f03000") + 3].encode())

    def test_utf16(self) -> None:
        self.assert_loads_a_start(MANY.encode("utf-16")[:100_001])

    def test_gzip(self) -> None:
        compressed = gzip.compress(MANY.encode())
        self.assert_loads_a_start(compressed[: len(compressed) // 2])

    def test_zstd(self) -> None:
        self.need("zstd")
        self.execute(["zstd", "-q", self.write("whole", MANY)])
        compressed = (self.folder / "whole.zst").read_bytes()
        self.assert_loads_a_start(compressed[: len(compressed) * 3 // 4])

    def test_folded_stacks(self) -> None:
        result = self.ncflame("fold", stdin=ROBOT + "robot;ma")
        self.assertEqual(result[:2], (0, ROBOT))
        self.assertIn("cut off near line 7", result.err)

    def test_before_the_first_sample(self) -> None:
        result = self.ncflame("fold", stdin=gzip.compress(MANY.encode())[:20])
        self.assert_fails(result, "cut off before the first sample")


class Limits(CommandTest):
    def test_weights_are_exact_up_to_the_limit(self) -> None:
        self.assertEqual(self.fold(f"a;b {2**63 - 1}\na;c 1\n"), [f"a;b {2**63 - 1}", "a;c 1"])

    def test_an_overflowing_total(self) -> None:
        self.assert_fails(self.ncflame("fold", stdin=f"a;b {2**63}\na;c 1\n"), "line 2:", "2^63")
        self.assert_fails(self.ncflame("fold", stdin=perf_sample("f", 2**62) * 3), "2^63")

    def test_an_overflowing_comparison(self) -> None:
        result = self.ncflame("fold", stdin=f"a;b {2**63} 1\na;c 1 1\na;d 1 1\n")
        self.assert_fails(result, "line 2:", "2^63")

    def test_an_overflowing_weight(self) -> None:
        for text in [f"a;b {10**30}\n", f"a;b {10**30} 1\n", perf_sample("f", 10**30)]:
            self.assert_fails(self.ncflame("fold", stdin=text), "2^63")

    def test_fractions_give_way_to_a_large_total(self) -> None:
        text = f"a;b 0.123111111\na;c {10**15}\n"
        self.assertEqual(self.fold(text), ["a;b 0.123", f"a;c {10**15}"])

    def test_the_deepest_stack(self) -> None:
        stack = ";".join(["f", "g"] * 32_768)
        self.assertEqual(self.fold(f"{stack} 1\n"), [f"{stack} 1"])
        self.assertEqual(self.fold(perf_sample(stack), "--no-comm"), [f"{stack} 1"])
        for text in [f"{stack};h 1\n", perf_sample(stack)]:
            self.assert_fails(self.ncflame("fold", stdin=text), "65,536 frames")

    def test_the_longest_line(self) -> None:
        line = "a;" + "b" * (2**24 - 4) + " 1\n"
        self.assertEqual(len(self.output("fold", self.write("long", line))), len(line))
        result = self.ncflame("fold", self.write("longer", f"a;b 1\na{line}"))
        self.assert_fails(result, "line 2:", "16 MiB")
