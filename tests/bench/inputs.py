"""Makes the benchmark's inputs, unless an earlier run has left them."""

import math
import multiprocessing
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable, Optional

import generate

WORKLOAD = Path(__file__).resolve().parent / "workload" / "run.sh"
LEAST_RECORDED_TEXT = 500e6


def provide(path: Path, write: Callable[[Path], None]) -> Path:
    """Writes in a child, because what this process holds would count as every command's memory."""
    if not path.exists():
        print(f"making {path}", flush=True)
        child = multiprocessing.Process(target=write, args=(path.with_suffix(".new"),))
        child.start()
        child.join()
        if child.exitcode:
            raise SystemExit(f"bench: could not make {path}")
        path.with_suffix(".new").rename(path)
    return path


def made_up_perf(folder: Path, nodes: int, repeats: int = 4) -> Path:
    write = partial(generate.write_perf, nodes=nodes, repeats=repeats)
    return provide(folder / f"{nodes}x{repeats}.perf", write)


def made_up_folded(folder: Path, nodes: int) -> Path:
    return provide(folder / f"{nodes}.folded", partial(generate.write_folded, nodes=nodes))


def shuffled(folder: Path, folded: Path) -> Path:
    return provide(folder / f"shuffled-{folded.name}", partial(generate.shuffle, original=folded))


def reweighed(folder: Path, folded: Path) -> Path:
    return provide(folder / f"after-{folded.name}", partial(generate.reweigh, original=folded))


def write_text(path: Path, data: Path) -> None:
    with path.open("wb") as out:
        subprocess.run(
            ["perf", "script", "-i", data], stdout=out, stderr=subprocess.DEVNULL, check=True
        )


def record(data: Path, rounds: int) -> bool:
    data.unlink(missing_ok=True)  # or perf would keep it
    with tempfile.TemporaryDirectory() as scratch:
        options = ["-q", "-e", "cpu-clock", "-g", "-F", "4999", "-o", str(data.resolve())]
        command = ["perf", "record", *options, "--", "sh", str(WORKLOAD), str(rounds)]
        return subprocess.run(command, cwd=scratch, stdout=subprocess.DEVNULL).returncode == 0


def recording(folder: Path) -> Optional[Path]:
    """Real `perf script` text with its ".data" beside it, or None where that cannot be had."""
    text = folder / "recorded.perf"
    data = text.with_suffix(".data")
    if not all(shutil.which(tool) for tool in ["perf", "cc", "java", "node"]):
        return None
    rounds = 1
    while not text.exists() or text.stat().st_size < LEAST_RECORDED_TEXT:
        if text.exists():
            rounds = math.ceil(rounds * 1.05 * LEAST_RECORDED_TEXT / max(text.stat().st_size, 1e7))
            text.unlink()
        print(f"recording {rounds} x {WORKLOAD.name}", flush=True)
        if rounds > 50 or not record(data, rounds):
            return None
        provide(text, partial(write_text, data=data))
    return text
