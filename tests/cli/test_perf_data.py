"""perf.data by way of `perf script`: a stand-in, and where it works the real one."""

import gzip
import re
import struct

from harness.command import CommandTest
from harness.profiles import perf_sample

# The two layouts of a recording: a header, then records.
RECORD = struct.pack("<IHH", 68, 0, 8)
FILE = b"PERFILE2" + struct.pack("<12Q", 104, 0, 0, 0, 104, 16, *[0] * 6) + RECORD * 2
STREAM = b"PERFILE2" + struct.pack("<Q", 16) + RECORD * 100_000

# Keeps its arguments and the recording that it is given, then prints the text.
WORKING = """
printf '%s\\n' "$@" >arguments
cat -- "$3" >received
cat text
"""

OLD = """
case $* in *+pid*) echo 'Invalid field requested.' >&2; exit 129 ;; esac
"""

FAILING = """
printf 'WARNING: perf not found for kernel 9.9\\n\\n  sorry\\n' >&2
exit 2
"""

SPIN = """
#include <time.h>
static volatile unsigned long sink;
static void spin(void) { for (int i = 0; i < 1000000; i++) sink += i; }
int main(void) { while (clock() < CLOCKS_PER_SEC / 10) spin(); return 0; }
"""

# One buffer keeps the records in order, so that a cut never takes the first of them.
PERF_RECORD = "perf record -q --no-buildid -N --per-thread -e cpu-clock:u -c 250000 -g"


class StandIn(CommandTest):
    def install_perf(self, script: str) -> None:
        self.write("text", perf_sample("main;a", 5))
        (self.folder / self.write("perf", "#!/bin/sh" + script)).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"

    def ncflame(self, *arguments, stdin=None):
        return super().ncflame(*arguments, "--via-perf", stdin=stdin)

    def assert_passed_on(self, recording: bytes, content: bytes) -> None:
        self.assertEqual(self.fold(content), ["app;main;a 5"])
        self.assertEqual((self.folder / "received").read_bytes(), recording)

    def test_the_name_reaches_perf_without_a_shell(self) -> None:
        self.install_perf(WORKING)
        name = self.write("my $(run); *.data", FILE)
        self.assertEqual(self.output("fold", name), "app;main;a 5\n")
        self.assertEqual(
            self.read("arguments").splitlines(),
            ["script", "-i", name, "--show-lost-events"]
            + ["--show-switch-events", "--show-task-events", "--header"]
            + ["-F", "+pid,+ip,+sym,+dso,+period", "--max-stack", "8192"],
        )

    def test_piped_and_compressed_recordings_reach_perf_whole(self) -> None:
        self.install_perf(WORKING)
        for recording in [FILE, STREAM]:
            self.assert_passed_on(recording, recording)
            self.assert_passed_on(recording, gzip.compress(recording))
        self.assertEqual(list(self.folder.glob("ncflame-*")), [])

    def test_an_old_perf_is_asked_for_less(self) -> None:
        self.install_perf(OLD + WORKING)
        self.assertEqual(self.output("fold", self.write("perf.data", FILE)), "app;main;a 5\n")
        for recording in [FILE, STREAM]:
            self.assert_passed_on(recording, recording)

    def test_a_missing_perf(self) -> None:
        self.env["PATH"] = str(self.folder)
        for recording in [FILE, STREAM]:
            result = self.ncflame("fold", self.write("perf.data", recording))
            self.assert_fails(result, "perf.data: perf is needed", "linux-perf")

    def test_a_failing_perf_is_quoted(self) -> None:
        self.install_perf(FAILING)
        for recording in [FILE, STREAM]:
            result = self.ncflame("fold", stdin=recording)
            self.assert_fails(result, "not found for kernel 9.9 sorry", "install the perf package")

    def test_a_silent_failure_gives_the_status(self) -> None:
        self.install_perf("\nexit 7")
        self.assert_fails(self.ncflame("fold", stdin=FILE), "exit status 7")

    def test_a_perf_that_dies_midway_leaves_whole_samples(self) -> None:
        self.install_perf("\ncat text; head -n 2 text; kill -KILL $$")
        result = self.ncflame("fold", stdin=FILE)
        self.assertEqual(result[:2], (0, "app;main;a 5\n"))
        self.assertIn("killed by signal 9", result.err)

    def test_a_recording_without_samples(self) -> None:
        self.install_perf("\necho '# captured on: Monday'")
        self.assert_fails(self.ncflame("fold", stdin=FILE), "no samples", "record for longer")

    def test_a_cut_recording_gets_a_warning(self) -> None:
        self.install_perf(WORKING)
        for content in [FILE[:-1], gzip.compress(FILE)[:-4], gzip.compress(STREAM)[:-4]]:
            result = self.ncflame("fold", stdin=content)
            self.assertEqual(result[:2], (0, "app;main;a 5\n"))
            self.assertIn("cut off", result.err)

    def test_a_recording_cut_in_its_header(self) -> None:
        self.install_perf("\nexit 1")
        self.assert_fails(self.ncflame("fold", stdin=FILE[:50]), "cut off", "copy the file again")


def split_at_main(folded):
    """The stacks through main, and the weight of the others."""
    lines = folded.splitlines()
    others = sum(int(line.split()[-1]) for line in lines if ";main" not in line)
    return [line for line in lines if ";main" in line], others


class RealPerf(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.need("perf", "cc")
        built = self.execute(["cc", "-O0", "-o", "spin", self.write("spin.c", SPIN)])
        self.assertEqual(built.status, 0, built.err)

    def record(self, output: str = "perf.data") -> None:
        if self.shell(f"{PERF_RECORD} -o {output} ./spin").status != 0:
            self.lacks("perf", "cannot record here; see /proc/sys/kernel/perf_event_paranoid")

    def assert_cut(self, content: bytes) -> None:
        for name in [self.write("cut", content), "-"]:
            result = self.ncflame("fold", name, stdin=content)
            self.assertIn(";main;spin ", result.out, result.err)
            self.assertIn("cut off; the samples before that are loaded", result.err)
        self.assertEqual((self.folder / "cut").read_bytes(), content)

    def test_every_route_agrees_with_perf(self) -> None:
        self.need_real_processor("the vdso of the recorded processor is out of reach")
        self.record()
        folded = self.output("fold")
        self.assertIn(";main;spin ", folded)
        total = sum(int(line.split()[-1]) for line in folded.splitlines())
        report = self.shell("perf report -i perf.data --stdio -g none").out
        self.assertEqual(re.findall(r"Event count \(approx.\): (\d+)", report), [str(total)])
        for source in ["cat perf.data", "gzip <perf.data"]:
            self.assertEqual(self.shell(f"{source} | ncflame fold"), (0, folded, ""))
        # A sample may fall in the dynamic loader, whose stubs and aliases perf names otherwise.
        text = self.shell("perf script -i perf.data | ncflame fold")
        self.assertEqual((text.status, text.err), (0, ""))
        self.assertEqual(split_at_main(text.out), split_at_main(folded))

    def test_a_config_that_reverses_stacks_is_ignored(self) -> None:
        self.record()
        folded = self.output("fold", "--via-perf")
        self.assertIn(";main;spin ", folded)
        self.write(".perfconfig", "[call-graph]\n\torder = caller\n")
        self.assertEqual(self.output("fold", "--via-perf"), folded)

    def test_a_cut_or_unfinished_file_loads_what_is_whole(self) -> None:
        self.record()
        whole = (self.folder / "perf.data").read_bytes()
        start, size = struct.unpack_from("<QQ", whole, 40)
        self.assert_cut(whole[: start + size * 3 // 4])
        self.assert_cut(whole[: start + size + 20])
        # A perf that is killed never writes the size of the data, or what follows them.
        self.assert_cut(whole[:48] + bytes(8) + whole[56 : start + size])

    def test_a_recording_to_a_pipe(self) -> None:
        self.record("- >probe")
        result = self.shell(f"{PERF_RECORD} -o - ./spin | tee stream | ncflame fold")
        self.assertEqual((result.status, result.err), (0, ""))
        self.assertIn(";main;spin ", result.out)
        self.assertEqual(self.output("fold", "stream"), result.out)
        self.assert_cut((self.folder / "stream").read_bytes()[:-1001])
