"""Every limit ends in a message, under a memory cap too; and a window keeps memory flat."""

import gzip
import os
import subprocess
from pathlib import Path
from typing import Iterator

from harness.command import NCFLAME, PATIENCE, CommandTest
from harness.native import MAIN, WORK, MadeUpTest
from harness.perf_data import SAMPLE_ID_ALL, SWITCH_RECORDS, USUAL, Event, Field, Recording, Type
from harness.perf_data import halves, words
from harness.profiles import ROBOT, perf_sample

CAP = ["--max-memory", "256M"]


def ever_new_samples(count: int) -> str:
    """A hundred samples a second, each of a thread and of functions never seen before."""
    return "".join(
        perf_sample(f"main;caller_{i}_{'x' * 200};leaf_{i}_{'y' * 200}", ids=f"1/{i}", time=i / 100)
        for i in range(1, count + 1)
    )


class Limits(CommandTest):
    def test_a_line_without_end(self) -> None:
        endless = "(echo 'a;b 1'; yes | tr -d '\\n') 2>&-"
        result = self.shell(f"{endless} | ncflame fold {' '.join(CAP)}")
        self.assertRegex(result.err, r"\Ancflame: stdin: line 2: .* 16 MiB\n\Z")

    def test_a_million_frames(self) -> None:
        self.assert_fails(self.ncflame("fold", *CAP, stdin="f;" * 10**6 + "g 1\n"), "line 1", "65,536")
        deep = perf_sample(";".join(["f"] * 10**5))
        self.assert_fails(self.ncflame("fold", *CAP, stdin=deep), "line 65537", "65,536")

    def test_the_deepest_stack_works_under_every_command(self) -> None:
        name = self.write("deep", ";".join(f"f{i % 7}" for i in range(65536)) + " 1\n")
        for command in ["top", "info", "print", "svg"]:
            self.assertIn("f", self.output(command, "--reverse", name).lower())

    def test_overflowing_weights(self) -> None:
        result = self.ncflame("fold", *CAP, stdin=f"a {2**62}\nb {2**62}\nc 1\n")
        self.assert_fails(result, "line 3", "2^63")

    def test_bombs(self) -> None:
        self.need_real_processor("a gigabyte takes too long")
        for filler, phrase in [(b"a", "16 MiB"), (b"\0", "16 MiB"), (b"\n", "empty")]:
            bomb = gzip.compress(filler * 2**20) * 1024
            self.assert_fails(self.ncflame("fold", *CAP, self.write("bomb.gz", bomb)), phrase)

    def test_a_bomb_in_a_binary_format(self) -> None:
        name = self.write("bomb.gz", gzip.compress(b"\0" * 2**20) * 1024)
        result = self.ncflame("fold", *CAP, "--format", "pprof", name)
        self.assert_fails(result, "bomb.gz", "memory limit of 256")

    def test_a_catastrophic_pattern(self) -> None:
        name = self.write("profile", "main;" + "a" * 60 + "b 1\n")
        for option in ["--focus", "--search"]:
            self.assert_fails(self.ncflame("top", *CAP, option, "(a+)+$", name), "limit")

    def test_a_slow_pattern_on_a_long_name(self) -> None:
        name = self.write("profile", "main;" + "a" * 2**21 + " 1\n")
        self.assert_fails(self.ncflame("top", "--search", "a.*a.*[xy]", name), "limit")

    def test_running_out_of_memory_names_the_limit_and_the_place(self) -> None:
        result = self.ncflame("fold", "--max-memory", "8M", stdin=ever_new_samples(40000))
        self.assert_fails(result, "stdin: line ", "memory limit of 8", "--max-memory")

    def test_sizes_are_checked(self) -> None:
        for size in ["lots", "12", "-1G"]:
            self.assert_fails(self.ncflame("fold", "--max-memory", size), size, status=2)
        for size in ["64M", "1g", "0.5GiB", "67108864"]:
            self.assertEqual(self.fold("a;b 1\n", "--max-memory", size), ["a;b 1"])

    def test_a_closed_pipe_ends_it_quietly(self) -> None:
        self.write("profile", "".join(f"main;f{i} 1\n" for i in range(10**5)))
        result = self.shell("trap '' PIPE; ncflame fold profile | head -n 1")
        self.assertEqual((result.out, result.err), ("main;f0 1\n", ""))

    def test_a_full_disk(self) -> None:
        self.write("profile", ROBOT)
        for command in ["fold", "top", "info", "print", "svg"]:
            self.assert_fails(self.shell(f"ncflame {command} profile >/dev/full"), "No space")


class Window(CommandTest):
    def test_only_recent_samples_are_kept(self) -> None:
        text = "".join(perf_sample(f"f{second}", time=second) for second in range(1, 11))
        self.assertEqual(self.fold(text, "--window", "2.5"), ["app;f10 1", "app;f8 1", "app;f9 1"])

    def test_memory_stays_flat_while_names_keep_changing(self) -> None:
        text = ever_new_samples(60000)
        self.assertEqual(self.ncflame("fold", "--max-memory", "24M", stdin=text).status, 1)
        result = self.ncflame("fold", "--tid", "--max-memory", "24M", "--window", "0.025", stdin=text)
        if "memory limit" in result.err and "ASAN_OPTIONS" in self.env:
            self.skipTest("the sanitizer holds on to freed memory")
        self.assertEqual(
            result.out.splitlines(),
            [
                f"app-1/{i};main;caller_{i}_{'x' * 200};leaf_{i}_{'y' * 200} 1"
                for i in [59998, 59999, 60000]
            ],
            result.err,
        )


class SavedAnotherWay(CommandTest):
    def test_every_variant_reads_like_the_clean_file(self) -> None:
        for clean in [ROBOT, perf_sample("main;a", 3) + perf_sample("main;b", 4)]:
            spaced = clean.replace("\n", "\n\n") if clean == ROBOT else clean + "\n\n"
            for variant in [
                clean.replace("\n", "\r\n").encode(),
                clean.encode("utf-8-sig"),
                clean.replace("\n", "\r\n").encode("utf-16"),
                b"\xfe\xff" + clean.encode("utf-16-be"),
                clean.replace("\n", " \t\n").encode(),
                ("\n" + spaced).encode(),
                ("me@board:~$ cat profile\n" + clean).encode(),
                clean.rstrip("\n").encode(),
            ]:
                result = self.ncflame("fold", stdin=variant)
                self.assertEqual((result.status, result.out.splitlines()), (0, self.fold(clean)))


class Memory(MadeUpTest):
    @staticmethod
    def churn(processes: int) -> Iterator[bytes]:
        """Each has a name, a program and JIT code of its own, is sampled, and waits."""
        fields = USUAL | Field.IDENTIFIER
        recording = MadeUpTest.start(
            Event(fields=fields, flags=SAMPLE_ID_ALL | SWITCH_RECORDS),
            Event("switch-out", config=3, fields=fields, ids=(2,)),
        )
        yield recording.stream()
        for pid in range(100, 100 + processes):
            recording.records.clear()
            Memory.live_once(recording, pid)
            yield b"".join(recording.records)

    @staticmethod
    def live_once(recording: Recording, pid: int) -> None:
        recording.now += 10**6
        recording.fork(pid)
        recording.comm(f"job{pid}", pid)
        recording.mmap(f"/none/job{pid}", 1 << 40, 4096, pid=pid)
        recording.mmap("//anon", 1 << 41, 4096, pid=pid)
        recording.sample(WORK, MAIN, pid=pid)
        recording.sample(WORK, MAIN, pid=pid, id=2)
        for misc in (1 << 13, 0):
            recording.add(Type.SWITCH, b"", misc, tid=pid)
            trailer = recording.records[-1]
            recording.records[-1] = trailer[:8] + halves(pid, pid) + trailer[16:]
        recording.add(Type.EXIT, halves(pid, 1, pid, 1) + words(recording.now))
        recording.end_round()

    def test_processes_that_have_gone_are_forgotten(self) -> None:
        folded = self.ncflame("fold", "--window", "0.1", "--event", "wall", stdin=b"".join(self.churn(10000)))
        self.assertEqual(folded.status, 0, folded.err)
        self.assertIn("job10099;", folded.out)
        self.assertNotIn("job9000;", folded.out)

    def test_it_stays_level_while_processes_come_and_go(self) -> None:
        self.need_real_processor("memory is the emulator's")
        if "ASAN_OPTIONS" in self.env:
            self.skipTest("a sanitizer has its own allocator")
        peaks = []
        with subprocess.Popen(
            [NCFLAME, "fold", "--window", "0.1", "--event", "wall", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=self.env,
        ) as reader:
            assert reader.stdin
            for count, records in enumerate(self.churn(60000)):
                reader.stdin.write(records)
                if count in (28000, 60000):  # The tables reach their full size by 24,000.
                    status = Path(f"/proc/{reader.pid}/status").read_text(encoding="ascii")
                    peaks.append(int(status.split("VmHWM:")[1].split()[0]))
            folded = reader.communicate(timeout=PATIENCE)[0].decode()
        self.assertIn("job60099;", folded)
        self.assertLess(peaks[1] - peaks[0], 1500, f"peaks of {peaks} KiB")
