"""How perf.data holds its records: files, streams, folders, compression, and damage to them."""

import gzip
import os
import random
import subprocess
from typing import List

from harness import perf_data as perf
from harness.native import MAIN, REST, WORK, MadeUpTest
from harness.perf_data import Event, Feature, Field, Recording, Type, halves, record, words
from harness.profiles import perf_sample

TWO_STACKS = ["app;main;rest 2", "app;main;work 3"]
CUT_WARNING = "cut off; the samples before that are loaded"


def two_stacks(*events: Event) -> Recording:
    recording = MadeUpTest.start(*events)
    recording.sample(WORK, MAIN, period=3)
    recording.sample(REST, MAIN, period=2)
    return recording


def patched(content: bytes, offset: int, new: bytes) -> bytes:
    return content[:offset] + new + content[offset + len(new) :]


class Layouts(MadeUpTest):
    def assert_every_route(self, content: bytes) -> None:
        self.assertEqual(self.output("fold", self.write("in", content)).splitlines(), TWO_STACKS)
        self.assertEqual(self.fold(content), TWO_STACKS)

    def test_files_and_streams_need_no_perf(self) -> None:
        self.env["PATH"] = str(self.folder)
        self.assert_every_route(two_stacks().file())
        self.assert_every_route(two_stacks().stream())

    def test_a_stream_may_name_its_events_before_it_lists_them(self) -> None:
        fields = perf.USUAL | Field.IDENTIFIER
        probe = Event("probe:open", type=2, config=300, fields=fields, ids=(2,))
        recording = two_stacks(Event("ticks", fields=fields), probe)
        recording.sample(WORK, MAIN, id=2)
        names = record(Type.FEATURE, words(Feature.EVENT_DESC) + recording.features.pop(Feature.EVENT_DESC))
        stream = recording.stream()
        self.assertEqual(self.info(stream[:16] + names + stream[16:])["events"], ["ticks", "probe:open"])

    def test_gzip_of_each(self) -> None:
        self.assert_every_route(gzip.compress(two_stacks().file()))
        self.assert_every_route(gzip.compress(two_stacks().stream()))

    def test_attributes_of_every_size(self) -> None:
        for size in [64, 72, 80, 96, 104, 112, 120, 136, 256]:
            with self.subTest(size=size):
                self.assert_folds(two_stacks(Event(size=size)), TWO_STACKS)

    def test_unknown_and_unaligned_records_are_skipped(self) -> None:
        recording = two_stacks()
        recording.records[3:3] = [record(40, b"abc"), record(200, bytes(5))]
        self.assert_folds(recording, TWO_STACKS)

    def test_payloads_beyond_a_record_are_skipped(self) -> None:
        recording = two_stacks()
        payload = recording.records[-1] * 5000  # longer than a block that is read at once
        recording.records.insert(3, record(Type.TRACING_DATA, halves(len(payload), 0)) + payload)
        recording.records.insert(3, record(Type.AUXTRACE, words(len(payload), 0, 0, 0)) + payload)
        self.assert_folds(recording, TWO_STACKS)

    def test_a_large_file_without_rounds_is_sorted_whole(self) -> None:
        recording = self.start(Event(fields=perf.DWARF, registers=0xFF0FFF, stack_size=60_000))
        recording.sample(perf.KERNEL, 1, perf.USER, WORK, stack=bytes(60_000), time=20)
        recording.records += recording.records[-1:] * 399  # more than is kept in memory
        recording.comm("early", time=10)
        self.assert_folds(recording, ["early;work;[unknown] 400"])


class Folders(MadeUpTest):
    """`perf record --threads`."""

    def setUp(self) -> None:
        super().setUp()
        recording = self.start()
        recording.features[Feature.DIR_FORMAT] = words(1)
        self.place("out/data", recording.file())
        for number, times in enumerate([[10, 40], [20, 50], []]):
            recording.records.clear()
            for time in times:
                recording.sample(WORK, time=time, period=time)
                recording.end_round()
                recording.end_round()
            if not times:
                recording.comm("renamed", time=30)
            self.write(f"out/data.{number}", b"".join(recording.records))

    def test_the_parts_are_merged_by_time(self) -> None:
        for name in ["out", "out/", "out/data"]:
            self.assertEqual(self.output("fold", name), "app;work 30\nrenamed;work 90\n")

    def test_a_cut_part_leaves_the_others_whole(self) -> None:
        os.truncate(self.folder / "out/data.0", (self.folder / "out/data.0").stat().st_size - 20)
        result = self.ncflame("fold", "out")
        self.assertEqual(result[:2], (0, "app;work 30\nrenamed;work 50\n"))
        self.assertIn(CUT_WARNING, result.err)

    def test_a_missing_part_is_named(self) -> None:
        (self.folder / "out/data.1").unlink()
        result = self.ncflame("fold", "out")
        self.assertEqual(result[:2], (0, "app;work 10\nrenamed;work 40\n"))
        self.assertIn("data.1 is missing", result.err)

    def test_the_header_alone_asks_for_the_folder(self) -> None:
        result = self.ncflame("fold", stdin=(self.folder / "out/data").read_bytes())
        self.assert_fails(result, "data.0", "name the folder")


class Compressed(MadeUpTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("zstd")
        self.need("zstd")

    def compress(self, records: List[bytes], kind: Type, size: int, cut: int = 0) -> List[bytes]:
        """Makes several frames, which like the records outside end within those inside."""
        data = b"".join(records)
        step = max(100, len(data) // 3)
        frames = [data[: len(data) - cut][at : at + step] for at in range(0, len(data), step)]
        zstd = b"".join(subprocess.check_output(["zstd", "-c"], input=frame) for frame in frames)
        return perf.compressed_records(kind, zstd, size)

    def test_inner_records_straddle_outer_ones(self) -> None:
        for kind in [Type.COMPRESSED, Type.COMPRESSED2]:
            for size in [1, 13, 60_000]:
                recording = two_stacks()
                outer = self.compress(recording.records, kind, size)
                recording.records = [each + record(Type.FINISHED_ROUND) for each in outer]
                with self.subTest(kind=kind, size=size):
                    self.assert_folds(recording, TWO_STACKS)

    def test_one_record_may_hold_megabytes(self) -> None:
        recording = self.start()
        recording.sample(WORK)
        recording.records[2:] = self.compress(recording.records[2:] * 50_000, Type.COMPRESSED, 9999)
        self.assert_folds(recording, ["app;work 50000"])

    def assert_first_sample_only(self, recording: Recording, phrase: str) -> None:
        for content in [recording.file(), recording.stream()]:
            result = self.ncflame("fold", stdin=content)
            self.assertEqual(result[:2], (0, "app;main;work 3\n"))
            self.assertIn(phrase, result.err)

    def test_an_unfinished_inner_record(self) -> None:
        recording = two_stacks()
        recording.records = self.compress(recording.records, Type.COMPRESSED, 50, cut=5)
        self.assert_first_sample_only(recording, CUT_WARNING)

    def test_bytes_that_are_not_zstd(self) -> None:
        recording = two_stacks()
        recording.records.insert(3, record(Type.COMPRESSED, b"not zstd"))
        self.assert_first_sample_only(recording, "cannot be decompressed")

    def test_a_length_beyond_the_record(self) -> None:
        recording = two_stacks()
        recording.records.insert(3, record(Type.COMPRESSED2, words(9, 0)))
        self.assert_first_sample_only(recording, "longer than its size")


class Cuts(MadeUpTest):
    def setUp(self) -> None:
        super().setUp()
        self.recording = self.start()
        for _ in range(4):
            self.recording.sample(WORK, MAIN)
        self.samples = self.recording.records[2:]

    def assert_cut_at(self, content: bytes, end: int) -> None:
        whole = sum(sample in content[:end] for sample in self.samples)
        result = self.ncflame("fold", self.write("cut", content[:end]))
        if whole == 0:
            self.assert_fails(result, "cut off before the first sample")
            return
        self.assertEqual(result[:2], (0, f"app;main;work {whole}\n"))
        self.assertIn(CUT_WARNING, result.err)

    def test_a_file_cut_anywhere(self) -> None:
        content = self.recording.file()
        edges = [content.index(each) + len(each) + k for each in self.samples for k in (-1, 0)]
        for end in [8, 16, *edges, len(content) - 1, *range(9, len(content), 19)]:
            with self.subTest(end=end):
                self.assert_cut_at(content, end)

    def test_a_stream_cut_within_any_sample(self) -> None:
        content = self.recording.stream()
        for sample in self.samples:
            for extra in [1, 7, 8, 9, len(sample) - 1]:
                with self.subTest(start=content.index(sample), extra=extra):
                    self.assert_cut_at(content, content.index(sample) + extra)

    def test_a_killed_recorder(self) -> None:
        content = patched(self.recording.file(), 48, words(0))
        end = content.index(self.samples[-1]) + len(self.samples[-1])
        for length, count in [(end, 4), (end - 1, 3)]:
            result = self.ncflame("fold", self.write("killed", content[:length]))
            self.assertEqual(result[:2], (0, f"app;main;work {count}\n"))
            self.assertIn("was killed or is still running", result.err)

    def test_cut_gzip(self) -> None:
        for content in [self.recording.file(), self.recording.stream()]:
            result = self.ncflame("fold", stdin=gzip.compress(content)[:-4])
            self.assertEqual(result[:2], (0, "app;main;work 4\n"))
            self.assertIn(CUT_WARNING, result.err)

    def test_strict_refuses_a_cut(self) -> None:
        result = self.ncflame("fold", "--strict", stdin=self.recording.file()[:-1])
        self.assert_fails(result, "cut off", "without --strict")


class Damage(MadeUpTest):
    def assert_stops_at(self, bad: bytes, phrase: str, event: Event = Event()) -> None:
        """What precedes the record is loaded, and the warning tells a byte within it."""
        recording = two_stacks(event)
        recording.records.insert(3, bad)
        for content in [recording.file(), recording.stream()]:
            result = self.ncflame("fold", stdin=content)
            self.assertEqual(result[:2], (0, "app;main;work 3\n"))
            self.assertIn(phrase, result.err)
            start = content.index(recording.records[2]) + len(recording.records[2])
            told = int(result.err.partition("byte ")[2].partition(":")[0])
            self.assertIn(told, range(start, start + len(bad) + 1))

    def test_a_record_shorter_than_its_header(self) -> None:
        for size in [0, 7]:
            self.assert_stops_at(halves(Type.SAMPLE, size << 16), "shorter than its own header")

    def test_a_chain_longer_than_its_record(self) -> None:
        for count in [2, 2**61, 2**64 - 1]:
            bad = record(Type.SAMPLE, words(0, 0, 0, 1, count, WORK))
            self.assert_stops_at(bad, "past the end")

    def test_a_stack_larger_than_its_room(self) -> None:
        event = Event(fields=perf.USUAL | Field.STACK_USER)
        bad = record(Type.SAMPLE, words(0, 0, 0, 1, 0, 8, 0, 9))
        self.assert_stops_at(bad, "larger than the room", event)

    def test_records_that_lack_fields(self) -> None:
        for kind in [Type.SAMPLE, Type.MMAP, Type.MMAP2, Type.LOST, Type.ATTR, Type.BUILD_ID]:
            with self.subTest(kind=kind):
                self.assert_stops_at(record(kind, words(1), perf.IN_USER), "past the end")

    def test_a_senseless_list_of_events(self) -> None:
        for offset, value in [(16, 0), (16, 16), (16, 2**63), (32, 0), (32, 2**64 - 1)]:
            content = patched(two_stacks().file(), offset, words(value))
            self.assert_fails(self.ncflame("fold", stdin=content), "list of events makes no sense")

    def test_sections_beyond_the_file(self) -> None:
        content = two_stacks().file()
        ids = perf.HEADER_SIZE + 8 + Event().size
        for offset in [24, 40, ids, ids + 8]:
            for value in [len(content), 2**64 - 8]:
                result = self.ncflame("fold", stdin=patched(content, offset, words(value)))
                self.assert_fails(result, "cut off before the first sample")

    def test_senseless_features_are_ignored(self) -> None:
        recording = two_stacks()
        for feature in [Feature.BUILD_ID, Feature.HOSTNAME, Feature.ARCH, Feature.EVENT_DESC]:
            recording.features[feature] = b"\xff" * 12
        self.assert_folds(recording, TWO_STACKS)

    def test_random_damage_never_crashes(self) -> None:
        dice = random.Random(1)
        self.env["PATH"] = str(self.folder)
        for content in [two_stacks().file(), two_stacks().stream()] * 30:
            damaged = patched(content, dice.randrange(16, len(content)), b"\xff")
            result = self.ncflame("fold", stdin=damaged)
            self.assertIn(result.status, (0, 1))
            self.assertTrue(result.out or result.err.startswith("ncflame: "))


class LeftToPerf(MadeUpTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("text", perf_sample("f", 5))
        script = '#!/bin/sh\ncat -- "$3" >received\ncat text'
        (self.folder / self.write("perf", script)).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"

    def assert_left(self, content: bytes, note: str) -> None:
        for name in [self.write("in", content), "-", self.write("in.gz", gzip.compress(content))]:
            result = self.ncflame("fold", name, stdin=content)
            self.assertEqual(result[:2], (0, "app;f 5\n"), result.err)
            self.assertIn(f"it holds {note}", result.err)
            self.assertEqual((self.folder / "received").read_bytes(), content)
            (self.folder / "received").unlink()

    def assert_both_left(self, recording: Recording, note: str) -> None:
        self.assert_left(recording.file(), note)
        self.assert_left(recording.stream(), note)

    def test_a_hardware_trace(self) -> None:
        recording = two_stacks()
        recording.features[Feature.AUXTRACE] = words(0)
        self.assert_left(recording.file(), "a hardware trace")
        recording = two_stacks()
        recording.records.insert(0, record(Type.AUXTRACE_INFO, words(1)))
        self.assert_both_left(recording, "a hardware trace")

    def test_lbr_stacks(self) -> None:
        event = Event(fields=perf.USUAL | Field.BRANCH_STACK, branch_fields=perf.BRANCH_CALL_STACK)
        self.assert_both_left(two_stacks(event), "LBR call stacks")

    def test_fields_of_the_future(self) -> None:
        self.assert_both_left(two_stacks(Event(fields=perf.USUAL | 1 << 40)), "fields of a kind")

    def test_stack_copies_of_another_processor(self) -> None:
        recording = two_stacks(Event(fields=perf.DWARF, registers=0xFFFF))
        recording.features[Feature.ARCH] = perf.string("armv7l")
        self.assert_both_left(recording, "stacks of a processor")

    def test_the_other_byte_order(self) -> None:
        self.assert_left(b"2ELIFREP" + (16).to_bytes(8, "big") + bytes(200), "another byte order")
