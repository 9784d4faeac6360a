"""Stacks from copies of registers and memory: recorded earlier, made up, and recorded now."""

import gzip
import re
from itertools import product
from pathlib import Path
from typing import List

from harness import perf_data as perf
from harness.native import NativeTest, ProgramTest
from harness.perf_data import Event, Recording, words

RECORDINGS = Path(__file__).resolve().parent.parent / "recordings" / "x86_64"
DEEP = ";".join(["descend"] * 150)


class Stored(NativeTest):
    """See nested.c there."""

    def stacks(self, *options: str, symfs: Path = RECORDINGS) -> List[str]:
        content = gzip.decompress((RECORDINGS / "nested.data.gz").read_bytes())
        lines = self.fold(content, "--symfs", str(symfs), "--no-comm", *options)
        return [line.rpartition(" ")[0] for line in lines]

    def test_deep_inlined_and_interrupted_stacks_are_whole(self) -> None:
        ends = [DEEP, "inlined", "system_call;restore;handler"]
        self.assertEqual(self.stacks(), [f"_start;run;{end};spin" for end in ends])

    def test_no_inline(self) -> None:
        self.assertIn("_start;run;spin", self.stacks("--no-inline"))

    def test_without_the_program_no_stack_passes_for_whole(self) -> None:
        self.assertEqual(self.stacks(symfs=self.folder), ["[truncated];[nested]"])


# Each function has a frame of 16 bytes, with the return address at its end.
FRAMES = r"""
__asm__("start: .cfi_startproc; .cfi_undefined rip; call plain; in_start: hlt; .cfi_endproc\n"
        "plain: .cfi_startproc; push %rax; .cfi_adjust_cfa_offset 8\n"
        "call plain; in_plain: hlt; .cfi_endproc\n"
        "bare: push %rbp; mov %rsp, %rbp; call plain; in_bare: hlt\n"
        ".type start, @function; .size start, plain - start\n"
        ".type plain, @function; .size plain, bare - plain\n"
        ".type bare, @function; .size bare, . - bare\n");
"""
# And one of 5,008 bytes.
WIDE_FRAME = r"""
__asm__("wide: .cfi_startproc; sub $5000, %rsp; .cfi_adjust_cfa_offset 5000\n"
        "call plain; in_wide: hlt; .cfi_endproc\n"
        ".type wide, @function; .size wide, . - wide\n");
"""
STACK = 0x7000


class MadeUp(ProgramTest):
    def unwound(self, *frames: str, copy_size: int = 512) -> Recording:
        """`frames` run from the leaf. One that is not a function's is junk."""
        app = self.build(FRAMES, "-shared -nostdlib")
        event = Event(fields=perf.DWARF, registers=perf.X86_64_REGISTERS, stack_size=copy_size)
        recording = Recording(event)
        app.map(recording)
        leaf, *callers = [app.address(f"in_{name}") if name != "junk" else 1 for name in frames]
        record = STACK + 16 * frames.index("bare") if "bare" in frames else 1
        stack = b"".join(words(1, caller) for caller in callers)
        recording.sample(leaf, registers={6: record, 7: STACK, 8: leaf}, stack=stack)
        return recording

    def test_a_copy_that_is_just_large_enough(self) -> None:
        recording = self.unwound("plain", "plain", "plain", "start", copy_size=48)
        self.assertEqual(self.stacks(recording), ["start;plain;plain;plain"])
        self.assertEqual(self.info(recording.file())["truncated_share"], 0)

    def test_a_copy_that_is_too_small(self) -> None:
        recording = self.unwound("plain", "plain", "plain", "start", copy_size=40)
        self.assertEqual(self.stacks(recording), ["[truncated];plain;plain;plain"])
        self.assertEqual(self.info(recording.file())["truncated_share"], 1)

    def test_frames_anywhere_in_a_large_copy(self) -> None:
        app = self.build(FRAMES + WIDE_FRAME, "-shared -nostdlib")
        event = Event(fields=perf.DWARF, registers=perf.X86_64_REGISTERS, stack_size=16384)
        recording = Recording(event)
        app.map(recording)
        addresses = {name: app.address(f"in_{name}") for name in ["plain", "wide", "start"]}
        expected = set()
        for inner, wide, outer in product(range(1, 130, 4), range(3), [0, 10, 40]):
            frames = ["plain"] * inner + ["wide"] * wide + ["plain"] * outer + ["start"]
            stack = b"".join(
                bytes(5000 if callee == "wide" else 8) + words(addresses[caller])
                for callee, caller in zip(frames, frames[1:])
            )
            leaf = addresses["plain"]
            recording.sample(leaf, registers={6: 1, 7: STACK, 8: leaf}, stack=stack)
            expected.add(";".join(reversed(frames)))
        self.assertEqual(set(self.stacks(recording)), expected)

    def test_code_without_rules_is_left_by_its_frame_pointer(self) -> None:
        recording = self.unwound("plain", "bare", "plain", "start")
        self.assertEqual(self.stacks(recording), ["start;plain;bare;plain"])

    def test_a_junk_return_address_cuts_the_stack(self) -> None:
        recording = self.unwound("plain", "plain", "junk", "start")
        self.assertEqual(self.stacks(recording), ["[truncated];plain;plain"])


LIVE = """
#include <signal.h>
#include <time.h>
#define FUNCTION static __attribute__((noinline, noclone))
static volatile long sink;
FUNCTION void spin(void) { for (long i = 0; i < 1000000; i++) sink += i; }
FUNCTION void work(void) { for (long end = clock() + CLOCKS_PER_SEC / 20; clock() < end;) spin(); }
FUNCTION void handler(int number) { work(); sink += number; }
FUNCTION void descend(int depth) { if (depth > 1) descend(depth - 1); else work(); sink++; }
int main(void) { signal(SIGUSR1, handler); raise(SIGUSR1); descend(150); return 0; }
"""
PERF_RECORD = "perf record -q -N --no-bpf-event -e cpu-clock:u -c 1000000"


class Recorded(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_recording()
        self.build(LIVE)

    def spinning(self, name: str) -> List[str]:
        """The stacks that end in spin()."""
        folded = self.output("fold", "--no-inline", name)
        return re.findall(r"^app;(.*);work;spin \d+$", folded, re.MULTILINE)

    def assert_whole(self, name: str) -> None:
        stacks = sorted(self.spinning(name), key=len)
        self.assertEqual(len(stacks), 2, stacks)
        self.assertRegex(stacks[0], r"^_start;.*;main;.*;handler$")
        self.assertRegex(stacks[1], rf"^_start;.*;main;{DEEP}$")

    def save(self) -> None:
        result = self.ncflame("record", "--save", "saved", "-o", "out.folded", "--", "./app")
        self.assertEqual(result.status, 0, result.err)

    def test_a_plain_build_has_whole_stacks(self) -> None:
        self.run_tool(f"{PERF_RECORD} --call-graph dwarf -o dwarf ./app")
        self.assert_whole("dwarf")

    def test_a_small_copy_marks_the_deep_stack(self) -> None:
        self.run_tool(f"{PERF_RECORD} --call-graph dwarf,1024 -o small ./app")
        deep = [stack for stack in self.spinning("small") if "descend" in stack]
        self.assertRegex("\n".join(deep), r"\A\[truncated\](;descend)+\Z")

    def test_a_saved_recording_outlasts_its_program(self) -> None:
        self.save()
        self.assert_whole("saved")
        folded = self.output("fold", "saved")
        self.build(LIVE.replace("spin", "impostor"))
        self.assertEqual(self.output("fold", "saved"), folded)
        (self.folder / "app").unlink()
        self.assertEqual(self.output("fold", "saved"), folded)

    def test_perf_reads_a_saved_recording(self) -> None:
        self.save()
        (self.folder / "app").unlink()
        samples = self.info((self.folder / "saved").read_bytes())["samples"]
        leaves = self.run_tool("perf script -i saved -G -F ip,sym").splitlines()
        self.assertEqual(len(leaves), samples)
        self.assertIn("spin", "".join(leaves))

    def test_a_program_without_a_build_id_keeps_its_names(self) -> None:
        self.build(LIVE, "-Wl,--build-id=none")
        result = self.ncflame("record", "-e", "cpu-clock", "--save", "saved", "./app")
        self.assertEqual(result.err, "ncflame: saved the recording as saved\n")
        self.assertIn("spin", self.run_tool("perf script -i saved -G -F ip,sym"))
        self.build(LIVE.replace("spin", "impostor"), "-Wl,--build-id=none")
        self.assertIn(";spin", self.output("fold", "saved"))

    def test_the_folders_and_compression_of_perf(self) -> None:
        self.need_part("zstd")
        for name, option in [("compressed", "-z"), ("folder", "--threads")]:
            if self.shell(f"{PERF_RECORD} {option} --call-graph dwarf -o {name} ./app").status:
                self.skipTest(f"this perf lacks {option}")
            self.assert_whole(name)
