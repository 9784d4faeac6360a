"""Builds and records nested.c, and keeps only what tells nothing of the machine.

PYTHONPATH=tests python3 -B tests/recordings/x86_64/record.py
"""

import gzip
import struct
import subprocess
from pathlib import Path
from typing import Iterator, Tuple

from harness.perf_data import Type, padded, record

HERE = Path(__file__).resolve().parent
BUILD = "gcc -O2 -g -fdebug-prefix-map=$PWD=. -nostdlib -static -Wl,--build-id,-z,noseparate-code"
RECORD = "perf record -q -e cpu-clock:u -c 1000000 --call-graph dwarf,8192 --buildid-mmap -o -"
PATH_IN_MMAP2 = 72


def records(stream: bytes) -> Iterator[Tuple[int, int, bytes]]:
    at = 16
    while at < len(stream):
        kind, misc, size = struct.unpack_from("<IHH", stream, at)
        yield kind, misc, stream[at : at + size]
        at += size


def main() -> None:
    # The stack holds the environment and the program's path.
    script = f"{BUILD} -o nested nested.c && {RECORD} -- env -i ./nested; chmod -x nested"
    stream = subprocess.check_output(script, shell=True, cwd=HERE)
    path = padded(str(HERE / "nested"))
    kept, started = stream[:16], False
    for kind, misc, whole in records(stream):
        started |= kind == Type.COMM and whole[16:].startswith(b"nested\0")
        if kind == Type.MMAP2 and whole[PATH_IN_MMAP2:].startswith(path):
            kept += record(kind, whole[8:].replace(path, padded("/nested")), misc)
        elif kind == Type.ATTR or (started and kind in (Type.COMM, Type.SAMPLE)):
            kept += whole
    (HERE / "nested.data.gz").write_bytes(gzip.compress(kept, mtime=0))


if __name__ == "__main__":
    main()
