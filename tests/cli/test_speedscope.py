"""speedscope's JSON."""

import json
from typing import List

from harness.events import EventsTest
from harness.json_profiles import Json, evented, sampled, speedscope

WORK = sampled([[0, 1], [0, 2], [0, 2, 3]], [0.01, 0.02, 0.04], unit="seconds")
STACKS = [
    "main (job.py);work (job.py) 30000000",
    "main (job.py);work (job.py);dumps (json/__init__.py) 40000000",
]


class SpeedscopeTest(EventsTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("yajl")

    def stacks(self, profiles: List[Json], *options: str) -> List[str]:
        return self.fold(json.dumps(speedscope(*profiles)), *options)

    def info(self, profile: Json) -> str:
        return self.output("info", stdin=json.dumps(speedscope(profile)))


class Sampled(SpeedscopeTest):
    def test_one_profile_has_no_root(self) -> None:
        self.assertEqual(self.stacks([WORK]), STACKS)
        self.assertRegex(self.info(WORK), r"(?s)speedscope.*70.0 ms\nSamples +3\n")

    def test_keys_in_any_order_and_no_schema(self) -> None:
        whole = speedscope(dict(reversed(WORK.items())))
        for keys in [("shared", "profiles"), ("profiles", "shared")]:
            self.assertEqual(self.fold(json.dumps({key: whole[key] for key in keys})), STACKS)

    def test_each_profile_is_a_thread(self) -> None:
        profiles = [sampled([[4]], [1]), sampled([], []), sampled([[4, 5]], [2], name=None)]
        self.assertEqual(self.stacks(profiles), ["one;a 1", "profile 3;a;b 2"])
        self.assertEqual(self.stacks(profiles, "--no-comm"), ["a 1", "a;b 2"])
        self.assertEqual(self.stacks(profiles, "--thread", "one"), ["one;a 1"])

    def test_units_of_time_become_nanoseconds(self) -> None:
        units = ["nanoseconds", "microseconds", "milliseconds", "seconds"]
        profiles = [sampled([[4]], [2], unit=unit) for unit in units]
        self.assertEqual(self.stacks(profiles), ["one;a 2002002002"])

    def test_other_units_are_other_events(self) -> None:
        profiles = [sampled([[4]], [64], unit="bytes"), sampled([[5]], [2.5], unit="none")]
        self.assertEqual(self.stacks(profiles, "--event", "memory"), ["one;a 64"])
        self.assertEqual(self.stacks(profiles, "--event", "weight"), ["one;b 2.5"])

    def test_weights_of_one_are_samples(self) -> None:
        self.assertRegex(self.info(sampled([[4], [5]], [1, 1], unit="none")), "Unit +samples")
        self.assertNotRegex(self.info(sampled([[4], [5]], [1, 2], unit="none")), "Unit +samples")

    def test_a_sample_without_frames_is_kept(self) -> None:
        self.assertEqual(self.stacks([sampled([[], [4]], [1, 2])]), ["[no stack] 1", "a 2"])

    def test_lines(self) -> None:
        text = json.dumps(speedscope(WORK))
        rows = json.loads(self.output("top", "--lines", "--json", stdin=text))["lines"]
        found = {row["line"]: row["total"] for row in rows if row["file"] == "/srv/job.py"}
        self.assertEqual(found, {11: 1e7, 12: 6e7, 30: 7e7})

    def test_own_code(self) -> None:
        self.assertEqual(
            self.stacks([WORK], "--own-code"), ["main (job.py);work (job.py) 70000000"]
        )

    def test_threads_pair_whatever_their_ids(self) -> None:
        for name, key in [("before", 10), ("after", 20)]:
            names = [f'Thread {key} "a"', f'Process {key} Thread {key + 1} "b"']
            threads = [sampled([[4]], [key], name=thread) for thread in names]
            self.write(name, json.dumps(speedscope(*threads)))
        picture = self.ncflame("print", "--base", "before", "after").out
        self.assertIn('Process * Thread * "b"', picture)
        self.assertIn('Thread * "a"', picture)


class Evented(SpeedscopeTest):
    def test_the_time_between_events_is_the_open_stacks(self) -> None:
        profile = evented("O4@1 O5@1.5 C5@4 C4@5 O5@8 C5@9")
        self.assertEqual(self.stacks([profile]), ["a 1500000", "a;b 2500000", "b 1000000"])

    def test_a_range_cuts_a_long_call(self) -> None:
        (line,) = self.stacks([evented("O4@0 C4@1000")], "--time", "25%-50%")
        self.assertAlmostEqual(int(line.split()[1]), 250e6, delta=1e6)

    def test_without_a_unit(self) -> None:
        profile = evented("O4@0 O5@2 C5@3 C4@7", unit="none")
        self.assertEqual(self.stacks([profile]), ["a 6", "a;b 1"])


class Damage(SpeedscopeTest):
    def test_each_cause_is_named_with_its_place(self) -> None:
        for profile, phrase in [
            (evented("O4@0"), "the events end while frame 4 is still open"),
            (evented("C4@0"), "closes frame 4, but none is open"),
            (evented("O4@0 O5@1 C4@2 C5@3"), "frame 4 is closed before frame 5"),
            (evented("O4@2 C4@1"), "one at 1 follows one at 2"),
            (evented("X4@0"), 'a "type" of "O" or "C"'),
            (evented("O4@0 C4@1e300"), "event 1: a time is out of range"),
            (evented("O4@0 C4@1", samples=[[4]], weights=[1]), "both events and samples"),
            (sampled([[4], [6]], [1, 1]), "profile 1, sample 2: there is no frame 6"),
            (sampled([[4], [5]], [1]), "1 weight for 2 samples"),
            (sampled([[4]], [-1]), "a weight is negative"),
            (sampled([[4]], [1e30]), "limit of 2^63"),
            (sampled([[4]], [1], unit="furlongs"), '"unit" must be'),
            (sampled([[4] * 65537], [1]), "65,536 frames"),
        ]:
            result = self.ncflame("fold", stdin=json.dumps(speedscope(profile)))
            self.assert_fails(result, phrase)
            self.assertRegex(result.err, r"speedscope profile(, byte| 1, \w+) \d+: ")

    def test_a_cut(self) -> None:
        result = self.ncflame("fold", stdin=json.dumps(speedscope(WORK))[:150])
        self.assert_fails(result, "speedscope profile, byte 150: cut off")
