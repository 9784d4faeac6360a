"""Rebuilds the programs in files/, and the seeds that point into them. Needs clang, lld and zstd.

PYTHONPATH=tests python3 -B tests/fuzz/make_seeds.py
"""

import struct
import subprocess
from pathlib import Path
from typing import Dict

from harness import perf_data as perf
from harness.perf_data import Event, Field, Read, Recording, Type, halves, padded, words

HERE = Path(__file__).parent
BASE, JIT, STACK, TEXT, MODULE = 0x400000, 0x10000, 0x7000, 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000
BUILD_ID = bytes(range(1, 21))


def build(machine: str, *flags: str) -> Dict[str, int]:
    """Returns the offset of each symbol in the file."""
    command = ["clang", f"--target={machine}-linux-gnu", "-O2", "-g", "-fdebug-compilation-dir=."]
    command += ["-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld", "-fasynchronous-unwind-tables"]
    command += [f"-Wl,--build-id=0x{BUILD_ID.hex()},--no-rosegment", *flags]
    subprocess.run([*command, "-o", machine, "program.c"], cwd=HERE / "files", check=True)
    (HERE / "files" / machine).chmod(0o644)
    listing = subprocess.check_output(["nm", "--defined-only", HERE / "files" / machine], text=True)
    return {line.split()[2]: int(line.split()[0], 16) for line in listing.splitlines()}


def start(machine: str, *events: Event) -> Recording:
    recording = Recording(*events, architecture=machine)
    recording.features[perf.Feature.OSRELEASE] = perf.string("6.1.0")
    recording.build_ids.append(perf.build_id_record(f"/{machine}", BUILD_ID))
    recording.old_mmap("[kernel.kallsyms]_text", TEXT, 0x300, TEXT, pid=-1)
    recording.old_mmap("/ext4.ko", MODULE, 0x100, pid=-1)
    recording.comm("java")
    recording.mmap(f"/{machine}", BASE, 0x1000)
    recording.mmap("//anon", JIT, 0x1000)
    return recording


def chains(at: Dict[str, int]) -> Recording:
    recording = start("x86_64")
    recording.add(Type.KSYMBOL, words(MODULE + 0x100) + halves(16, 1) + padded("bpf_prog"))
    recording.sample(perf.KERNEL, MODULE, TEXT + 0x100, TEXT + 0x200, perf.USER, JIT + 0x40)
    recording.fork(8)
    recording.end_round()
    recording.sample(BASE + at["leaf"], BASE + at["entry"] + 12, 1, pid=8)
    recording.sample(perf.KERNEL, TEXT, perf.USER_DEFERRED, 99)
    recording.add(Type.CALLCHAIN_DEFERRED, words(99, 2, perf.USER, JIT))
    recording.add(Type.LOST, words(1, 5))
    recording.add(Type.THROTTLE, words(0, 1, 1))
    recording.exit(8)
    recording.records.append(perf.record(Type.TRACING_DATA, halves(8, 0)) + bytes(8))
    return recording


def group(at: Dict[str, int]) -> Recording:
    fields = sum(Field) & ~Field.WEIGHT_STRUCT
    members = [Event(None, 3, n, fields, [n + 1], read_format=sum(Read)) for n in range(2)]
    recording = start("x86_64", *members)
    recording.records.append(perf.record(Type.EVENT_UPDATE, words(2, 1) + padded("name")))
    recording.sample(BASE + at["leaf"], counters={1: 5, 2: 9})
    recording.add(Type.LOST_SAMPLES, words(3), id=2)
    return recording


def dwarf(machine: str, at: Dict[str, int]) -> Recording:
    arm = machine == "aarch64"
    mask = perf.AARCH64_REGISTERS if arm else perf.X86_64_REGISTERS
    recording = start(machine, Event(fields=perf.DWARF, registers=mask, stack_size=128))
    leaf, caller = BASE + at["leaf"], BASE + at["framed"] + 40
    registers = {6: STACK, 7: STACK, 8: leaf}
    if arm:
        registers = {29: STACK, 30: caller, 31: STACK, 32: leaf}
    stack = words(caller, BASE + at["entry"] + 20, 0, BASE + at["outermost"] + 4)
    recording.sample(leaf, registers=registers, stack=stack)
    return recording


def compressed(recording: Recording, kind: Type) -> Recording:
    zstd = subprocess.check_output(["zstd", "-c", "--no-check"], input=b"".join(recording.records))
    recording.records = perf.compressed_records(kind, zstd, 100)
    return recording


def thread(machine: int, at: Dict[str, int]) -> bytes:
    """In the form that unwind.c describes."""
    code = [struct.pack("<BH", 0, at[name] + 4) for name in at if not name.startswith(("$", "_"))]
    registers = [struct.pack("<BH", 4, 0)] * 32
    registers[30] = code[1]
    return bytes([machine, 0]) + halves(0) + code[0] + b"".join(registers + code * 3)


def main() -> None:
    x86 = build("x86_64")
    arm = build("aarch64", "-mbranch-protection=standard")
    recordings = {
        "chains": chains(x86),
        "group": group(x86),
        "x86_64": dwarf("x86_64", x86),
        "aarch64": dwarf("aarch64", arm),
    }
    seeds = {f"perf-data/{name}-file": each.file() for name, each in recordings.items()}
    seeds.update({f"perf-data/{name}-stream": each.stream() for name, each in recordings.items()})
    seeds["perf-data/zstd-file"] = compressed(chains(x86), Type.COMPRESSED).file()
    seeds["perf-data/zstd-stream"] = compressed(chains(x86), Type.COMPRESSED2).stream()
    seeds.update({"unwind/x86_64": thread(0, x86), "unwind/aarch64": thread(1, arm)})
    for name, content in seeds.items():
        (HERE / "seeds" / name).write_bytes(content)


if __name__ == "__main__":
    main()
