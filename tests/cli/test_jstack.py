"""Java thread dumps."""

from harness import text_format


def thread(name: str, state: str, *frames: str) -> str:
    text = f'"{name}" #1 prio=5 tid=0x00007f00 nid=0x2a waiting on condition  [0x00007f10]\n'
    text += f"   java.lang.Thread.State: {state}\n"
    for frame in frames:
        text += f"\t{frame}\n" if frame.startswith("- ") else f"\tat {frame}(Robot.java:3)\n"
    return text + "\n"


def dump(*threads: str) -> str:
    return (
        "2026-01-02 03:04:05\nFull thread dump Some VM (17 mixed mode):\n\n"
        "Threads class SMR info:\n_java_thread_list=0x10, length=1, elements={\n0x20\n}\n\n"
        + "".join(threads)
        + '"VM Thread" os_prio=0 tid=0x30 nid=0x2b runnable\n\n'
        "os_prio=0 tid=0x40 nid=0x2c runnable\n\n"
        "JNI global refs: 4, weak refs: 0\n\n"
    )


DEADLOCK = """\
Found one Java-level deadlock:
"leg":
  which is held by "arm"

Java stack information for the threads listed above:
"leg":
\tat Leg.step(Robot.java:3)

Found 1 deadlock.
"""


class Jstack(text_format.TextFormatTest):
    FORMAT = "jstack"
    TEXT = (
        dump(
            thread('arm; "1"', "RUNNABLE", "Arm.lift", "- locked <0x1> (a Arm)", "Arm.run"),
            "   Locked ownable synchronizers:\n\t- None\n\n",
            thread("leg", "BLOCKED (on object monitor)", "Leg.step"),
            thread("Signal Dispatcher", "RUNNABLE"),
        )
        + DEADLOCK
        + "41:\n"
        + dump(thread("leg", "RUNNABLE", "Leg.bend", "Leg.step"))
    )
    STACKS = ['arm: "1";Arm.run;Arm.lift 1', "leg;Leg.step;Leg.bend 1"]
    CUT_AFTER = "Leg.bend(Robot.java:3)\n"

    def test_the_depth_limit(self) -> None:
        self.assert_depth_limit(lambda depth: thread("main", "RUNNABLE", *["A.f"] * (depth - 1)))

    def test_all_threads(self) -> None:
        self.assertEqual(
            self.stacks(self.TEXT, "--event", "all"), sorted(self.STACKS + ["leg;Leg.step 1"])
        )

    def test_nothing_runs(self) -> None:
        self.assertEqual(self.fold(dump(thread("a", "WAITING", "A.f"))), ["a;A.f 1"])

    def test_naming_options(self) -> None:
        text = thread("a", "RUNNABLE", "A.f")
        self.assertEqual(self.stacks(text, "--no-comm"), ["A.f 1"])
        self.assertEqual(self.stacks(text, "--tid"), ["a-?/42;A.f 1"])

    def test_the_management_interface_has_the_state_in_the_header(self) -> None:
        text = '"a" Id=1 RUNNABLE\n\tat A.f(A.java:1)\n\n'
        text += '"b" Id=2 BLOCKED on A@1 owned by "a" Id=1\n\tat A.g(A.java:2)\n'
        self.assertEqual(self.stacks(text), ["a;A.f 1"])
        self.assertEqual(self.stacks(text, "--event", "all"), ["a;A.f 1", "b;A.g 1"])

    def test_a_virtual_thread_runs_on_top_of_its_carrier(self) -> None:
        def carrier(*mounted: str) -> str:
            text = '"pool-1" #30 [77] daemon prio=5 tid=0x00007f00  [0x00007f10]\n'
            text += "   Carrying virtual thread #29\n\tat Pool.mount(P.java:1)\n\tat Pool.run(P.java:2)\n"
            text += "   Mounted virtual thread #29\n" if mounted else ""
            return text + "".join(f"\tat {name}(A.java:1)\n" for name in mounted) + "\n"

        text = dump(carrier("A.h", "A.g", "A.f"), thread("b", "RUNNABLE", "B.g", "B.f"), carrier())
        below = "pool-1-?/77;Pool.run;Pool.mount"
        self.assertEqual(
            self.stacks(text, "--strict", "--tid"),
            ["b-?/42;B.f;B.g 1", below + " 1", below + ";A.f;A.g;A.h 1"],
        )
        pinned = carrier("java.lang.VirtualThread.parkOnCarrierThread", "A.f")
        self.assertEqual(self.stacks(dump(pinned, thread("b", "RUNNABLE", "B.f"))), ["b;B.f 1"])

    def test_dump_to_file_of_jdk_21_has_no_states(self) -> None:
        text = (
            '41\n2026-01-02T03:04:05.250Z\n21.0.4+7-LTS\n\n#1 "main"\n'
            "      java.base/java.lang.Thread.sleep(Thread.java:5)\n"
            "      app//Robot.main(Robot.java:3)\n\n"
            '#9 "Signal Dispatcher"\n\n#30 "" virtual\n'
            "      loader/arm@1.2/Arm.lift(Arm.java:3)\n      Arm$$Lambda/0x1f.run(Unknown Source)\n\n"
        )
        stacks = ["main;Robot.main;java.lang.Thread.sleep", "virtual threads;Arm$$Lambda/0x1f.run;Arm.lift"]
        both = text + text.replace("05.250Z", "06Z")
        self.assertEqual(self.fold(both, "--strict"), [stack + " 2" for stack in stacks])
        self.assertEqual(self.fold(both, "--time", "0.7-0.8"), [stack + " 1" for stack in stacks])
        self.assertIn("[arm] 1", self.fold(text, "--by-module")[1])

    def test_dump_to_file_of_jdk_25_has_states(self) -> None:
        text = (
            "41\n2026-01-02T03:04:05.123456789Z\n25+36\n\n"
            '#3 "main" WAITING 2026-01-02T03:04:05.2Z\n'
            "    at java.base/java.lang.Object.wait0(Native Method)\n"
            "    - waiting on <Robot@1f>\n    at Robot.main(Robot.java:3)\n\n"
            '#30 "arm" virtual RUNNABLE 2026-01-02T03:04:05.3Z\n    at Arm.lift(Arm.java:3)\n\n'
        )
        self.assertEqual(self.stacks(text, "--strict"), ["arm;Arm.lift 1"])
        self.assertEqual(
            self.stacks(text, "--event", "all"),
            ["arm;Arm.lift 1", "main;Robot.main;java.lang.Object.wait0 1"],
        )
