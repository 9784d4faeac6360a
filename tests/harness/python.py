"""Python programs to record."""

import json
import os
import re
import sys
import textwrap
from collections import Counter
from typing import Dict, List

from harness.samplers import SamplerTest

# Ordinary users may not be able to run the one that runs the tests.
SYSTEM_PYTHON = "/usr/bin/python3" if os.path.exists("/usr/bin/python3") else sys.executable

UNNAMED = "[unknown Python functions]"

# Its line 5 is the hot one.
SPIN = """import time
def spin(ms):
    end = time.thread_time() + ms / 1000
    while time.thread_time() < end:
        sum(range(20000))
"""


def pythons() -> List[str]:
    """The system's, and those that NCFLAME_PYTHONS lists."""
    return [SYSTEM_PYTHON, *os.environ.get("NCFLAME_PYTHONS", "").split()]


class PythonTest(SamplerTest):
    python = SYSTEM_PYTHON

    def script(self, source: str, name: str = "app.py") -> str:
        return self.write(name, SPIN + textwrap.dedent(source))

    def run_script(self, source: str, *options: str) -> str:
        """Returns what ncflame said."""
        result = self.record(*options, "--", self.python, "-S", self.script(source))
        self.assertEqual(result.status, 0, result.err)
        return result.err

    def stacks(self, *options: str, path: str = "run.data") -> Dict[str, int]:
        """Without the process, the script's name, and the scopes that 3.11 adds to names."""
        found: Dict[str, int] = Counter()
        for row in self.ncflame("fold", "--no-comm", path, *options).out.splitlines():
            stack, weight = row.rsplit(" ", 1)
            found[re.sub(r" \(app.py\)|\b\w+\.(?=<)", "", stack)] += int(weight)
        return found

    def assert_has(self, pattern: str, least_ms: int, *options: str) -> None:
        stacks = self.stacks(*options)
        weight = sum(amount for stack, amount in stacks.items() if re.search(pattern, stack))
        self.assertGreater(weight, least_ms * 10**6, f"{pattern} in {stacks}")

    def hottest_line(self, path: str = "run.data") -> str:
        top = json.loads(self.ncflame("top", "--lines", "--own-code", "--json", path).out)
        return "{file}:{line}".format(**top["lines"][0])
