"""Large made-up profiles with long Java and C++ names. Equal arguments give equal bytes."""

import random
from pathlib import Path
from typing import List, Tuple

Stack = Tuple[int, ...]

WORDS = """Account Batch Column Digest Entry Frame Graph Header Image Journal Key Ledger Matrix Node
Order Packet Queue Record Socket Table Update Vector Worker""".split()
ACTIONS = "build check copy drain emit fetch merge parse render scan sort submit".split()


def make_names(rng: random.Random, count: int) -> List[str]:
    def name(number: int) -> str:
        owner = "".join(rng.sample(WORDS, 3))
        method = f"{rng.choice(ACTIONS)}{number}"
        if number % 2:
            return f"com/example/{rng.choice(WORDS).lower()}/{owner}.{method}"
        return f"app::detail::{owner}<std::vector<{rng.choice(WORDS)}> >::{method}"

    return [name(number) for number in range(count)]


def make_stacks(rng: random.Random, nodes: int, names: int, depth: int) -> List[Stack]:
    """Each stack keeps most of an earlier one and adds frames, until the tree has about `nodes`."""

    def frames(count: int) -> Stack:
        return tuple(int(names * rng.random() ** 2) for _ in range(count))

    stacks = [frames(depth)]
    while nodes > 0:
        added = rng.randint(1, 12)
        kept = rng.choice(stacks)[: rng.randint(depth // 2, depth + depth // 4)]
        stacks.append(kept + frames(added))
        nodes -= added
    return stacks


def write_folded(path: Path, nodes: int) -> None:
    rng = random.Random(1)
    names = make_names(rng, max(nodes // 25, 100))
    lines = (";".join(names[i] for i in stack) for stack in make_stacks(rng, nodes, len(names), 60))
    with path.open("w", encoding="ascii") as out:
        for line in sorted(lines):
            out.write(f"{line} {int(rng.paretovariate(1.2))}\n")


def write_perf(path: Path, nodes: int, repeats: int) -> None:
    """Writes `repeats` samples for each distinct stack, on average."""
    rng = random.Random(2)
    names = make_names(rng, max(nodes // 25, 100))
    lines = [
        f"\t{0x400000 + i * 512:16x} {name}+{i % 200:#x} (/usr/lib/libpart{i % 20}.so)\n"
        for i, name in enumerate(names)
    ]
    stacks = make_stacks(rng, nodes, len(names), 36)
    texts = ["".join(lines[i] for i in reversed(stack)) for stack in stacks]
    samples = texts + [
        texts[int(len(texts) * rng.random() ** 3)] for _ in range((repeats - 1) * len(texts))
    ]
    rng.shuffle(samples)
    with path.open("w", encoding="ascii") as out:
        for number, text in enumerate(samples):
            header = f"server 700/{700 + number % 8} [{number % 4:03}] {50 + number / 1000:12.6f}:"
            out.write(f"{header} {1000000:10} cpu-clock: \n{text}\n")


def shuffle(path: Path, original: Path) -> None:
    lines = original.read_bytes().splitlines(keepends=True)
    random.Random(3).shuffle(lines)
    with path.open("wb") as out:
        out.writelines(lines)


def reweigh(path: Path, original: Path) -> None:
    """A partner for a comparison: other weights, and one stack in twenty gone."""
    rng = random.Random(4)
    with original.open("rb") as lines, path.open("wb") as out:
        for line in lines:
            if rng.random() > 0.05:
                out.write(b"%s %d\n" % (line.rsplit(b" ", 1)[0], rng.paretovariate(1.2)))
