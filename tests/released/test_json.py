"""The keys of 1.0.0's JSON, and the types of their values. More keys may be added."""

import json
from typing import Any

from released.frozen import FrozenTest

# A shape is the types that a value may have, a dict of shapes, [the shape of each item], or [].
TEXT, COUNT, NUMBER, FLAG, NULL = (str,), (int,), (int, float), (bool,), (type(None),)

COUNTED = {"self": NUMBER, "total": NUMBER, "self_samples": COUNT, "total_samples": COUNT}
UNCOUNTED = {**COUNTED, "self_samples": NULL, "total_samples": NULL}
VERDICTS = {"verdict": TEXT, "self_verdict": TEXT, "total_verdict": TEXT}

PERF_FUNCTION = {"name": TEXT, "module": TEXT + NULL}
FOLDED_FUNCTION = {"name": TEXT, "module": NULL}
PERF_TOP = {"unit": TEXT, "event": TEXT, "total": NUMBER}
FOLDED_TOP = {"unit": NULL, "event": NULL, "total": NUMBER}
COMPARISON = {"base_total": NUMBER, "total_verdict": TEXT, "normalize": TEXT}

PERF_SIDE = {"samples": COUNT, "weight": NUMBER, "duration_s": NUMBER}
FOLDED_SIDE = {"samples": NULL, "weight": NUMBER, "duration_s": NULL}
INFO = {
    "format": TEXT,
    "estimated": FLAG,
    "filters": [{"filter": TEXT, "removed_share": NUMBER}],
    "kept_share": NUMBER,
    "skipped_lines": COUNT,
    "unknown_share": NUMBER,
}
PERF_INFO = {
    **INFO,
    **PERF_SIDE,
    "inputs": [{"name": TEXT, "format": TEXT, "command": TEXT, "version": TEXT, "base": FLAG}],
    "event": TEXT,
    "events": [TEXT],
    "unit": TEXT,
    "processes": COUNT,
    "threads": COUNT,
    "truncated_share": NUMBER,
    "warnings": [TEXT],
    "diagnostics": [
        {"kind": TEXT, "share": NUMBER + NULL, "finding": TEXT, "cause": TEXT, "remedy": TEXT}
    ],
}
FOLDED_INFO = {
    **INFO,
    **FOLDED_SIDE,
    "inputs": [{"name": TEXT, "format": TEXT, "command": NULL, "version": NULL, "base": FLAG}],
    "event": NULL,
    "events": [],
    "unit": NULL,
    "processes": NULL,
    "threads": NULL,
    "truncated_share": NULL,
    "warnings": (list,),
    "diagnostics": (list,),
}


class JsonTest(FrozenTest):
    def assert_shape(self, value: Any, shape: Any, place: str) -> None:
        if isinstance(shape, dict):
            self.assertIsInstance(value, dict, place)
            for key in shape:
                self.assertIn(key, value, place)
                self.assert_shape(value[key], shape[key], f"{place}.{key}")
        elif isinstance(shape, list):
            self.assertIsInstance(value, list, place)
            self.assertEqual(bool(value), bool(shape), f"whether {place} has items")
            for item in value:
                self.assert_shape(item, shape[0], f"{place}[]")
        else:
            self.assertIn(type(value), shape, place)

    def check(self, line: str, shape: Any) -> Any:
        value = json.loads(self.succeed(*line.split(), "--json"))
        self.assert_shape(value, shape, "JSON")
        return value


class Top(JsonTest):
    def test_perf(self) -> None:
        shape = {**PERF_TOP, "functions": [{**PERF_FUNCTION, **COUNTED}]}
        top = self.check("top robot.perf", shape)
        first = top["functions"][0]
        self.assertEqual((top["unit"], top["total"]), ("nanoseconds", 127000))
        self.assertEqual(
            (first["name"], first["module"], first["self"], first["self_samples"]),
            ("Arm::move", "robot", 65000, 2),
        )

    def test_folded(self) -> None:
        shape = {**FOLDED_TOP, "functions": [{**FOLDED_FUNCTION, **UNCOUNTED}]}
        first = self.check("top robot.folded", shape)["functions"][0]
        self.assertEqual((first["name"], first["self"], first["total"]), ("resize", 37.5, 40))

    def test_comparing_perf(self) -> None:
        function = {**PERF_FUNCTION, **VERDICTS, "before": COUNTED, "after": COUNTED}
        shape = {**PERF_TOP, **COMPARISON, "common_shift": NUMBER, "functions": [function]}
        self.check("top --base robot.perf robot.perf", shape)

    def test_comparing_folded(self) -> None:
        function = {**FOLDED_FUNCTION, **VERDICTS, "before": UNCOUNTED, "after": UNCOUNTED}
        shape = {**FOLDED_TOP, **COMPARISON, "common_shift": NULL, "functions": [function]}
        top = self.check("top --base before.folded after.folded", shape)
        plan = next(function for function in top["functions"] if function["name"] == "plan")
        self.assertEqual((top["base_total"], top["total"]), (4, 9))
        self.assertEqual((plan["before"]["self"], plan["after"]["self"]), (0, 4))


class Info(JsonTest):
    def test_perf(self) -> None:
        info = self.check("info --ignore walk robot.perf", PERF_INFO)
        self.assertEqual((info["samples"], info["weight"], info["duration_s"]), (6, 125000, 6))

    def test_folded(self) -> None:
        info = self.check("info --ignore plan robot.folded", FOLDED_INFO)
        self.assertEqual((info["weight"], info["kept_share"]), (85, 0.85))

    def test_comparing_perf(self) -> None:
        shape = {**PERF_INFO, "base": PERF_SIDE}
        self.check("info --ignore walk --base robot.perf robot.perf", shape)

    def test_comparing_folded(self) -> None:
        shape = {**FOLDED_INFO, "base": FOLDED_SIDE}
        info = self.check("info --ignore walk --base before.folded after.folded", shape)
        self.assertEqual((info["base"]["weight"], info["weight"]), (3, 9))
        self.assertEqual(
            {entry["name"]: entry["base"] for entry in info["inputs"]},
            {"before.folded": True, "after.folded": False},
        )
