"""Programs whose allocations are known."""

from pathlib import Path
from typing import Dict

from harness.command import CommandTest
from harness.samplers import SamplerTest

MAPPER = Path(__file__).resolve().parent.parent / "bench" / "workload" / "mapper.c"
EVENTS = ["peak_space", "inuse_space", "alloc_space", "alloc_objects"]
MB = 10**6

PREAMBLE = """#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
"""


def build_mapper(test: CommandTest) -> None:
    built = test.execute(["cc", "-g", "-O2", "-o", "mapper", test.write("mapper.c", MAPPER.read_text())])
    test.assertEqual(built.status, 0, built.err)


class HeapTest(SamplerTest):
    def run_program(self, source: str, option: str = "--heap=1", *before: str) -> None:
        self.build("app", PREAMBLE + source)
        result = self.record(option, "--", *before, "./app")
        self.assertEqual(result.status, 0, result.err)

    def bytes_of(self, function: str, event: str = "inuse_space", *options: str) -> int:
        return self.weight(f";{function}(;|$)", "--event", event, *options)

    def totals(self, *options: str) -> Dict[str, int]:
        heap = self.facts(*options)["heap"]
        return {event: heap[event] for event in EVENTS}
