"""Runs the unittest cases of one file, or those whose names hold a pattern, and reports in TAP."""

import importlib.util
import signal
import sys
import unittest
from pathlib import Path
from typing import Iterator, List


def load(path: Path) -> unittest.TestSuite:
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return unittest.defaultTestLoader.loadTestsFromModule(module)


def cases_of(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases_of(test)
        else:
            yield test


def run(number: int, case: unittest.TestCase) -> bool:
    """Runs a case in a suite of its own, so that it depends on no other."""
    result = unittest.TestResult()
    unittest.TestSuite([case]).run(result)
    passed = result.wasSuccessful()
    name = case.id().partition(".")[2]
    skip = f" # SKIP {result.skipped[0][1]}" if passed and result.skipped else ""
    print(f"{'ok' if passed else 'not ok'} {number} - {name}{skip}")
    for part, trace in result.errors + result.failures:
        for line in f"{part}\n{trace}".splitlines():
            print("#", line.encode(errors="backslashreplace").decode())
    sys.stdout.flush()
    return passed


def main(path: str, patterns: List[str]) -> int:
    # A background job and nohup ignore these, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    cases = list(cases_of(load(Path(path))))
    if patterns:
        cases = [case for case in cases if any(pattern in case.id() for pattern in patterns)]
    if not cases:
        print("Bail out! There are no tests to run.")
        return 1
    print(f"1..{len(cases)}")
    outcomes = [run(number, case) for number, case in enumerate(cases, 1)]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
