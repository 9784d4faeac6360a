"""Recordings of an aarch64 kernel and perf, against the true stacks of the program in them."""

import gzip
from pathlib import Path
from typing import Set

from harness.command import CommandTest

RECORDINGS = Path(__file__).resolve().parents[1] / "recordings" / "arm64"
KALLSYMS = RECORDINGS / "kallsyms"

# Where towers.c spends its time, below main.
IN_HANDLER = "send_signal;interrupted;[[vdso]];on_signal;leaf"
TRUE_STACKS = {
    "outer;middle",
    "outer;middle;leaf",
    "outer;middle;signed_leaf",
    "descend;descend;descend",
    IN_HANDLER,
    "enter_kernel",
    "call_assembly;bare_leaf",
    "call_assembly;bare_frame;leaf",
    "call_assembly;switches_signing;leaf",
    "call_assembly;long_prologue",
    "read_clock;[[vdso]]",
}
# Where it may be caught in passing.
BRIEF_STACKS = {
    "outer",
    "send_signal;interrupted",
    "send_signal;interrupted;[[vdso]];on_signal",
    "send_signal;[[vdso]]",
    "call_assembly",
    "read_clock",
}

# The kernel's chain has the link register of the code that a signal interrupted, but not its place.
CHAIN_STACKS = TRUE_STACKS - {IN_HANDLER} | {"send_signal;[[vdso]];on_signal;leaf"}

SYSTEM_CALL = "main;enter_kernel;el0t_64_sync;el0t_64_sync_handler;el0_svc;do_el0_svc;"


class Towers(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("elfutils")
        (self.folder / "root/opt").mkdir(parents=True)
        for program in ["towers", "towers-pac"]:
            self.unpack(program, f"root/opt/{program}")

    def unpack(self, fixture: str, name: str) -> str:
        return self.write(name, gzip.decompress((RECORDINGS / f"{fixture}.gz").read_bytes()))

    def folded(self, recording: str, *options: str) -> str:
        data = self.unpack(f"{recording}.data", "perf.data")
        return self.output("fold", "--symfs", "root", *options, data)

    def user_stacks(self, recording: str, *options: str) -> Set[str]:
        """The stacks below main, without their kernel frames."""
        stacks = set()
        for line in self.folded(recording, "--kallsyms", str(KALLSYMS), *options).splitlines():
            user_part = line.rsplit(" ", 1)[0].split(";el0t_64_")[0]
            before_main = ";__arm64_sys_execve;" in line or user_part.endswith(";_start")
            if not before_main:
                self.assertRegex(user_part, "^towers(-pac)?;_start;main;")
                stacks.add(user_part.split(";", 3)[3])
        return stacks

    def assert_stacks(self, recording: str, expected: Set[str]) -> None:
        self.assertEqual(self.user_stacks(recording, "--no-inline") - BRIEF_STACKS, expected)

    def test_stack_copies(self) -> None:
        self.assert_stacks("towers-dwarf", TRUE_STACKS)

    def test_stack_copies_with_pointer_authentication(self) -> None:
        self.assert_stacks("towers-pac-dwarf", TRUE_STACKS)

    def test_stack_copies_from_a_pipe(self) -> None:
        self.assert_stacks("towers-pac-pipe", TRUE_STACKS)

    def test_frame_pointers(self) -> None:
        self.assert_stacks("towers-fp", CHAIN_STACKS)

    def test_frame_pointers_with_pointer_authentication(self) -> None:
        self.assert_stacks("towers-pac-fp", CHAIN_STACKS)

    def test_inlined_frames(self) -> None:
        for recording, options in [("towers-pac-dwarf", []), ("towers-pac-fp", ["--inline"])]:
            stacks = self.user_stacks(recording, *options)
            self.assertIn("descend;step_down;descend;step_down;descend;spin", stacks)
            self.assertIn("outer;middle;signed_leaf;spin", stacks)

    def test_symfs_may_hold_the_program_without_its_folders(self) -> None:
        (self.folder / "root/opt/towers").rename(self.folder / "root/towers")
        self.assert_stacks("towers-dwarf", TRUE_STACKS)

    def test_another_build_under_symfs_gives_no_names(self) -> None:
        self.unpack("towers-pac", "root/opt/towers")
        result = self.ncflame("fold", "--symfs", "root", self.unpack("towers-fp.data", "perf.data"))
        self.assertIn("/opt/towers is not the file that was recorded", result.err)
        self.assertIn("towers;[towers];[towers];[towers];[towers] ", result.out)
        self.assertNotIn("main", result.out)

    def test_the_kernel_has_names_only_with_kallsyms(self) -> None:
        self.assertIn(SYSTEM_CALL, self.folded("towers-fp", "--kallsyms", str(KALLSYMS)))
        nameless = self.folded("towers-fp")
        self.assertIn("main;enter_kernel;[[kernel.kallsyms]];", nameless)
        self.assertNotIn("el0", nameless)

    def test_kallsyms_of_another_boot_gives_the_same_names(self) -> None:
        lines = [line.split(" ", 1) for line in KALLSYMS.read_text().splitlines(keepends=True)]
        moved = "".join(f"{int(address, 16) + 0x4200000:x} {rest}" for address, rest in lines)
        folded = self.folded("towers-fp", "--kallsyms", self.write("moved", moved))
        self.assertIn(SYSTEM_CALL, folded)
        self.assertEqual(folded, self.folded("towers-fp", "--kallsyms", str(KALLSYMS)))
