"""The lines and module paths of Callgrind, Java's text formats, `sample`, BCC and bpftrace."""

import json
import random
from collections import Counter
from typing import Dict, Optional, Tuple

from harness.events import EventsTest

Place = Tuple[Optional[str], Optional[int]]


class LinesTest(EventsTest):
    def lines(self, text: str, measure: str = "self") -> Dict[Place, int]:
        result = self.ncflame("top", "--lines", "--json", stdin=text)
        self.assertEqual(result.status, 0, result.err)
        sums: Counter = Counter()
        for row in json.loads(result.out)["lines"]:
            sums[row["file"], row["line"]] += row[measure]
        return dict(+sums)


class Callgrind(LinesTest):
    def test_relative_positions_and_inlined_files(self) -> None:
        text = (
            "positions: instr line\nevents: Ir\nfl=(1) a.c\nfn=f\n0x40 10 1\n+4 +2 2\n"
            "fi=b.h\n+4 -9 4\njump=1 +8 70\n* +1\n+1 * 8\nfe=(1)\n+1 0xa 16\nfl=???\nfn=g\n+1 0 32\n"
        )
        self.assertEqual(
            self.lines(text),
            {("a.c", 10): 17, ("a.c", 12): 2, ("b.h", 3): 4, ("b.h", 4): 8, (None, None): 32},
        )

    def test_addresses_are_no_lines(self) -> None:
        text = "positions: instr\nevents: Ir\nfl=a.c\nfn=f\n0x40 5\n"
        self.assertEqual(self.lines(text), {("a.c", None): 5})

    def test_calls_are_charged_to_their_lines(self) -> None:
        text = (
            "events: Ir\nfl=a.c\nfn=main\n3 1\ncfn=f\ncalls=1 20\n+1 300\ncfn=f\ncalls=1 20\n+1 100\n"
            "fn=f\n20 360\n21 40\n"
        )
        totals = {line: total for (_, line), total in self.lines(text, "total").items()}
        self.assertEqual(totals, {3: 1, 4: 300, 5: 100, 20: 360, 21: 40})

    def test_lines_are_exact_and_change_no_stack(self) -> None:
        for seed in range(12):
            dice = random.Random(seed)
            text, own = "events: Ir\nfl=a.c\n", Counter()
            for function in range(12):
                text += f"fn=f{function}\n"
                for _ in range(12):
                    line, cost = dice.randrange(1, 40), dice.randrange(1, 10 ** dice.randrange(1, 4 + seed))
                    if dice.random() < 0.3:
                        text += f"cfn=f{dice.randrange(12)}\ncalls=1 1\n"
                    else:
                        own["a.c", line] += cost
                    text += f"{line} {cost}\n"
            with self.subTest(seed=seed):
                self.assertEqual(self.lines(text), dict(own))
                # All of it is own code, so the option only has the lines kept.
                self.assertEqual(self.fold(text, "--own-code"), self.fold(text))

    def test_own_code_by_object(self) -> None:
        text = (
            "events: Ir\nob=/app/a\nfn=main\ncob=/usr/lib/libz.so\ncfn=inflate\ncalls=1 1\n1 5\n"
            "ob=/usr/lib/libz.so\nfn=inflate\n1 5\n"
        )
        self.assertEqual(self.fold(text, "--own-code"), ["main 5"])

    def test_inlined_library_code_leaves_a_function_the_users(self) -> None:
        text = (
            "events: Ir\nfl=a.cc\nfn=main\ncfn=f\ncalls=1 1\n1 101\n"
            "fn=f\n5 1\nfi=/usr/include/c++/12/vector\n9 90\ncfn=grow\ncalls=1 1\n9 10\n"
            "fl=/usr/include/c++/12/vector\nfn=grow\n30 10\n"
        )
        self.assertEqual(self.fold(text, "--own-code"), ["main;f 101"])


class Java(LinesTest):
    def test_jfr_text_names_the_file_after_the_outer_class(self) -> None:
        frames = [
            "java.lang.Thread.sleep(long)",
            "jdk.proxy1.$Proxy0.run() line: 2",
            "org.demo.App$Index$1.lambda$add$0(int, String) line: 7",
            "Main.main(String[]) line: 3",
        ]
        stack = "".join(f"    {frame}\n" for frame in frames)
        text = f"jdk.ExecutionSample {{\n  stackTrace = [\n{stack}  ]\n}}\n"
        self.assertEqual(
            set(self.lines(text, "total")),
            {(None, None), (None, 2), ("org/demo/App.java", 7), ("Main.java", 3)},
        )

    def test_jstack_puts_the_file_in_its_package(self) -> None:
        text = (
            '"main" #1 runnable\n   java.lang.Thread.State: RUNNABLE\n'
            "\tat java.lang.Thread.yield(java.base@17/Native Method)\n"
            "\tat org.demo.ArmKt.lift(Arm.kt:12)\n"
            "\tat java.lang.Thread.run(java.base@17/Thread.java:840)\n\n"
        )
        self.assertEqual(
            set(self.lines(text, "total")),
            {(None, None), ("org/demo/Arm.kt", 12), ("java/lang/Thread.java", 840)},
        )
        self.assertEqual(self.fold(text, "--own-code"), ["main;org.demo.ArmKt.lift 1"])


class Native(LinesTest):
    SAMPLE = (
        "Call graph:\n    9 Thread_1\n"
        "      9 main  (in robot) + 41  [0x1000]  my robot.c:7\n"
        "        5 -[Arm lift:]  (in robot) + 4,8  [0x1100,0x1104]  Arm.m:3\n"
        "        3 inflate  (in libz.1.dylib) + 4  [0x7000]\n\n"
        "Binary Images:\n  0x7000 - 0x7fff  libz.1.dylib (1.2) <AB-CD> /usr/lib/libz.1.dylib\n"
    )

    def test_sample_lines(self) -> None:
        self.assertEqual(self.lines(self.SAMPLE), {("my robot.c", 7): 1, ("Arm.m", 3): 5, (None, None): 3})

    def test_sample_images_tell_own_code(self) -> None:
        self.assertEqual(self.fold(self.SAMPLE, "--own-code", "--no-comm"), ["main 4", "main;-[Arm lift:] 5"])

    def test_bpftrace_lines(self) -> None:
        text = "@[\n    lift+2@src/arm.c:3\n    puts@plt+6\n]: 4\n"
        self.assertEqual(self.lines(text), {("src/arm.c", 3): 4})

    def test_module_paths_tell_own_code(self) -> None:
        frames = "    inflate+4 (/usr/lib/libz.so)\n    lift+4 (/app/libarm.so)\n"
        for text in (f"@[\n{frames}]: 4\n", f"{frames}    -                robot (41)\n        4\n\n"):
            self.assertEqual(self.fold(text, "--own-code", "--no-comm"), ["lift 4"])
