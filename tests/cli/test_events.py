"""Which events are shown, added and compared."""

import json

from harness.command import CommandTest
from harness.profiles import perf_sample


def samples(*events):
    """One sample of each event, in a function of its own, with the weights 1, 10, 100 and so on."""
    return "".join(perf_sample(f"f{i}", 10**i, event=event) for i, event in enumerate(events))


class Events(CommandTest):
    def total(self, profile, *options):
        result = self.ncflame("info", "--json", *options, stdin=profile)
        self.assertEqual(result.status, 0, result.err)
        return json.loads(result.out)["weight"]

    def test_kinds_of_core_are_added(self) -> None:
        for events in [
            ("cpu_atom/cycles/P", "cpu_core/cycles/P"),
            ("cpu_atom/cycles:Pu/", "cpu_core/cycles/uP"),
            ("cpu_atom/cycles/:u", "cpu_core/cpu-cycles/u"),
            ("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"),
            ("armv8_pmuv3_0/cpu_cycles/", "armv8_pmuv3_1/cpu_cycles/"),
            ("cpu_core/cycles,period=9/", "cpu_lowpower/cycles,period=7/"),
        ]:
            with self.subTest(events):
                self.assertEqual(self.fold(samples(*events)), ["app;f0 1", "app;f1 10"])

    def test_other_events_stay_apart(self) -> None:
        for events in [
            ("cpu_atom/cycles/", "cpu_core/instructions/"),
            ("cpu_atom/cycles/u", "cpu_core/cycles/k"),
            ("cpu_core/cycles/", "cpu_core/cycles/pp"),
            ("cycles", "cycles:ppp"),
            ("uncore_imc_0/cas_count_read/", "uncore_imc_1/cas_count_read/"),
            ("cpu_atom/event=0x3c/", "cpu_core/event=0x3c/"),
        ]:
            with self.subTest(events):
                self.assertEqual(self.total(samples(*events)), 1)

    def test_a_kind_of_core_or_all_can_be_named(self) -> None:
        profile = samples("faults", "cpu_atom/cycles/P", "cpu_core/cycles/P")
        self.assertEqual(self.total(profile, "--event", "cpu_core/cycles/P"), 100)
        self.assertEqual(self.total(profile, "--event", "cpu_atom/cycles/"), 10)
        self.assertEqual(self.total(profile, "--event", "cycles"), 110)

    def test_a_regression_on_the_second_kind_of_core_fails(self) -> None:
        def run(count):
            little = perf_sample("main;start", event="cpu_atom/cycles/") * 5
            return little + perf_sample("main;bake", event="cpu_core/cycles/") * count

        before, after = self.write("before", run(1000)), self.write("after", run(1500))
        self.assertEqual(self.ncflame("top", "--fail-above=10", "--base", before, after).status, 3)

    def test_precision_makes_no_other_event(self) -> None:
        for before, after in ("cpu-clock", "cpu-clock:ppp"), ("cycles:P", "cpu_core/cycles/"):
            files = "--base", self.write("a", samples(before)), self.write("b", samples(after))
            self.assertEqual(self.output("fold", *files), "app;f0 1 1\n")
        self.assertEqual(self.output("fold", "--event", "cycles", *files), "app;f0 1 1\n")
        self.write("a", samples("cycles:u"))
        self.assertIn("different events", self.ncflame("fold", *files).err)

    def test_every_command_tells_of_a_first_event_with_almost_no_samples(self) -> None:
        profile = perf_sample("a", event="faults") * 2 + perf_sample("b", event="cycles") * 98
        for command in "fold", "top", "svg", "print", "info":
            message = self.ncflame(command, stdin=profile).err
            self.assertIn("warning: stdin: faults has only 2 of 100 samples; --event cycles", message)
        self.assertEqual(self.fold(profile, "--event", "faults"), ["app;a 2"])


class OffCpuStamps(CommandTest):
    PROFILE = (
        perf_sample("early", time=100)
        + perf_sample("late", time=102)
        + "app 41/42 [000] 18446744069.414584:    5000000 offcpu-time: \n\t 1 sleep (/app)\n\n"
    )

    def test_they_are_no_times(self) -> None:
        info = json.loads(self.ncflame("info", "--json", stdin=self.PROFILE).out)
        self.assertEqual(info["duration_s"], 2)
        for options in ["--time", "50%-"], ["--window", "1"]:
            self.assertEqual(self.ncflame("fold", *options, stdin=self.PROFILE).out, "app;late 1\n")

    def test_their_event_is_in_nanoseconds_and_has_no_ranges(self) -> None:
        event = "--event", "offcpu-time"
        info = json.loads(self.output("info", "--json", *event, stdin=self.PROFILE))
        self.assertEqual((info["unit"], info["weight"]), ("nanoseconds", 5000000))
        result = self.ncflame("fold", *event, "--time", "0-1", stdin=self.PROFILE)
        self.assert_fails(result, "offcpu-time have no times")

    def test_the_longest_span_has_a_timeline(self) -> None:
        for end in 4611686018, 9223372035:
            profile = perf_sample("a", time=0) + perf_sample("b", time=1) + perf_sample("c", time=end)
            self.assertIn("seconds", self.output("print", "--view", "timeline", stdin=profile))
