"""Writes perf.data, after Linux's perf_event.h and perf.data-file-format.txt."""

import enum
import struct
from dataclasses import dataclass
from typing import Dict, Iterable, List, Optional, Sequence, Tuple


class Field(enum.IntFlag):
    IP = 1 << 0
    TID = 1 << 1
    TIME = 1 << 2
    ADDR = 1 << 3
    READ = 1 << 4
    CALLCHAIN = 1 << 5
    ID = 1 << 6
    CPU = 1 << 7
    PERIOD = 1 << 8
    STREAM_ID = 1 << 9
    RAW = 1 << 10
    BRANCH_STACK = 1 << 11
    REGS_USER = 1 << 12
    STACK_USER = 1 << 13
    WEIGHT = 1 << 14
    DATA_SRC = 1 << 15
    IDENTIFIER = 1 << 16
    TRANSACTION = 1 << 17
    REGS_INTR = 1 << 18
    PHYS_ADDR = 1 << 19
    AUX = 1 << 20
    CGROUP = 1 << 21
    DATA_PAGE_SIZE = 1 << 22
    CODE_PAGE_SIZE = 1 << 23
    WEIGHT_STRUCT = 1 << 24


class Read(enum.IntFlag):
    TIME_ENABLED = 1
    TIME_RUNNING = 2
    ID = 4
    GROUP = 8
    LOST = 16


class Type(enum.IntEnum):
    MMAP = 1
    LOST = 2
    COMM = 3
    EXIT = 4
    THROTTLE = 5
    UNTHROTTLE = 6
    FORK = 7
    SAMPLE = 9
    MMAP2 = 10
    LOST_SAMPLES = 13
    SWITCH = 14
    KSYMBOL = 17
    CALLCHAIN_DEFERRED = 22
    ATTR = 64
    TRACING_DATA = 66
    BUILD_ID = 67
    FINISHED_ROUND = 68
    AUXTRACE_INFO = 70
    AUXTRACE = 71
    EVENT_UPDATE = 78
    FEATURE = 80
    COMPRESSED = 81
    COMPRESSED2 = 83


class Feature(enum.IntEnum):
    BUILD_ID = 2
    HOSTNAME = 3
    OSRELEASE = 4
    ARCH = 6
    EVENT_DESC = 12
    AUXTRACE = 18
    SAMPLE_TIME = 21
    DIR_FORMAT = 24


USUAL = Field.IP | Field.TID | Field.TIME | Field.PERIOD | Field.CALLCHAIN
DWARF = USUAL | Field.REGS_USER | Field.STACK_USER
SAMPLE_ID_ALL, SWITCH_RECORDS = 1 << 18, 1 << 26
BRANCH_CALL_STACK, BRANCH_HW_INDEX, BRANCH_COUNTERS = 1 << 11, 1 << 17, 1 << 19
X86_64_REGISTERS, AARCH64_REGISTERS = 0xFF0FFF, (1 << 33) - 1
IN_KERNEL, IN_USER = 1, 2
KERNEL, USER, USER_DEFERRED = -128, -512, -640  # markers in a call chain
HEADER_SIZE = 104
PID = 7

# The value of fields that do not matter. Taken for a length or an address, it does harm.
FILLER = 0x5A5A5A5A5A5A5A5A


def words(*values: int) -> bytes:
    return b"".join((value % 2**64).to_bytes(8, "little") for value in values)


def halves(*values: int) -> bytes:
    return b"".join((value % 2**32).to_bytes(4, "little") for value in values)


def padded(text: str) -> bytes:
    """Ended by one to eight NULs."""
    data = text.encode()
    return data + bytes(8 - len(data) % 8)


def string(text: str) -> bytes:
    return halves(len(padded(text))) + padded(text)


def record(kind: int, body: bytes = b"", misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def build_id_record(path: str, build_id: bytes, mode: int = IN_USER) -> bytes:
    body = halves(-1) + build_id.ljust(20, b"\0") + halves(len(build_id)) + padded(path)
    return record(Type.BUILD_ID, body, mode | 1 << 15)


def compressed_records(kind: Type, zstd: bytes, size: int) -> List[bytes]:
    """Cuts one zstd stream into records that hold `size` bytes of it."""
    pieces = [zstd[at : at + size] for at in range(0, len(zstd), size)]
    if kind == Type.COMPRESSED2:
        pieces = [words(len(piece)) + piece + bytes(-len(piece) % 8) for piece in pieces]
    return [record(kind, piece) for piece in pieces]


@dataclass
class Event:
    name: Optional[str] = "cpu-clock"
    type: int = 1
    config: int = 0
    fields: int = USUAL
    ids: Sequence[int] = (1,)
    period: int = 1
    read_format: int = 0
    flags: int = SAMPLE_ID_ALL
    branch_fields: int = 0
    registers: int = 0
    stack_size: int = 0
    size: int = 128

    def attributes(self) -> bytes:
        data = halves(self.type, self.size)
        data += words(self.config, self.period, self.fields, self.read_format, self.flags, 0, 0, 0)
        data += words(self.branch_fields, self.registers, self.stack_size, self.registers)
        return data.ljust(self.size, b"\0")[: self.size]

    def select(self, parts: Iterable[Tuple[Field, bytes]]) -> bytes:
        return b"".join(data for field, data in parts if self.fields & field)

    def counters(self, values: Dict[int, int]) -> bytes:
        """The field READ, from the value of each id."""

        def optional(bit: Read, value: int = FILLER) -> bytes:
            return words(value) if self.read_format & bit else b""

        times = optional(Read.TIME_ENABLED) + optional(Read.TIME_RUNNING)
        ends = {id: optional(Read.ID, id) + optional(Read.LOST) for id in values}
        if self.read_format & Read.GROUP:
            return words(len(values)) + times + b"".join(words(values[i]) + ends[i] for i in values)
        return b"".join(words(values[id]) + times + ends[id] for id in values)

    def branches(self) -> bytes:
        count = 6 + bool(self.branch_fields & BRANCH_HW_INDEX)
        count += 2 * bool(self.branch_fields & BRANCH_COUNTERS)
        return words(2, *[FILLER] * count)

    def user_registers(self, values: Optional[Dict[int, int]], abi: int) -> bytes:
        if values is None:
            return words(0)
        return words(abi, *[values.get(bit, 0) for bit in range(64) if self.registers >> bit & 1])

    def user_stack(self, stack: bytes) -> bytes:
        if not stack:
            return words(0)
        stack = stack[: self.stack_size]
        return words(self.stack_size) + stack.ljust(self.stack_size, b"\x5a") + words(len(stack))


class Recording:
    """Each record that is given no time is a microsecond later than the one before."""

    def __init__(self, *events: Event, architecture: Optional[str] = "x86_64") -> None:
        self.events = list(events) or [Event()]
        self.records: List[bytes] = []
        self.build_ids: List[bytes] = []
        self.features: Dict[int, bytes] = {}
        self.now = 10**9
        if architecture:
            self.features[Feature.ARCH] = string(architecture)
        if all(event.name for event in self.events):
            self.features[Feature.EVENT_DESC] = self._descriptions()

    def _descriptions(self) -> bytes:
        data = halves(len(self.events), self.events[0].size)
        for event in self.events:
            data += event.attributes() + halves(len(event.ids))
            data += string(event.name or "") + words(*event.ids)
        return data

    def _time(self, time: Optional[int]) -> int:
        self.now += 1000
        return self.now if time is None else time

    def _event(self, id: Optional[int]) -> Tuple[Event, int]:
        event = next((event for event in self.events if id in event.ids), self.events[0])
        return event, event.ids[0] if id is None else id

    def add(
        self,
        kind: Type,
        body: bytes,
        misc: int = 0,
        time: Optional[int] = None,
        id: Optional[int] = None,
        tid: int = PID,
    ) -> None:
        """Adds a record of the kernel, with the trailer that its event asks for."""
        event, id = self._event(id)
        trailer = [
            (Field.TID, halves(PID, tid)),
            (Field.TIME, words(self._time(time))),
            (Field.ID, words(id)),
            (Field.STREAM_ID, words(FILLER)),
            (Field.CPU, words(0)),
            (Field.IDENTIFIER, words(id)),
        ]
        body += event.select(trailer) if event.flags & SAMPLE_ID_ALL else b""
        self.records.append(record(kind, body, misc))

    def comm(self, name: str, pid: int = PID, tid: int = 0, time: Optional[int] = None) -> None:
        self.add(Type.COMM, halves(pid, tid or pid) + padded(name), time=time)

    def exec(self, name: str, pid: int = PID) -> None:
        self.add(Type.COMM, halves(pid, pid) + padded(name), 1 << 13)

    def fork(self, pid: int, tid: int = 0, parent: int = PID, synthetic: bool = False) -> None:
        body = halves(pid, parent, tid or pid, parent) + words(self.now)
        self.add(Type.FORK, body, synthetic << 13)

    def exit(self, pid: int = PID) -> None:
        self.add(Type.EXIT, halves(pid, 1, pid, 1) + words(self.now))

    def switch(self, what: str, time: int, tid: int = PID) -> None:
        """`what` is "IN", "OUT" or "OUT preempt"."""
        misc = what.startswith("OUT") << 13 | what.endswith("preempt") << 14
        self.add(Type.SWITCH, b"", misc, time, tid=tid)

    def mmap(
        self,
        path: str,
        start: int,
        size: int,
        offset: int = 0,
        *,
        pid: int = PID,
        inode: int = 0,
        generation: int = 0,
        build_id: bytes = b"",
        protection: int = 5,
        time: Optional[int] = None,
    ) -> None:
        identity = halves(len(build_id)) + build_id.ljust(20, b"\0")
        body = halves(pid, pid) + words(start, size, offset)
        body += identity if build_id else words(0, inode, generation)
        body += halves(protection, 2) + padded(path)
        misc = IN_USER | bool(build_id) << 14 | (not protection & 4) << 13
        self.add(Type.MMAP2, body, misc, time)

    def old_mmap(self, path: str, start: int, size: int, offset: int = 0, pid: int = PID) -> None:
        """With the pid -1, a part of the kernel."""
        body = halves(pid, max(pid, 0)) + words(start, size, offset) + padded(path)
        self.add(Type.MMAP, body, IN_KERNEL if pid == -1 else IN_USER)

    def sample(
        self,
        *chain: int,
        pid: int = PID,
        tid: int = 0,
        time: Optional[int] = None,
        period: int = 1,
        cpu: int = 0,
        id: Optional[int] = None,
        counters: Optional[Dict[int, int]] = None,
        registers: Optional[Dict[int, int]] = None,
        abi: int = 2,
        stack: bytes = b"",
        keep_chain: bool = False,
        exact: bool = False,
    ) -> None:
        """`chain` runs from the leaf, and is the user's unless it starts with a marker."""
        event, id = self._event(id)
        chain = chain if chain[0] in (KERNEL, USER) else (USER, *chain)
        ip, mode = chain[1], IN_KERNEL if chain[0] == KERNEL else IN_USER
        if stack and mode == IN_USER and not keep_chain:
            chain = ()  # it is left to the reader
        filler = words(FILLER)
        parts = [
            (Field.IDENTIFIER, words(id)),
            (Field.IP, words(ip)),
            (Field.TID, halves(pid, tid or pid)),
            (Field.TIME, words(self._time(time))),
            (Field.ADDR, filler),
            (Field.ID, words(id)),
            (Field.STREAM_ID, filler),
            (Field.CPU, halves(cpu, 0)),
            (Field.PERIOD, words(period)),
            (Field.READ, event.counters(counters or {id: period})),
            (Field.CALLCHAIN, words(len(chain), *chain)),
            (Field.RAW, halves(12) + b"\x5a" * 12),
            (Field.BRANCH_STACK, event.branches()),
            (Field.REGS_USER, event.user_registers(registers, abi)),
            (Field.STACK_USER, event.user_stack(stack)),
            (Field.WEIGHT | Field.WEIGHT_STRUCT, filler),
            (Field.DATA_SRC, filler),
            (Field.TRANSACTION, filler),
            (Field.REGS_INTR, event.user_registers({}, abi)),
            (Field.PHYS_ADDR, filler),
            (Field.CGROUP, filler),
            (Field.DATA_PAGE_SIZE, filler),
            (Field.CODE_PAGE_SIZE, filler),
            (Field.AUX, words(8, FILLER)),
        ]
        self.records.append(record(Type.SAMPLE, event.select(parts), mode | exact << 14))

    def end_round(self) -> None:
        self.records.append(record(Type.FINISHED_ROUND))

    def file(self) -> bytes:
        ids, table = b"", b""
        for event in self.events:
            table += event.attributes() + words(HEADER_SIZE + len(ids), 8 * len(event.ids))
            ids += words(*event.ids)
        data = b"".join(self.records)
        start = HEADER_SIZE + len(ids) + len(table)

        features = dict(self.features)
        if self.build_ids:
            features[Feature.BUILD_ID] = b"".join(self.build_ids)
        index, sections = b"", b""
        for _, content in sorted(features.items()):
            index += words(start + len(data) + 16 * len(features) + len(sections), len(content))
            sections += content

        header = b"PERFILE2" + words(HEADER_SIZE, self.events[0].size + 16)
        header += words(HEADER_SIZE + len(ids), len(table), start, len(data), 0, 0)
        header += sum(1 << bit for bit in features).to_bytes(32, "little")
        return header + ids + table + data + index + sections

    def stream(self) -> bytes:
        head = [record(Type.ATTR, event.attributes() + words(*event.ids)) for event in self.events]
        head += [record(Type.FEATURE, words(bit) + data) for bit, data in self.features.items()]
        return b"PERFILE2" + words(16) + b"".join(head + self.build_ids + self.records)
