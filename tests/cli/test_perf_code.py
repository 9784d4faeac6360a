"""Stacks that the unwinding rules alone get wrong, and that reading the code puts right."""

import re
import struct
from typing import Dict, List, Sequence, Union

from harness import perf_data as perf
from harness.native import MAIN, WORK, MadeUpTest, Program, ProgramTest
from harness.perf_data import Event, Recording, words

STACK = 0x7000
BP, SP, IP = 6, 7, 8
JUNK = 1

Word = Union[str, int]


def function(name: str, code: str, rules: bool = True) -> str:
    """Each label in the code is hidden, so that it names no frame."""
    hidden = "".join(f".hidden {label}\n" for label in re.findall(r"(\w+):", code))
    code = f".cfi_startproc; {code}; .cfi_endproc" if rules else code
    return f"{hidden}.type {name}, @function\n{name}: {code}\n.size {name}, . - {name}\n"


PUSH = "push %rbx; .cfi_adjust_cfa_offset 8"
FRAME = "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16; mov %rsp, %rbp; .cfi_def_cfa rbp, 16"
PROGRAM = "".join(
    [
        function(
            "start",
            ".cfi_undefined rip; call direct; to_direct: call indirect; to_indirect: call framed;"
            "to_framed: call moves; to_moves: call *%rax; to_any: hlt",
        ),
        function("leaf", "nop; leaf_return: ret"),
        function("direct", f"branch: jz in_direct; {PUSH}; direct_call: call leaf; in_direct: hlt"),
        function("indirect", f"{PUSH}; indirect_call: call *8(%r12); in_indirect: hlt"),
        function(
            "framed",
            f"{FRAME}; call bare; to_bare: call pushes; to_pushes: call late; to_late:"
            "call *%rax; to_pointer: hlt",
        ),
        function(
            "moves",
            "at_push: push %r12; .cfi_def_cfa_offset 16; at_sub: sub $0x100, %rsp;"
            ".cfi_def_cfa_offset 0x110; at_lea: lea 0xf8(%rsp), %rsp; .cfi_def_cfa_offset 24;"
            "at_add: add $8, %rsp; .cfi_def_cfa_offset 16; at_pop: pop %r12; .cfi_def_cfa_offset 8;"
            "ret",
        ),
        function("bare", "nop; in_bare: nop; ret", rules=False),
        function(
            "pushes",
            "push %rbp; push %r12; sub $8, %rsp; xor %ebp, %ebp; in_pushes: call leaf; from_pushes: ret",
            rules=False,
        ),
        function("late", "nop; push %rax; push %rax; in_late: nop; ret", rules=False),
    ]
)


class CodeTest(ProgramTest):
    def link(self, source: str, flags: str = "") -> None:
        self.write("code.s", source + '.section .note.GNU-stack, "", @progbits\n')
        self.app = self.build("", f"code.s -shared -nostdlib {flags}")

    def unwound(self, leaf: Word, stack: Sequence[Word], frame: int = 0, exact: bool = False) -> str:
        """Words are labels or numbers. `frame` is the frame pointer."""
        event = Event(fields=perf.DWARF, registers=perf.X86_64_REGISTERS, stack_size=1024)
        recording = Recording(event)
        self.app.map(recording)
        ip, *rest = [self.app.address(w) if isinstance(w, str) else w for w in [leaf, *stack]]
        registers = {BP: frame, SP: STACK, IP: ip}
        recording.sample(ip, registers=registers, stack=words(*rest), exact=exact)
        return "\n".join(self.stacks(recording))


class Precise(CodeTest):
    """The address is that of an instruction that has run, and the registers are from after it."""

    def setUp(self) -> None:
        super().setUp()
        self.link(PROGRAM)

    def precise(self, leaf: str, *stack: Word) -> str:
        return self.unwound(leaf, stack, exact=True)

    def test_calls(self) -> None:
        for name in ["direct", "indirect"]:
            stack = self.precise(f"{name}_call", f"in_{name}", JUNK, f"to_{name}")
            self.assertEqual(stack, f"start;{name}")

    def test_registers_from_some_instructions_later(self) -> None:
        self.assertEqual(self.precise("branch", "in_direct", JUNK, "to_direct"), "start;direct")

    def test_returns(self) -> None:
        for name in ["direct", "indirect"]:
            self.assertEqual(self.precise("leaf_return", JUNK, f"to_{name}"), f"start;{name};leaf")

    def test_a_return_to_a_caller_that_nothing_names_is_marked(self) -> None:
        self.assertEqual(self.precise("leaf_return", JUNK, "to_any"), "[truncated];leaf")

    def test_a_return_is_not_given_to_a_frame_of_another_size(self) -> None:
        self.assertEqual(self.precise("leaf_return", JUNK, JUNK, "to_direct"), "[truncated];leaf")

    def test_other_moves_of_the_stack_pointer(self) -> None:
        for label, depth in {"push": 1, "sub": 33, "lea": 2, "add": 1, "pop": 0}.items():
            with self.subTest(label):
                stack = self.precise(f"at_{label}", *[JUNK] * depth, "to_moves")
                self.assertEqual(stack, "start;moves")

    def test_registers_from_before_the_instruction(self) -> None:
        self.assertEqual(self.precise("direct_call", JUNK, "to_direct"), "start;direct")
        self.assertEqual(self.precise("at_push", "to_moves", JUNK), "start;moves")
        stack = self.precise("leaf_return", "in_direct", JUNK, "to_direct")
        self.assertEqual(stack, "start;direct;leaf")


class WithoutRules(CodeTest):
    """The caller, `framed`, has a frame pointer, which alone would lead past it."""

    def setUp(self) -> None:
        super().setUp()
        self.link(PROGRAM)

    def below_framed(self, leaf: Word, *stack: Word) -> str:
        return self.unwound(leaf, [*stack, 0, "to_framed"], frame=STACK + 8 * len(stack))

    def test_a_leaf_without_a_frame(self) -> None:
        for site in ["to_bare", "to_pointer"]:
            self.assertEqual(self.below_framed("in_bare", site), "start;framed;bare")

    def test_registers_that_were_pushed_come_back(self) -> None:
        stack: List[Word] = [JUNK, JUNK, STACK + 32, "to_pushes", 0, "to_framed"]
        self.assertEqual(self.unwound("in_pushes", stack), "start;framed;pushes")

    def test_one_that_calls_on(self) -> None:
        stack = self.below_framed("leaf", "from_pushes", JUNK, JUNK, STACK + 40, "to_pushes")
        self.assertEqual(stack, "start;framed;pushes;leaf")

    def test_a_stale_return_address_is_passed_over(self) -> None:
        stack = self.below_framed("in_late", "in_direct", JUNK, "to_late")
        self.assertEqual(stack, "start;framed;late")

    def test_no_caller_is_invented(self) -> None:
        self.assertEqual(self.unwound("in_bare", ["leaf_return", JUNK]), "[truncated];bare")
        self.assertEqual(self.unwound("in_bare", ["in_direct", JUNK, JUNK]), "[truncated];bare")

    def test_stripped_code(self) -> None:
        self.run_tool("strip app")
        stack = self.below_framed("in_bare", "to_bare")
        self.assertEqual(stack, "[app];[app];[app]")


class Stubs(CodeTest):
    # A function whose address is also taken gets its stub in .plt.got.
    X86_64 = function(
        "start",
        ".cfi_undefined rip; call lazy@plt; to_lazy: call eager@plt; to_eager:"
        "mov eager@GOTPCREL(%rip), %rax",
    )
    AARCH64 = function(
        "start",
        ".cfi_undefined x30; bl lazy; to_lazy: bl eager; to_eager: adrp x0, :got:eager;"
        "ldr x0, [x0, :got_lo12:eager]",
    )

    def before(self, label: str) -> int:
        """The four bytes before a label."""
        offset, start, _ = self.app.code()[0]
        at = self.app.address(label) - self.app.base - start + offset - 4
        return struct.unpack_from("<i", self.app.image, at)[0]

    def test_each_linker(self) -> None:
        for linker in ["bfd", "lld", "mold"]:
            with self.subTest(linker):
                self.need(f"ld.{linker}")
                self.link(self.X86_64, f"-fuse-ld={linker}")
                for name in ["lazy", "eager"]:
                    stub = self.app.address(f"to_{name}") + self.before(f"to_{name}")
                    self.assertEqual(self.unwound(stub, [f"to_{name}"]), f"start;{name}@plt")

    def test_a_stub_that_has_pushed_its_number(self) -> None:
        self.need("ld.lld")
        self.link(self.X86_64, "-fuse-ld=lld")
        stub = self.app.address("to_lazy") + self.before("to_lazy")
        self.assertEqual(self.unwound(stub + 11, [JUNK, "to_lazy"]), "start;lazy@plt")

    def test_mold_on_aarch64(self) -> None:
        self.need("clang", "ld.mold")
        self.write("code.s", self.AARCH64.replace("@function", "%function"))
        self.run_tool("clang --target=aarch64-linux-gnu -c code.s")
        self.run_tool("ld.mold -shared --build-id -o app code.o")
        self.app = Program(self, "app")
        event = Event(fields=perf.DWARF, registers=perf.AARCH64_REGISTERS, stack_size=64)
        recording = Recording(event, architecture="aarch64")
        self.app.map(recording)
        for name in ["lazy", "eager"]:
            link = self.app.address(f"to_{name}")
            pc = link + 4 * (self.before(f"to_{name}") & 0x3FFFFFF ^ 0x2000000) - 0x8000000
            recording.sample(pc, registers={30: link, 31: STACK, 32: pc}, stack=words(JUNK))
        self.assertEqual(self.stacks(recording), ["start;eager@plt", "start;lazy@plt"])


class Arm64Trampoline(MadeUpTest):
    """A handler has returned to the vdso. The signal came in `work`, which `main` had called."""

    VDSO = 0x7F00000000
    TRAMPOLINE = VDSO + 0x800
    RECORD = STACK + 0x400  # which the kernel puts above the signal frame
    WORKS_RECORD = RECORD + 16

    def assert_stack(self, stack: str, offset: int, registers: Dict[int, int]) -> None:
        event = Event(fields=perf.DWARF, registers=perf.AARCH64_REGISTERS, stack_size=2048)
        recording = self.start(event, architecture="aarch64")
        recording.mmap("[vdso]", self.VDSO, 0x1000)
        context = words(*[0] * 29, self.WORKS_RECORD, MAIN, self.WORKS_RECORD, WORK)
        memory = (bytes(312) + context).ljust(0x400, b"\0")
        memory += words(self.WORKS_RECORD, MAIN, 0, MAIN, 0, WORK)
        pc = self.TRAMPOLINE + offset
        recording.sample(pc, registers={**registers, 31: STACK, 32: pc}, stack=memory)
        folded = self.ncflame("fold", self.write("perf.data", recording.file())).out
        self.assertRegex(folded, rf"\Aapp;{stack};[^;]+ 1\n\Z")

    def test_each_instruction(self) -> None:
        for offset in [0, 4, 8]:
            self.assert_stack("main;work", offset, {29: self.RECORD, 30: self.TRAMPOLINE})

    def test_once_the_kernel_has_restored_registers(self) -> None:
        self.assert_stack("main;work", 8, {29: self.WORKS_RECORD, 30: MAIN})

    def test_another_return_within_the_vdso(self) -> None:
        self.assert_stack("work", 4, {29: self.WORKS_RECORD + 16, 30: self.TRAMPOLINE})
