"""The includes of the source follow doc/architecture.md. A module is a .c file with its .h."""

import re
import unittest
from pathlib import Path
from typing import Dict, List, Set

SOURCE = Path(__file__).resolve().parents[2] / "src"
FOLDERS = "base model symbols formats load record query layout render output tui cli gendoc".split()

Graph = Dict[str, Set[str]]


def read_includes() -> Graph:
    graph: Graph = {}
    for path in SOURCE.glob("*/**/*.[ch]"):
        module = str(path.relative_to(SOURCE).with_suffix(""))
        included = re.findall(r'^#\s*include "(.*)\.h"', path.read_text("utf-8"), re.MULTILINE)
        graph.setdefault(module, set()).update(set(included) - {module})
    return graph


def find_cycle(graph: Graph) -> List[str]:
    """Returns one cycle, with its first module again at the end; or nothing."""
    cleared: Set[str] = set()

    def follow(module: str, way: List[str]) -> List[str]:
        if module in way:
            return way[way.index(module) :] + [module]
        if module not in cleared:
            for included in sorted(graph.get(module, ())):
                cycle = follow(included, way + [module])
                if cycle:
                    return cycle
            cleared.add(module)
        return []

    return next(filter(None, (follow(module, []) for module in sorted(graph))), [])


def against_the_order(graph: Graph) -> List[str]:
    def rank(module: str) -> int:
        return FOLDERS.index(module.split("/")[0])

    return [f"{a} includes {b}" for a in sorted(graph) for b in graph[a] if rank(b) > rank(a)]


class Includes(unittest.TestCase):
    def test_no_modules_include_each_other(self) -> None:
        self.assertEqual(find_cycle(read_includes()), [])

    def test_a_folder_includes_only_from_those_before_it(self) -> None:
        self.assertEqual(against_the_order(read_includes()), [])

    def test_one_wrong_include_fails_both(self) -> None:
        graph = read_includes()
        graph["base/memory"].add("tui/browser")
        self.assertIn("tui/browser", find_cycle(graph))
        self.assertEqual(against_the_order(graph), ["base/memory includes tui/browser"])
