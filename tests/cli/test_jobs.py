"""Large files, which several threads read, and the short cuts that are taken through repeats."""

import random

from harness.command import NCFLAME, CommandTest
from harness.profiles import frame_line, perf_sample

LARGE = 20_000_000  # two threads need 16 MiB


def large_perf_text() -> str:
    rng = random.Random(1)
    names = [f"{'long_namespace::' * 20}f{number}" for number in range(30)]
    stacks = [";".join(["main", *rng.choices(names, k=12)]) for _ in range(500)]
    count = LARGE // len(perf_sample(stacks[0]))
    return "".join(
        perf_sample(rng.choice(stacks), 1 + i % 9, ids=f"41/{41 + i % 5}", time=100 + i / 1000)
        for i in range(count)
    )


class Jobs(CommandTest):
    text = large_perf_text()

    def test_every_command_writes_the_same_bytes(self) -> None:
        path = self.write("large", self.text)
        for command in ["fold --tid", "svg --flamechart", "top --json --time 1-2", "info", "print"]:
            with self.subTest(command):
                alone = self.output(*command.split(), "--jobs", "1", path)
                self.assertTrue(alone == self.output(*command.split(), "--jobs", "2", path))

    def test_so_does_a_file_on_standard_input_from_where_it_stands(self) -> None:
        path = self.write("large", "a line that was read before\n" + self.text)
        result = self.shell(f"(read -r line; ncflame fold --strict --jobs 2) <{path}")
        self.assertEqual((result.status, result.err), (0, ""))
        self.assertTrue(result.out == self.output("fold", stdin=self.text))

    def test_an_error_in_the_middle_names_its_line(self) -> None:
        middle = self.text.index("\napp", LARGE // 2) + 1
        path = self.write("large", f"{self.text[:middle]}\tnonsense\n{self.text[middle:]}")
        line = self.text.count("\n", 0, middle) + 1
        self.assert_fails(self.ncflame("info", "--strict", "--jobs", "2", path), f"line {line}:")
        self.assertIn(f"at line {line}", self.ncflame("info", "--jobs", "2", path).err)

    def test_threads_are_started_only_where_there_is_memory_for_them(self) -> None:
        self.need("strace")
        self.need_real_processor("the emulator has threads of its own")
        self.env["ASAN_OPTIONS"] = "detect_leaks=0"  # that does not work under strace
        path = self.write("large", self.text)

        def threads(*options: str) -> int:
            trace = ["strace", "-qq", "-o", "calls", "-e", "trace=/clone"]
            result = self.execute([*trace, NCFLAME, "info", *options, path])
            if "ptrace" in result.err.lower():
                self.skipTest("strace may not trace here")
            self.assertEqual(result.status, 0, result.err)
            return sum(
                "CLONE_THREAD" in call and "= -1" not in call
                for call in self.read("calls").splitlines()
            )

        self.assertIn(threads("--jobs", "2"), [1, 2])  # a sanitizer may add one
        self.assertEqual(threads("--jobs", "1"), 0)
        self.assertEqual(threads("--jobs", "2", "--max-memory", "100M"), 0)

    def test_no_jobs_is_wrong_usage(self) -> None:
        self.assert_fails(self.ncflame("info", "--jobs", "0"), "--jobs", "from 1", status=2)


class Repeats(CommandTest):
    """A caller's line is known again whatever its address, which vector code has to check."""

    HEADER = "app 1/1 [000] 1.000000: 1 cycles: \n" + frame_line("leaf")

    def test_only_a_real_address_makes_it_the_same_line(self) -> None:
        good = frame_line("caller", address="7f09af401a2b")
        bad = [
            good[:column] + byte + good[column + 1 :]
            for column in range(1, 17)
            for byte in "/:`g@G!\x01\x7f"
        ]
        text = "".join(f"{self.HEADER}{line}\n" for line in [good, *bad])
        result = self.ncflame("fold", stdin=text)
        self.assertEqual(result.out.splitlines(), ["app;caller;leaf 1", f"app;leaf {len(bad)}"])

    def test_a_blank_in_the_address_ends_it(self) -> None:
        lines = [
            frame_line("caller", address=address) for address in ["401a2b", "401 2b", "401A2B"]
        ]
        text = "".join(f"{self.HEADER}{line}\n" for line in lines)
        self.assertEqual(self.fold(text), ["app;2b caller;leaf 1", "app;caller;leaf 2"])

    def test_unknown_frames_keep_their_addresses_if_asked(self) -> None:
        lines = [frame_line("[unknown]", address=address) for address in ["a1", "b2", "a1"]]
        text = "".join(f"{self.HEADER}{line}\n" for line in lines)
        self.assertEqual(self.fold(text), ["app;[app];leaf 3"])
        self.assertEqual(
            self.fold(text, "--addrs"), ["app;[app <a1>];leaf 2", "app;[app <b2>];leaf 1"]
        )

    def test_a_deep_stack_is_known_again_only_in_its_own_process(self) -> None:
        stack = ";".join(["La/b"] * 40)
        text = "".join(perf_sample(stack, comm=comm) for comm in ["app", "java", "cc", "app"])
        java = stack.replace("L", "")
        self.assertEqual(self.fold(text), [f"app;{stack} 2", f"cc;{stack} 1", f"java;{java} 1"])
