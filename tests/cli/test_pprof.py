"""pprof profiles, binary and as `go tool pprof -raw` prints them."""

import gzip
import json
from typing import List, Sequence, Tuple, Union

from harness.events import EventsTest


def varint(value: int) -> bytes:
    value %= 1 << 64
    out = bytearray()
    while value >= 0x80:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes(out) + bytes([value])


def field(number: int, value: Union[int, bytes]) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def sample(locations: Sequence[int], *values: int) -> bytes:
    packed = [b"".join(map(varint, numbers)) for numbers in (locations, values)]
    return field(2, field(1, packed[0]) + field(2, packed[1]))


WORDS = ["", "samples", "count", "cpu", "nanoseconds", "/bin/app", "main", "walk", "mix", "a;b"]
WORDS += ["mi.|main", "mix", "("]
at = WORDS.index


def location(key: int, *functions: str) -> bytes:
    lines = b"".join(field(4, field(1, at(name))) for name in functions)
    return field(4, field(1, key) + field(2, 1) + field(3, 0x4000 + key % 16) + lines)


MAIN, MIX_IN_WALK, BARE, ODD = 1, 1 << 40, 3, 4
TYPES = b"".join(field(1, field(1, name) + field(2, name + 1)) for name in (1, 3))
TABLES = (
    field(3, field(1, 1) + field(5, at("/bin/app")))
    + location(MAIN, "main")
    + location(MIX_IN_WALK, "mix", "walk")
    + location(BARE)
    + location(ODD, "a;b")
    + b"".join(field(5, field(1, index) + field(2, index)) for index in range(6, 10))
)
STRINGS = b"".join(field(6, word.encode()) for word in WORDS)
SAMPLES = sample([MIX_IN_WALK, MAIN], 3, 30) + sample([BARE, MAIN], 1, 10)
STACKS = ["main;0x4003 10", "main;walk;mix 30"]


def profile(middle: bytes = SAMPLES) -> bytes:
    return TYPES + middle + TABLES + STRINGS


def lines_of(test: EventsTest, content: Union[str, bytes]) -> List[Tuple[str, int, int, int]]:
    rows = json.loads(test.ncflame("top", "--lines", "--json", stdin=content).out)["lines"]
    return [(row["file"], row["line"], row["self"], row["total"]) for row in rows if row["line"]]


class Binary(EventsTest):
    def test_last_type_is_the_default(self) -> None:
        self.assertEqual(self.fold(gzip.compress(profile())), STACKS)

    def test_every_type_is_an_event(self) -> None:
        self.assertEqual(
            self.fold(profile(), "--event", "samples"), ["main;0x4003 1", "main;walk;mix 3"]
        )

    def test_stated_default(self) -> None:
        self.assertIn("main;walk;mix 3", self.fold(profile() + field(14, at("samples"))))

    def test_what_info_tells(self) -> None:
        info = json.loads(self.ncflame("info", "--json", stdin=profile() + field(10, 2 * 10**9)).out)
        self.assertEqual((info["unit"], info["samples"], info["duration_s"]), ("nanoseconds", 4, 2))

    def test_mapping_is_the_module(self) -> None:
        self.assertEqual(self.fold(profile(), "--by-module"), ["[app] 40"])

    def test_lines_of_inlined_calls(self) -> None:
        functions = [(20, "mix", 3), (21, "walk", 9)]
        lines = b"".join(field(4, field(1, key) + field(2, line)) for key, _, line in functions)
        tables = field(4, field(1, 9) + lines) + b"".join(
            field(5, field(1, key) + field(2, at(name)) + field(4, len(WORDS)))
            for key, name, _ in functions
        )
        content = profile(sample([9], 1, 10) + tables) + field(6, b"a.go")
        self.assertEqual(lines_of(self, content), [("a.go", 3, 10, 10), ("a.go", 9, 0, 10)])

    def test_the_path_of_a_mapping_tells_whose_code_it_is(self) -> None:
        library = field(3, field(1, 2) + field(5, len(WORDS)))
        place = field(4, field(1, 9) + field(2, 2) + field(4, field(1, at("walk"))))
        content = profile(sample([9, MAIN], 1, 10) + library + place)
        for path, stack in [(b"/usr/lib/libz.so", "main 10"), (b"/srv/libz.so", "main;walk 10")]:
            self.assertEqual(self.fold(content + field(6, path), "--own-code"), [stack])

    def test_labels_of_other_producers(self) -> None:
        words = [b"thread name", b"thread id", b"end_timestamp_ns", b"cpu", b"state", b"blocked"]
        name, tid, time, cpu, state, blocked = range(len(WORDS), len(WORDS) + len(words))

        def labelled(thread: str, number: int) -> bytes:
            labels = [(name, 2, at(thread)), (tid, 3, number), (time, 3, number * 10**9)]
            labels += [(cpu, 3, number), (state, 2, blocked)]
            body = field(1, MAIN) + field(2, 1) + field(2, 10 * number)
            for key, kind, value in labels:
                body += field(3, field(1, key) + field(kind, value))
            return field(2, body)

        content = profile(labelled("walk", 1) + labelled("mix", 2))
        content += b"".join(field(6, word) for word in words)
        for choice in (["--thread", r"^mix \?/2$"], ["--time", "0.5-"], ["--cpu", "2"]):
            self.assertEqual(self.fold(content, *choice), ["main 20"])

    def test_any_order_and_unknown_fields(self) -> None:
        unknown = field(99, b"new") + varint(98 << 3 | 1) + bytes(8) + varint(97 << 3 | 5) + bytes(4)
        self.assertEqual(self.fold(unknown + STRINGS + TABLES + SAMPLES + TYPES), STACKS)

    def test_integers_that_are_not_packed(self) -> None:
        loose = field(2, field(1, ODD) + field(2, 1) + field(1, MAIN) + field(2, 7))
        self.assertEqual(self.fold(profile(loose)), ["main;a:b 7"])

    def test_sample_without_a_stack_keeps_its_weight(self) -> None:
        self.assertEqual(self.fold(profile(sample([], 1, 5))), ["[unknown] 5"])

    def test_negative_values_are_the_before_side(self) -> None:
        difference = profile(sample([MAIN], 2, 20) + sample([MAIN], -3, -30))
        self.assertEqual(self.fold(difference), ["main 30 20"])
        name = self.write("difference", difference)
        self.assert_fails(self.ncflame("fold", "--base", name, name), "cannot be the base")

    def test_naming_options_mark_kernel_and_jit_frames(self) -> None:
        for path, option, mark in [
            (b"[kernel.kallsyms]", "--kernel", "_[k]"),
            (b"/tmp/perf-7.map", "--jit", "_[j]"),
        ]:
            moved = profile().replace(field(6, b"/bin/app"), field(6, path))
            self.assertEqual(self.fold(moved), STACKS)
            self.assertIn(f"main{mark};walk{mark};mix{mark} 30", self.fold(moved, option))

    def test_frames_to_drop(self) -> None:
        drop = field(7, at("mi.|main"))
        self.assertEqual(self.fold(profile() + drop), ["main;0x4003 10", "main;walk 30"])
        self.assertEqual(self.fold(profile() + drop + field(8, at("mix"))), STACKS)

    def test_bad_pattern_drops_nothing(self) -> None:
        result = self.ncflame("fold", stdin=profile() + field(7, at("(")))
        self.assertEqual(result.out.splitlines(), STACKS)
        self.assertIn("not valid", result.err)

    def test_strings_far_beyond_the_head(self) -> None:
        self.assertIn("main;walk;mix 3000000", self.fold(profile(SAMPLES * 100_000)))

    def test_damage_is_located(self) -> None:
        for damage, cause in [
            (sample([9], 1, 1), "location 9, which is not defined"),
            (sample([MAIN], 1), "values number 1, but the sample types 2"),
            (field(5, field(1, 50) + field(2, 99)), "string 99"),
            (field(4, field(1, 50) + field(4, field(1, 77))), "function 77"),
            (location(MAIN), "location 1 is defined twice"),
            (field(2, b"\x0a\x7f\x01"), "a length of 127"),
            (field(2, b"\x08" + b"\xff" * 11), "longer than ten bytes"),
            (field(2, 5), "wire type 0 instead of 2"),
            (b"\x17", "unknown wire type 7"),
        ]:
            with self.subTest(cause):
                result = self.ncflame("fold", stdin=profile(SAMPLES + damage))
                self.assert_fails(result, "pprof data, byte ", cause)

    def test_cut_before_the_names(self) -> None:
        self.assert_fails(self.ncflame("fold", stdin=profile()[:-70]), "pprof", "cut off")

    def test_cut_among_the_samples_keeps_the_whole_ones(self) -> None:
        result = self.ncflame("fold", stdin=(STRINGS + TYPES + TABLES + SAMPLES)[:-2])
        self.assertEqual((result.status, result.out), (0, "main;walk;mix 30\n"))
        self.assertIn("cut off", result.err)
        self.assertNotIn("line 0", result.err)

    def test_inlining_cannot_multiply_the_input(self) -> None:
        deep = location(50, *["mix"] * 5000)
        result = self.ncflame("fold", stdin=profile(deep + sample([50] * 14, 1, 1)))
        self.assert_fails(result, "65,536 frames")
        result = self.ncflame("fold", stdin=profile(deep + sample([50] * 10, 1, 1) * 1000))
        self.assert_fails(result, "for each byte of input")


RAW = """\
PeriodType: space bytes
Period: 4096
Samples:
alloc_objects/count alloc_space/bytes[dflt] inuse_space/bytes
          2        640          0: 1 2
                bytes:[320] phase:[warm up]
          1         64         64: 3 4 2
Locations
     2: 0x4010 M=1 main.main app/main.go:9:2 s=7
     1: 0x4020 M=1 [F] Pool<int, 2>::take /my code/pool.h:4 s=0(_ZN4Pool4takeEv)
             main.fill app/main.go:20 s=0
     3: 0x7f30 M=2
     4: 0x7f40 M=2 (anonymous namespace)::grow :0 s=0
Mappings
1: 0x4000/0x5000/0x0 /bin/app  [FN]
2: 0x7000/0x8000/0x0 /lib/libc.so.6 12ab34 [FN][FL]
"""
RAW_STACKS = [
    "main.main;(anonymous namespace)::grow;0x7f30 64",
    "main.main;main.fill;Pool<int, 2>::take 640",
]


class Raw(EventsTest):
    def test_marked_default(self) -> None:
        self.assertEqual(self.fold(RAW), RAW_STACKS)

    def test_last_type_otherwise(self) -> None:
        self.assertEqual(self.fold(RAW.replace("[dflt]", "")), RAW_STACKS[:1])

    def test_lines(self) -> None:
        self.assertEqual(
            lines_of(self, RAW),
            [("/my code/pool.h", 4, 640, 640), ("app/main.go", 9, 0, 704), ("app/main.go", 20, 0, 640)],
        )

    def test_modules(self) -> None:
        self.assertEqual(self.fold(RAW, "--by-module"), ["[app] 640", "[app];[libc.so.6] 64"])

    def test_pasted_from_a_terminal(self) -> None:
        pasted = "$ go tool pprof -raw heap.pb.gz\n" + RAW.replace("\n", "  \r\n\r\n")
        self.assertEqual(self.fold(pasted), RAW_STACKS)

    def test_two_dumps_add_up(self) -> None:
        self.assertEqual(self.fold(RAW * 2)[1], "main.main;main.fill;Pool<int, 2>::take 1280")

    def test_cut_among_the_locations(self) -> None:
        result = self.ncflame("fold", stdin=RAW[: RAW.index("anonymous")])
        self.assertEqual(result.out.splitlines(), RAW_STACKS[1:])
        self.assertIn("cut off", result.err)

    def test_undefined_location(self) -> None:
        result = self.ncflame("fold", stdin=RAW.replace(": 1 2", ": 8 2"))
        self.assert_fails(result, "line 5", "location 8")

    def test_sample_with_too_few_values(self) -> None:
        result = self.ncflame("fold", "--strict", stdin=RAW.replace(" 640 ", " "))
        self.assert_fails(result, "line 5", "pprof-raw")


def one_sample(name: str, weight: int, unit: str = "nanoseconds", event: str = "cpu") -> bytes:
    strings = b"".join(field(6, word.encode()) for word in ["", event, unit, name])
    tables = field(4, field(1, 1) + field(4, field(1, 1))) + field(5, field(1, 1) + field(2, 3))
    return field(1, field(1, 1) + field(2, 2)) + sample([1], weight) + tables + strings


class Names(EventsTest):
    def test_symbols_are_demangled(self) -> None:
        self.need_part("iberty")
        for symbol, name in [
            ("_ZN5robot3Arm4liftEi", "robot::Arm::lift"),
            ("__ZN5robot4walkEv", "robot::walk"),
            ("_ZN5robot4walk17h0123456789abcdefE", "robot::walk"),
            ("_RNvCs1234_5robot4walk", "robot::walk"),
        ]:
            self.assertEqual(self.fold(one_sample(symbol, 1)), [name + " 1"])
            self.assertIn(f"main.main;{name};", self.fold(RAW.replace("main.fill", symbol))[1])

    def test_other_names_stay(self) -> None:
        for name in "_Zebra", "__Run", "camlList__map_12", "walk(int)":
            self.assertEqual(self.fold(one_sample(name, 1)), [name + " 1"])


class TimeUnits(EventsTest):
    def timed(self, weight: int, unit: str, event: str = "cpu") -> str:
        return self.write(f"{event}-{weight}-{unit}", one_sample("f", weight, unit, event))

    def test_one_unit_is_kept(self) -> None:
        files = self.timed(1000, "milliseconds"), self.timed(500, "milliseconds")
        info = json.loads(self.output("info", "--json", *files))
        self.assertEqual((info["unit"], info["weight"]), ("milliseconds", 1500))
        self.assertIn("1.50 s", self.output("info", *files))

    def test_inputs_meet_in_the_finest_unit(self) -> None:
        files = self.timed(2, "seconds"), self.timed(3, "ms"), self.timed(4, "microseconds")
        for order in files, files[::-1]:
            info = json.loads(self.output("info", "--json", *order))
            self.assertEqual((info["unit"], info["weight"]), ("microseconds", 2_003_004))

    def test_comparing(self) -> None:
        base = self.timed(3, "milliseconds")
        for other in self.timed(3_000_000, "nanoseconds"), self.timed(3_000_000, "ns", "wall"):
            self.assertEqual(self.ncflame("fold", "--base", base, other).out, "f 3000000 3000000\n")
        self.assertEqual(self.output("fold", "--base", base, self.timed(3, "ms")), "f 3 3\n")

    def test_types_that_never_meet_keep_their_units(self) -> None:
        name = self.write("raw", RAW.replace("/bytes[dflt]", "/ms[dflt]").replace("/bytes", "/ns"))
        self.assertIn("take 1280\n", self.ncflame("fold", name, name).out)

    def test_dumps_in_one_file_must_agree(self) -> None:
        text = RAW.replace("/bytes[", "/ms[") + RAW.replace("/bytes[", "/ns[")
        self.assert_fails(self.ncflame("fold", stdin=text), "in ms and then in ns")

    def test_what_cannot_be_converted(self) -> None:
        fine = self.timed(1, "nanoseconds")
        self.assert_fails(self.ncflame("fold", self.timed(10**10, "seconds"), fine), "2^63")
        self.assert_fails(self.ncflame("fold", self.timed(1, "bytes"), fine), "different units")
