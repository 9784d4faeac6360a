"""Boots the guest and runs the cases of all test_*.py in it. tests/board/run.sh starts this."""

import importlib
import sys
import unittest
from pathlib import Path
from typing import List

from board.guest import BoardTest, Guest
from harness import tap


def main(kernel: str, initramfs: str, patterns: List[str]) -> int:
    suite = unittest.TestSuite(
        unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(f"board.{path.stem}"))
        for path in sorted(Path(__file__).parent.glob("test_*.py"))
    )
    cases = [c for c in tap.cases_of(suite) if any(p in c.id() for p in patterns or [""])]
    guest = BoardTest.guest = Guest(kernel, initramfs)
    try:
        guest.read_field()
        print(guest.run("uname -srm").out, end="")
        passed = sum(tap.run(number, case) for number, case in enumerate(cases, 1))
    finally:
        guest.close()
    print(f"{passed} passed, {len(cases) - passed} failed")
    return 0 if cases and passed == len(cases) else 1


sys.exit(main(sys.argv[1], sys.argv[2], sys.argv[3:]))
