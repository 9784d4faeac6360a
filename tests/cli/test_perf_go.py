"""Go programs: what their own table gives, and stacks that change to the system's."""

import re
import shlex
import subprocess
from typing import List

from harness import perf_data as perf
from harness.native import Program, ProgramTest
from harness.perf_data import Event, Recording, words

SOURCE = """package main

var sink int
var keep [64][]byte

func inner(n int) { tally(n) }
func outer(n int) { inner(n + 1) }

//go:noinline
func tally(n int) {
	for i := 0; i < n; i++ {
		sink += i
	}
}

//go:noinline
func work(i int) {
	outer(20000)
	keep[i%64] = make([]byte, 40000)
}

func main() {
	for i := 0; i < rounds; i++ {
		work(i)
	}
}
"""
STACK, OTHER_STACK = 0x7000, 0x9000000


class GoTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.need("go")
        # Without the user's cache, newer releases would compile their runtime for each test.
        cache = subprocess.run(["go", "env", "GOCACHE"], capture_output=True, text=True, check=True)
        self.env["GOCACHE"] = cache.stdout.strip().replace("off", str(self.folder / "cache"))

    def go(self, arguments: str, **env: str) -> str:
        """Without a time limit, as it may first have to compile itself and its runtime."""
        done = subprocess.run(
            ["go", *shlex.split(arguments)],
            cwd=self.folder,
            env={**self.env, **env},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def build_go(self, flags: str = "", rounds: int = 10000) -> Program:
        """The program is stripped once its addresses have been read."""
        self.write("main.go", f"{SOURCE}\nconst rounds = {rounds}\n")
        self.go(f"build {flags} -o app main.go", CGO_ENABLED="1", CC="cc")
        self.app = Program(self, "app")
        self.listing = self.go("tool objdump -s '^(main.|runtime.(main|systemstack))' app")
        self.run_tool("cp app whole && strip whole && cat whole >app")
        self.app.image = self.app.path.read_bytes()
        return self.app

    def after_call(self, caller: str, callee: str) -> int:
        """The return address of the first call whose operand matches."""
        code = self.listing.split(f"TEXT {caller}")[1]
        found = re.search(rf"0x(\w+)\s+(\w+)\s+CALL {callee}", code)
        assert found, f"{caller} does not call {callee}"
        return self.app.base + int(found[1], 16) + len(found[2]) // 2


class Table(GoTest):
    def assert_described(self, flags: str) -> None:
        app = self.build_go(flags)
        recording = Recording(architecture=None)
        app.map(recording, inode=app.inode)
        recording.sample(app.address("main.tally"), self.after_call("main.work", "main.tally"))
        stacks = self.stacks(recording, "--inline")
        self.assertEqual(stacks, ["main.work;main.outer;main.inner;main.tally"])
        lines = self.output("top", "--lines", "--inline", "perf.data")
        for line, name in [(18, "work"), (7, "outer"), (6, "inner")]:
            self.assertRegex(lines, rf"main\.go:{line} +main\.{name}\n")

    def test_a_stripped_program_has_names_lines_and_inlined_calls(self) -> None:
        self.assert_described("")

    def test_position_independent_code_from_each_linker(self) -> None:
        self.assert_described("-buildmode=pie")
        for linker in ["bfd", "lld"]:
            with self.subTest(linker):
                self.need(f"ld.{linker}")
                flags = f"-linkmode=external -extldflags=-fuse-ld={linker}"
                self.assert_described(f"-buildmode=pie -ldflags='{flags}'")

    def test_a_damaged_table_does_no_harm(self) -> None:
        app = self.build_go()
        found = re.search(r"gopclntab +\w+ +\w+ (\w+) (\w+)", self.run_tool("readelf -SW app"))
        assert found
        start, size = int(found[1], 16), int(found[2], 16)
        for stride in [13, 61, 509]:
            image = bytearray(app.image)
            for at in range(start + 72, start + size, stride):
                image[at] ^= 0xFF
            self.write("app", bytes(image))
            text = app.address("runtime.text")
            recording = self.sampled(app, *range(text, app.address("main.main"), 97), inode=app.inode)
            result = self.ncflame("top", "--lines", "--inline", self.write("bad", recording.file()))
            self.assertEqual(result.status, 0, result.err)


class SystemStack(GoTest):
    def stack(self, with_chain: bool) -> List[str]:
        """tally() runs on the system stack, as if work() had asked for that."""
        app = self.build_go()
        event = Event(fields=perf.DWARF, registers=perf.X86_64_REGISTERS, stack_size=64)
        recording = Recording(event)
        app.map(recording, inode=app.inode)
        leaf = app.address("main.tally")
        goexit = app.address("runtime.goexit(?:.abi0)?") + 1
        chain = [self.after_call("main.main", "main.work"), goexit] if with_chain else []
        stack = words(self.after_call("runtime.systemstack.abi0", "DI"), 1, 1)
        registers = {6: OTHER_STACK, 7: STACK, 8: leaf}
        recording.sample(leaf, *chain, registers=registers, stack=stack, keep_chain=with_chain)
        return self.stacks(recording)

    def test_a_copy_alone_is_marked(self) -> None:
        self.assertEqual(self.stack(False), ["[truncated];runtime.systemstack;main.tally"])

    def test_a_chain_beside_the_copy_leads_to_the_goroutine(self) -> None:
        expected = "runtime.goexit;main.main;main.work;runtime.systemstack;main.tally"
        self.assertEqual(self.stack(True), [expected])


class Arm64(GoTest):
    def test_a_leaf_and_frames(self) -> None:
        self.write("main.go", f"{SOURCE}\nconst rounds = 2\n")
        self.go("build -o app main.go", GOARCH="arm64")
        self.app = app = Program(self, "app")
        self.listing = self.go("tool objdump -s ^main. app")
        size = re.search(r"R30, -(\d+)\(RSP\)", self.listing.split("TEXT main.work")[1])
        assert size
        event = Event(fields=perf.DWARF, registers=perf.AARCH64_REGISTERS, stack_size=512)
        recording = Recording(event, architecture="aarch64")
        app.map(recording, inode=app.inode)
        stack = words(self.after_call("main.main", "main.work")).ljust(int(size[1]), b"\0")
        stack += words(app.address("runtime.goexit(?:.abi0)?") + 4)
        leaf, link = app.address("main.tally"), self.after_call("main.work", "main.tally")
        recording.sample(leaf, registers={30: link, 31: STACK, 32: leaf}, stack=stack)
        stacks = self.stacks(recording, "--no-inline")
        self.assertRegex(stacks[0], r"^runtime.goexit(.abi0)?;main.main;main.work;main.tally$")


class Recorded(GoTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_recording()

    def assert_whole(self, *arguments: str) -> None:
        result = self.ncflame("record", "--save", "saved", *arguments)
        self.assertEqual(result.status, 0, result.err)
        lines = [line.split(" ") for line in self.ncflame("fold", "saved").out.splitlines()]
        stacks = [(line[0], int(line[-1])) for line in lines if line[0].startswith("app;")]

        def weight(pattern: str) -> int:
            return sum(amount for stack, amount in stacks if re.search(pattern, stack))

        self.assertLess(weight(r"\[truncated\]"), weight("") / 25)
        self.assertGreater(weight(r"main\.work;.*;runtime\.systemstack;"), 0)
        # A leaf without a frame, whose caller a chain would lack.
        direct = weight(r"^app;runtime\.goexit;runtime\.main;main\.main;main\.work;.*main\.tally$")
        self.assertEqual(direct, weight(r"main\.tally$"))
        self.assertGreater(direct, 0)

    def test_a_command(self) -> None:
        self.build_go()
        self.assert_whole("./app")

    def test_through_a_shell_and_with_a_named_event(self) -> None:
        self.build_go()
        self.assert_whole("-e", "cpu-clock:u", "sh", "-c", "true && ./app")
        self.assertIn("(cpu-clock:u)", self.ncflame("top", "saved").out)

    def test_a_process(self) -> None:
        self.build_go(rounds=10**9)
        with subprocess.Popen([self.folder / "app"]) as process:
            try:
                self.assert_whole("-p", str(process.pid), "--duration", "1")
            finally:
                process.kill()
