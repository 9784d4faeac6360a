"""Binary recordings of Java Flight Recorder."""

import json
import struct
from typing import Dict, List, Sequence, Tuple

from harness.events import EventsTest


def integer(value: int) -> bytes:
    value %= 1 << 64
    out = bytearray()
    while value >= 0x80 and len(out) < 8:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def integers(*values: int) -> bytes:
    return b"".join(map(integer, values))


def utf8(text: str) -> bytes:
    return b"\3" + integer(len(text.encode())) + text.encode()


def utf16(text: str) -> bytes:
    units = [unit for unit, in struct.iter_unpack("<H", text.encode("utf-16-le"))]
    return b"\4" + integers(len(units), *units)


def record(kind: int, body: bytes) -> bytes:
    """The size is padded to four bytes, as the JVM pads it."""
    size = 4 + len(integer(kind) + body)
    padded = [size & 0x7F | 0x80, size >> 7 & 0x7F | 0x80, size >> 14 & 0x7F | 0x80, size >> 21]
    return bytes(padded) + integer(kind) + body


# A field is "name:Type", with * for a key into the type's pool and [] for an array.
EVENT = "startTime:long eventThread:*Thread stackTrace:*Trace "
TYPES = {
    "long": "",
    "boolean": "",
    "double": "",
    "java.lang.String": "",
    "Symbol": "string:java.lang.String",
    "Thread": "javaName:java.lang.String osThreadId:long",
    "Class": "name:*Symbol",
    "Method": "type:*Class name:java.lang.String hidden:boolean",
    "Frame": "method:*Method lineNumber:long",
    "Trace": "truncated:boolean frames:[]Frame",
    "Unused": "load:double parts:[]Frame",
    "Loop": "again:Loop",
    "Hollow": "",
    "Hollows": "items:[]Hollow",
    "jdk.ExecutionSample": "startTime:long sampledThread:*Thread stackTrace:*Trace",
    "jdk.ObjectAllocationSample": EVENT + "weight:long",
    "jdk.ObjectAllocationInNewTLAB": EVENT + "tlabSize:long",
    "jdk.JavaMonitorEnter": EVENT + "duration:long",
}
WALK, CUT, LAMBDA, ODD = 1, 2, 3, 1 << 63


class Chunk:
    """Its clock ticks once a microsecond."""

    types = TYPES

    def __init__(self, first_id: int = 20, second: int = 0) -> None:
        self.ids = {name: first_id + i for i, name in enumerate(self.types)}
        self.second = second

    def metadata(self) -> bytes:
        words: Dict[str, int] = {}

        def element(tag: str, attributes: Dict[str, str], children: Sequence[bytes] = ()) -> bytes:
            texts = [tag] + [text for pair in attributes.items() for text in pair]
            first, *rest = [words.setdefault(text, len(words)) for text in texts]
            return integers(first, len(attributes), *rest, len(children)) + b"".join(children)

        def field(text: str) -> bytes:
            name, kind = text.split(":")
            attributes = {"name": name, "class": str(self.ids[kind.lstrip("*[]")])}
            attributes.update({"*": {"constantPool": "true"}, "[": {"dimension": "1"}}.get(kind[0], {}))
            return element("field", attributes)

        classes = [
            element("class", {"name": name, "id": str(self.ids[name])}, list(map(field, fields.split())))
            for name, fields in self.types.items()
        ]
        root = element("root", {}, [element("metadata", {}, classes)])
        return record(0, integers(0, 0, 1, len(words)) + b"".join(map(utf8, words)) + root)

    def pool(self, name: str, entries: Dict[int, bytes]) -> bytes:
        body = b"".join(integer(key) + value for key, value in entries.items())
        return record(1, integers(0, 0, 0, 0, 1, self.ids[name], len(entries)) + body)

    def trace(self, truncated: bool, *methods: int) -> bytes:
        return integers(truncated, len(methods)) + b"".join(integers(m, 7) for m in methods)

    def pools(self) -> bytes:
        names = [utf8("main"), b"\2\11", utf8("lambda"), utf16("a;\U0001d400"), b"\5\3f\xfcr"]
        methods = {i: b"\1" + name + bytes([i == 3]) for i, name in enumerate(names, 1)}
        traces = {
            WALK: self.trace(False, 2, 1),
            CUT: self.trace(True, 2),
            LAMBDA: self.trace(False, 2, 3, 1),
            ODD: self.trace(False, 5, 4),
        }
        return (
            self.pool("Unused", {1: bytes(8) + integers(1, 1, 1)})
            + self.pool("Trace", traces)
            + self.pool("Method", methods)
            + self.pool("Class", {1: b"\1"})
            + self.pool("Symbol", {1: utf8("org/demo/App")})
            + self.pool("java.lang.String", {9: utf8("walk")})
            + self.pool("Thread", {1: utf8("main") + b"\x41", 2: utf8("worker") + b"\x42"})
        )

    def event(self, name: str, trace: int, *weight: int, time: int = 0, thread: int = 1) -> bytes:
        return record(self.ids["jdk." + name], integers(500 + time, thread, trace, *weight))

    def cpu(self, trace: int, time: int = 0, thread: int = 1) -> bytes:
        return self.event("ExecutionSample", trace, time=time, thread=thread)

    def wrap(self, body: bytes, state: int = 0) -> bytes:
        start = (1_000_000 + self.second) * 10**9
        numbers = (68 + len(body), 0, 68, start, 10**9, 500, 10**6)
        return b"FLR\0" + struct.pack(">HH7Q4B", 2, 1, *numbers, state, 0, 0, 3) + body

    def of(self, *events: bytes) -> bytes:
        """Samples precede what they refer to, as most do in a real recording."""
        return self.wrap(b"".join(events) + self.metadata() + self.pools())


class AsyncChunk(Chunk):
    """As async-profiler writes it. Its one stack goes from Java through C and C++ into the kernel."""

    STATES = ["DEFAULT", "RUNNABLE", "SLEEPING"]
    SAMPLE = "startTime:long sampledThread:*Thread stackTrace:*Trace state:*State"
    types = {
        **TYPES,
        "State": "name:java.lang.String",
        "FrameType": "description:java.lang.String",
        "Class": "name:java.lang.String",
        "Method": "type:*Class name:java.lang.String descriptor:java.lang.String",
        "Frame": "method:*Method type:*FrameType",
        "jdk.ExecutionSample": SAMPLE,
        "profiler.WallClockSample": SAMPLE + " samples:long",
        "jdk.ThreadPark": EVENT + "duration:long",
        "profiler.Malloc": EVENT + "size:long",
        "profiler.Free": EVENT,
        "jdk.CPULoad": "startTime:long",
    }
    FRAMES = [
        ("", "schedule", "(Lk;)L;", "Kernel"),
        ("libjvm.so", "os::sleep", "()L;", "C++"),
        ("launcher", "nap", "()L;", "Native"),
        ("demo/App", "nap0", "()V", "Native"),
    ]

    def pools(self) -> bytes:
        frames = list(enumerate(self.FRAMES))
        return (
            self.pool("State", {i: utf8("STATE_" + name) for i, name in enumerate(self.STATES)})
            + self.pool("FrameType", {i: utf8(f[3]) for i, f in frames})
            + self.pool("Class", {i: utf8(f[0]) for i, f in frames})
            + self.pool("Method", {i: integer(i) + utf8(f[1]) + utf8(f[2]) for i, f in frames})
            + self.pool("Trace", {1: integers(0, len(frames)) + b"".join(integers(i, i) for i, _ in frames)})
        )

    def other(self, name: str, *fields: int) -> bytes:
        return record(self.ids[name], integers(500, 0, 1, *fields))

    def samples(self, *states: str) -> bytes:
        return b"".join(self.other("jdk.ExecutionSample", self.STATES.index(s)) for s in states)


class JvmChunk(AsyncChunk):
    types = {**AsyncChunk.types, "jdk.NativeMethodSample": AsyncChunk.SAMPLE}


A = AsyncChunk()
C = Chunk()
MAIN_WALK = "org.demo.App.main;org.demo.App.walk"


class Jfr(EventsTest):
    def stacks(self, trace: int) -> List[str]:
        return self.fold(C.of(C.cpu(trace)))

    def test_hidden_methods_are_left_out(self) -> None:
        self.assertEqual(self.fold(C.of(C.cpu(WALK), C.cpu(LAMBDA))), [MAIN_WALK + " 2"])

    def test_lines_are_in_the_file_of_the_class(self) -> None:
        rows = json.loads(self.output("top", "--lines", "--json", stdin=C.of(C.cpu(LAMBDA))))["lines"]
        self.assertEqual(
            [(row["function"], row["file"], row["line"]) for row in rows],
            [("org.demo.App." + name, "org/demo/App.java", 7) for name in ("walk", "main")],
        )

    def test_times_are_by_the_wall_clock(self) -> None:
        self.env["TZ"] = "UTC"
        info = json.loads(self.output("info", "--json", stdin=C.of(C.cpu(WALK, time=500))))
        self.assertEqual(info["start_time"], "1970-01-12T13:46:40.000500+00:00")

    def test_cut_stacks_share_a_root(self) -> None:
        self.assertEqual(self.stacks(CUT), ["[truncated];org.demo.App.walk 1"])

    def test_encodings_of_strings_and_a_nine_byte_key(self) -> None:
        self.assertEqual(self.stacks(ODD), ["org.demo.App.a:\U0001d400;org.demo.App.für 1"])

    def test_sample_without_a_stack_is_kept(self) -> None:
        self.assertEqual(self.stacks(0), ["[unknown] 1"])

    def test_events_are_kept_apart(self) -> None:
        recording = C.of(
            C.event("JavaMonitorEnter", WALK, 25),
            C.event("ObjectAllocationSample", WALK, 4096),
            C.cpu(WALK),
        )
        self.assertEqual(self.fold(recording), [MAIN_WALK + " 1"])
        for event, unit, weight in ("alloc", "bytes", 4096), ("lock", "nanoseconds", 25_000):
            info = json.loads(self.output("info", "--json", "--event", event, stdin=recording))
            self.assertEqual((info["unit"], info["weight"], info["samples"]), (unit, weight, 1))

    def test_allocation_is_not_counted_twice(self) -> None:
        older = C.event("ObjectAllocationInNewTLAB", WALK, 500)
        newer = C.event("ObjectAllocationSample", WALK, 600)
        self.assertEqual(self.fold(C.of(older)), [MAIN_WALK + " 500"])
        self.assertEqual(self.fold(C.of(older, newer)), [MAIN_WALK + " 600"])

    def test_threads(self) -> None:
        recording = C.of(C.cpu(CUT), C.cpu(WALK, thread=2))
        self.assertEqual(self.fold(recording, "--thread", "worker .*/66"), [MAIN_WALK + " 1"])

    def test_chunks_have_their_own_types_and_clocks(self) -> None:
        later = Chunk(first_id=200, second=1)
        recording = C.of(C.cpu(CUT)) + later.of(later.cpu(CUT), later.cpu(WALK, time=500_000))
        self.assertEqual(self.fold(recording)[0], "[truncated];org.demo.App.walk 2")
        self.assertEqual(self.fold(recording, "--time", "1.4-1.6"), [MAIN_WALK + " 1"])

    def test_cut_off(self) -> None:
        whole = C.of(C.cpu(WALK))
        in_order = C.wrap(C.metadata() + C.pools() + C.cpu(WALK) + C.cpu(99) + C.cpu(CUT))
        unfinished = C.wrap(C.metadata() + C.pools(), state=3) + C.cpu(WALK)
        for recording in whole + whole[:30], whole + whole[:100], in_order[:-1], unfinished:
            result = self.ncflame("fold", stdin=recording)
            self.assertEqual((result.status, result.out), (0, MAIN_WALK + " 1\n"))
            self.assertIn("cut off", result.err)

    def test_damage_is_located(self) -> None:
        deep = C.pool("Trace", {9: C.trace(False, *[1] * 65_537)}) + C.cpu(9)
        for recording, cause in [
            (C.of(b"\0"), "byte 68: an event has the impossible size 0"),
            (C.of(C.pool("Symbol", {5: b"\7"})), "unknown encoding 7"),
            (C.of(C.pool("Symbol", {5: b"\3\x7f"})), "a length of 127"),
            (C.of(C.pool("Loop", {1: b""})), "nested deeper"),
            (C.of(C.pool("Hollows", {1: integer(1 << 60)})), "is empty"),
            (C.of(deep), "65,536 frames"),
            (C.wrap(C.cpu(WALK)), "no metadata"),
            (C.wrap(record(0, integers(0, 0, 1, 0, 4))), "names string 4"),
            (C.of() + bytes(100), "does not start with 'FLR'"),
            (b"FLR\0\0\0\0\11" + bytes(100), "version 0.9"),
        ]:
            with self.subTest(cause):
                self.assert_fails(self.ncflame("fold", stdin=recording), "JFR data, byte ", cause)

    def test_a_long_name_cannot_multiply_the_input(self) -> None:
        keys = range(100, 1100)
        recording = C.of(
            C.pool("Symbol", {1: utf8("x" * 100_000)}),
            C.pool("Method", {key: b"\1" + utf8(str(key)) + b"\0" for key in keys}),
            C.pool("Trace", {9: C.trace(False, *keys)}),
            C.cpu(9),
        )
        self.assert_fails(self.ncflame("fold", stdin=recording), "out of all proportion")


class AsyncProfiler(EventsTest):
    def shown(self, recording: bytes, *options: str) -> Tuple[str, int, int]:
        info = json.loads(self.ncflame("info", "--json", *options, stdin=recording).out)
        return info["event"], info["weight"], info["samples"]

    def test_cpu_and_wall_clock_are_kept_apart(self) -> None:
        recording = A.of(A.samples("RUNNABLE", "SLEEPING", "DEFAULT", "SLEEPING"))
        self.assertEqual(self.shown(recording), ("cpu", 1, 1))
        self.assertEqual(self.shown(recording, "--event", "wall"), ("wall", 3, 3))

    def test_runnable_is_cpu_unless_any_chunk_has_another_state(self) -> None:
        busy = A.of(A.samples("RUNNABLE", "RUNNABLE"))
        idle = A.of(A.samples("SLEEPING"))
        self.assertEqual(self.shown(busy), ("cpu", 2, 2))
        self.assertEqual(self.shown(busy + idle + busy), ("wall", 5, 5))

    def test_batched_samples(self) -> None:
        batches = A.other("profiler.WallClockSample", 1, 1) + A.other("profiler.WallClockSample", 2, 40)
        self.assertEqual(self.shown(A.of(batches)), ("wall", 41, 41))

    def test_parks_are_locks(self) -> None:
        waits = A.other("jdk.ThreadPark", 5) + A.other("jdk.JavaMonitorEnter", 2)
        self.assertEqual(self.shown(A.of(waits)), ("lock", 7000, 2))

    def test_the_jvm_records_idle_parks_and_only_running_threads(self) -> None:
        jvm = JvmChunk()
        waits = jvm.other("jdk.ThreadPark", 5) + jvm.other("jdk.JavaMonitorEnter", 2)
        recording = jvm.of(waits, jvm.samples("RUNNABLE")) + A.of(A.samples("SLEEPING"))
        for expected in ("cpu", 1, 1), ("lock", 2000, 1), ("park", 5000, 1):
            self.assertEqual(self.shown(recording, "--event", expected[0]), expected)

    def test_native_memory(self) -> None:
        recording = A.of(A.other("profiler.Malloc", 48), A.other("profiler.Free"))
        self.assertEqual(self.shown(recording), ("malloc", 48, 1))

    def test_native_frames_have_modules(self) -> None:
        recording = A.of(A.samples("DEFAULT"))
        self.assertEqual(self.fold(recording, "--kernel"), ["demo.App.nap0;nap;os::sleep;schedule_[k] 1"])
        self.assertIn(";[launcher];[libjvm.so];", self.fold(recording, "--by-module")[0])

    def test_events_that_are_not_read_are_named(self) -> None:
        recording = A.of(A.other("jdk.CPULoad") * 2, A.other("profiler.Free"))
        self.assert_fails(self.ncflame("fold", stdin=recording), "holds profiler.Free, jdk.CPULoad;")
