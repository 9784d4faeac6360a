"""The flame graph as text."""

import re
from typing import List

from harness.command import CommandTest
from harness.profiles import ROBOT, perf_sample


class Print(CommandTest):
    def graph(self, *options: str, profile: str = ROBOT) -> List[str]:
        """The rows that hold boxes, at one column for each percent."""
        text = self.output("print", "--width", "100", *options, stdin=profile)
        return [line for line in text.splitlines() if "▏" in line]

    def names(self, row: str) -> List[str]:
        return re.findall(r"▏(\w+)", row)

    def test_callees_stand_on_their_callers(self) -> None:
        self.assertEqual(
            [self.names(row) for row in self.graph()],
            [
                ["checksum"],
                ["resize", "decode", "walk"],
                ["frame", "plan", "checksum"],
                ["main", "worker"],
                ["robot"],
                ["all"],
            ],
        )

    def test_widths_are_true_to_the_column(self) -> None:
        edges = [[edge.start() for edge in re.finditer("▏", row)] for row in self.graph()]
        self.assertEqual(edges, [[40], [0, 40, 65], [0, 65, 80], [0, 80], [0], [0]])

    def test_inverted(self) -> None:
        self.assertEqual(self.graph("--inverted"), self.graph()[::-1])

    def test_order_by_name(self) -> None:
        self.assertEqual(self.names(self.graph("--order", "name")[1]), ["decode", "resize", "walk"])

    def test_self_changes_the_labels(self) -> None:
        self.assertIn("decode 25%", self.graph()[1])
        self.assertIn("decode 10%", self.graph("--self")[1])

    def test_reverse_starts_with_the_hot_functions(self) -> None:
        self.assertRegex(self.graph("--reverse")[-2], "^▏resize 40%.*▏checksum 35%")

    def test_zoom(self) -> None:
        rows = self.graph("--zoom", "robot;main;plan")
        self.assertEqual([self.names(row) for row in rows], [["walk"], ["plan"]])
        self.assert_fails(self.ncflame("print", "--zoom", "robot;nowhere", stdin=ROBOT), "nowhere")

    def test_search_counts_nested_matches_once(self) -> None:
        self.assertIn("45.0% of all", self.output("print", "--search", "decode|sum", stdin=ROBOT))

    def test_the_heading_gives_event_and_totals(self) -> None:
        profile = perf_sample("main", 1_500_000, event="cpu-clock") * 2
        heading = self.output("print", stdin=profile).splitlines()[0]
        for fact in ["stdin", "cpu-clock", "3.00 ms", "2 samples"]:
            self.assertIn(fact, heading)

    def test_no_line_is_wider_than_asked(self) -> None:
        for width in [20, 21, 37, 80, 333]:
            lines = self.output("print", "--width", str(width), stdin=ROBOT).splitlines()
            self.assertEqual(max(map(len, lines)), width)

    def test_browsing_prints_when_there_is_no_terminal(self) -> None:
        self.assertEqual(self.output(stdin=ROBOT), self.output("print", stdin=ROBOT))

    def test_ascii_on_request_and_in_the_c_locale(self) -> None:
        profile = ROBOT + "robot;größe 50\n"
        text = self.output("print", "--ascii", stdin=profile)
        self.assertTrue(text.isascii(), text)
        self.env["LANG"] = "C"
        self.assertEqual(self.output("print", stdin=profile), text)

    def test_control_characters_are_escaped(self) -> None:
        text = self.output("print", stdin="main;a\x1b[2Jb\x07\udcff 1\n")
        self.assertIn(r"a\x1b[2Jb\x07\xff", text)
        self.assertNotRegex(text, "[\x1b\x07\udcff]")
