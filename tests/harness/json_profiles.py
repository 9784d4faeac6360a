"""Small profiles in V8's and speedscope's JSON."""

from typing import Any, Dict, Sequence

Json = Dict[str, Any]


def node(key: int, name: str, url: str = "", line: int = 0, **more: Any) -> Json:
    """`line` counts from 1, as people do."""
    frame = {"functionName": name, "scriptId": "7", "url": url, "lineNumber": line - 1}
    return {"id": key, "callFrame": frame, **more}


APP = "file:///srv/my%20shop/app.js"
IDLE, MAIN, ROUTE, EMIT, CALLBACK, PARSE = range(2, 8)
TICKS = [{"line": 11, "ticks": 1}, {"line": 12, "ticks": 2}]
NODES = [
    node(1, "(root)", children=[IDLE, MAIN]),
    node(IDLE, "(idle)"),
    node(MAIN, "", APP, 1, children=[ROUTE]),
    node(ROUTE, "route", APP, 10, children=[EMIT, PARSE], positionTicks=TICKS),
    node(EMIT, "emit", "node:events", 400, children=[CALLBACK]),
    node(CALLBACK, "", APP, 20),
    node(PARSE, "parse", "/srv/my shop/node_modules/qs/lib/index.js", 5),
]


def cpuprofile(
    samples: Sequence[int] = (ROUTE, ROUTE, ROUTE, EMIT, CALLBACK, PARSE, IDLE, IDLE), **other: Any
) -> Json:
    """Each sample lasts a millisecond."""
    return {
        "nodes": NODES,
        "startTime": 5_000_000,
        "endTime": 5_000_000 + 1000 * (len(samples) + 1),
        "samples": list(samples),
        "timeDeltas": [1000] * len(samples),
        **other,
    }


FRAMES = [
    {"name": "main", "file": "/srv/job.py", "line": 30, "col": None},
    {"name": "work", "file": "/srv/job.py", "line": 11},
    {"name": "work", "file": "/srv/job.py", "line": 12},
    {"name": "dumps", "file": "/usr/lib/python3.11/json/__init__.py", "line": 231},
    {"name": "a"},
    {"name": "b"},
]


def sampled(samples: Sequence[Sequence[int]], weights: Sequence[float], **other: Any) -> Json:
    thread = {"type": "sampled", "name": "one", "unit": "nanoseconds"}
    return {**thread, "samples": samples, "weights": weights, **other}


def evented(events: str, **other: Any) -> Json:
    """An event such as "O4@1.5" opens frame 4 at that time."""
    listed = [
        {"type": event[0], "frame": int(event[1]), "at": float(event[3:])}
        for event in events.split()
    ]
    return {"type": "evented", "name": "one", "unit": "milliseconds", "events": listed, **other}


def speedscope(*profiles: Json) -> Json:
    schema = "https://www.speedscope.app/file-format-schema.json"
    return {"$schema": schema, "profiles": profiles, "shared": {"frames": FRAMES}}
