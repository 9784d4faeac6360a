"""Random perf text with all that an export must keep, and the means to compare two profiles."""

import gzip
import json
import random
from typing import Any, Dict, List

from harness.command import CommandTest

THREADS = [("app", "41/41"), ("io worker", "41/42"), ("app", "41/43"), ("other", "50/50")]
KERNEL = "[kernel.kallsyms]"

# A symbol, its module and its source file.
USER_CODE = [
    ("main", "/srv/app", "/src/main.c"),
    ("plan", "/srv/app", "/src/plan.c"),
    ("walk", "/srv/app", "/src/plan.c"),
    ("walk", "/srv/libmap.so", "/src/map.c"),
    ("clamp", "inlined", "/src/plan.h"),
    ("push_back", "/srv/app", "/usr/include/c++/12/vector"),
    ("inflate", "/usr/lib/libz.so.1", ""),
    ("[unknown]", "/usr/lib/libz.so.1", ""),
    ("[unknown]", "[unknown]", ""),
    ("Lorg/Job:::run", "/tmp/perf-41.map", ""),
    ("größe [kernel]", "/srv/app", ""),
]


def random_stack(rng: random.Random, *kernel: str) -> str:
    text = "".join(f"\tffffffff81000000 {name} ({KERNEL})\n" for name in kernel)
    for name, module, file in rng.choices(USER_CODE, k=rng.randint(0, 4)) + USER_CODE[:1]:
        text += f"\t          401a2b {name} ({module})\n"
        text += f"  {file}:{rng.randint(1, 3)}\n" if file else ""
    return text + "\n"


def random_recording(seed: int, steps: int = 150) -> str:
    """Threads that run, fault, wait and wake one another, with some samples lost."""
    rng = random.Random(seed)
    text = "# cmdline : perf record -g --switch-events ./app\n# perf version : 6.1\n"
    waiting = set()
    now = rng.choice([0, 100 * 10**9])
    for step in range(steps):
        comm, ids = thread = rng.choice(THREADS)
        head = f"{comm} {ids} [{rng.randrange(3):03}] {now // 10**9}.{now % 10**9:09}:"
        now += rng.randint(1, 20 * 10**6)
        action = rng.random() if step else 0
        if thread in waiting:
            waiting.remove(thread)
            text += f"{head} PERF_RECORD_SWITCH IN\n"
        elif action < 0.45:
            kernel = rng.choice([[], ["copy_page"]])
            text += f"{head} {rng.randint(1, 10**7)} cpu-clock:\n{random_stack(rng, *kernel)}"
        elif action < 0.55:
            text += f"{head} {rng.randint(1, 9)} page-faults:\n{random_stack(rng)}"
        elif action < 0.58:
            text += f"{head} PERF_RECORD_LOST lost {rng.randint(1, 9)}\n"
        elif action < 0.75 and waiting:
            tid = rng.choice(sorted(waiting))[1][-2:]
            text += f"{head} 1 sched:sched_waking: comm=app pid={tid} prio=120 target_cpu=000\n"
            text += random_stack(rng, "try_to_wake_up")
        else:
            waiting.add(thread)
            text += f"{head} 1 context-switches:\n{random_stack(rng, 'schedule', 'futex_wait')}"
            text += f"{head} PERF_RECORD_SWITCH OUT{rng.choice(['', '', ' preempt'])}\n"
    return text


class ExportTest(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.need_part("zlib")

    def succeed(self, *arguments: str) -> str:
        """The output of a run that may warn."""
        result = self.ncflame(*arguments)
        self.assertEqual(result.status, 0, result.err)
        return result.out

    def export(self, *arguments: str, name: str = "out.pb.gz") -> str:
        self.assertEqual(self.succeed("export", *arguments, "-o", name), "")
        return name

    def plain(self, name: str = "out.pb.gz") -> bytes:
        return gzip.decompress((self.folder / name).read_bytes())

    def info(self, *arguments: str) -> Dict[str, Any]:
        return json.loads(self.succeed("info", "--json", *arguments))

    def assert_alike(self, one: List[str], other: List[str], *commands: str) -> None:
        """Each command says the same, and something, with either list of arguments."""
        for command in commands:
            with self.subTest(command):
                said = [self.succeed(*command.split(), *more) for more in (one, other)]
                self.assertTrue(said[0])
                self.assertEqual(said[0], said[1])
