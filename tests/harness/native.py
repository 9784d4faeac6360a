"""What the tests of the perf.data reader share: made-up recordings, and programs to point into."""

import json
import re
import struct
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional

from harness.command import CommandTest
from harness.perf_data import PID, Event, Recording
from harness.recording import need_perf

# Functions of 0x100 bytes, which a JIT map names, so that a recording needs no program.
MAIN, WORK, REST = 0x10010, 0x10110, 0x10210
JIT_MAP = "10000 100 main\n10100 100 work\n10200 100 rest\n"

ET_EXEC, PT_LOAD, PF_X = 2, 1, 1
PAGE = 0x1000
LOAD_ADDRESS = 0x555500000000


class NativeTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("elfutils")

    def place(self, name: str, content: bytes) -> None:
        """Makes a file and the folders above it."""
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.write(name, content)

    def info(self, content: bytes, *options: str) -> Dict[str, Any]:
        result = self.ncflame("info", "--json", self.write("perf.data", content), *options)
        self.assertEqual(result.status, 0, result.err)
        return json.loads(result.out)

    def diagnosis(self, content: bytes, kind: str, *options: str) -> str:
        """The text of the diagnostics of one kind; empty if there is none."""
        found = self.info(content, *options)["diagnostics"]
        return "\n".join(f"{d['finding']}. {d['cause']}" for d in found if d["kind"] == kind)


class MadeUpTest(NativeTest):
    """For recordings of the process "app", whose functions are MAIN, WORK and REST."""

    def setUp(self) -> None:
        super().setUp()
        self.place(f"tmp/perf-{PID}.map", JIT_MAP.encode())

    def ncflame(self, *arguments, stdin=None):
        return super().ncflame(*arguments, "--symfs", str(self.folder), stdin=stdin)

    @staticmethod
    def start(*events: Event, architecture: Optional[str] = "x86_64") -> Recording:
        recording = Recording(*events, architecture=architecture)
        recording.comm("app", time=0)
        recording.mmap("//anon", 0x10000, PAGE, time=0)
        return recording

    def assert_folds(self, recording: Recording, lines: List[str], *options: str) -> None:
        """Both as a file and as a stream."""
        self.write("perf.data", recording.file())
        self.assertEqual(self.output("fold", "perf.data", *options).splitlines(), lines)
        self.assertEqual(self.fold(recording.stream(), *options), lines)


class Segment(NamedTuple):
    offset: int
    address: int
    size: int


class Program:
    """An ELF file as it is now. Addresses are those that it has once `map` has loaded it."""

    def __init__(self, test: CommandTest, name: str) -> None:
        self.path = test.folder / name
        self.image = self.path.read_bytes()
        self.inode = self.path.stat().st_ino
        self.base = 0 if self.image[16] == ET_EXEC else LOAD_ADDRESS
        self._symbols = test.execute(["nm", "--defined-only", name]).out
        found = re.search(r"Build ID: (\w+)", test.execute(["readelf", "-n", name]).out)
        self.build_id = bytes.fromhex(found[1]) if found else b""

    def address(self, symbol: str) -> int:
        found = re.search(rf"^(\w+) \w {symbol}$", self._symbols, re.MULTILINE)
        assert found, f"{self.path.name} has no symbol {symbol}"
        return self.base + int(found[1], 16)

    def code(self) -> List[Segment]:
        table, size, count = struct.unpack_from("<Q14xHH", self.image, 32)
        rows = [struct.unpack_from("<IIQQ8xQ", self.image, table + i * size) for i in range(count)]
        return [Segment(*rest) for kind, flags, *rest in rows if kind == PT_LOAD and flags & PF_X]

    def map(self, recording: Recording, path: Optional[str] = None, **identity: Any) -> None:
        """Maps whole pages, as the kernel does. The identity is its build id unless given."""
        identity = identity or {"build_id": self.build_id}
        for offset, address, size in self.code():
            slack = offset % PAGE
            start = self.base + address - slack
            recording.mmap(path or str(self.path), start, size + slack, offset - slack, **identity)

    def id_path(self) -> Path:
        return Path(".build-id", self.build_id.hex()[:2], self.build_id.hex()[2:])


class ProgramTest(NativeTest):
    """For recordings of x86-64 programs that the test builds."""

    def setUp(self) -> None:
        super().setUp()
        self.need("cc", "nm", "readelf", "objcopy", "objdump", "strip")
        if not self.run_tool("cc -dumpmachine").startswith("x86_64"):
            self.skipTest("cc does not build for x86-64")

    def run_tool(self, command: str) -> str:
        result = self.execute(["sh", "-ec", command])
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def need_recording(self) -> None:
        self.need_real_processor("the recording is of another processor")
        need_perf(self, "cpu-clock:u")

    def build(self, source: str, flags: str = "", compiler: str = "cc") -> Program:
        name = self.write("app.cc" if compiler == "c++" else "app.c", source)
        self.run_tool(f"{compiler} -O2 -Wl,--build-id -o app {name} {flags}")
        return Program(self, "app")

    @staticmethod
    def sampled(program: Program, *addresses: int, **mapping: Any) -> Recording:
        """Has one sample, without callers, at each address."""
        recording = Recording(architecture=None)  # so that it may be of this machine, emulated too
        program.map(recording, **mapping)
        for address in addresses:
            recording.sample(address)
        return recording

    def stacks(self, recording: Recording, *options: str) -> List[str]:
        """Without process and weight. There must be no warning."""
        name = self.write("perf.data", recording.file())
        lines = self.output("fold", name, "--no-comm", *options).splitlines()
        return [line.rpartition(" ")[0] for line in lines]
