"""The text of `jfr print`."""

from harness import text_format


def event(kind: str, stack: str, *fields: str) -> str:
    """The stack is written "main;walk;leaf", or "...;leaf" if it was cut."""
    lines = ["startTime = 10:00:00.250", *fields, "stackTrace = ["]
    for name in reversed(stack.split(";")):
        lines.append("  ..." if name == "..." else f"  {name}(int, String[]) line: 3")
    kind = kind if "." in kind else "jdk." + kind
    return f"{kind} {{\n" + "".join(f"  {line}\n" for line in lines) + "  ]\n}\n\n"


def cpu(stack: str) -> str:
    return event("ExecutionSample", stack, 'sampledThread = "main" (javaThreadId = 1)')


THREAD_DUMP = """\
jdk.ThreadDump {
  result = "2026-01-02 03:04:05
Full thread dump Some VM (17):
elements={
}
"main" #1 nid=0x1 runnable
\tat Robot.main(Robot.java:3)
"
}

"""


class JfrText(text_format.TextFormatTest):
    FORMAT = "jfr-text"
    TEXT = (
        THREAD_DUMP
        + cpu("Robot.main;robot.Arm$1.<init>")
        + event("ObjectAllocationSample", "Robot.main", "weight = 1.5 kB")
        + event("JavaMonitorEnter", "Robot.main;Robot.wait", "duration = 20.5 ms")
        + event("NativeMethodSample", "Robot.main;Robot.poll")
        + cpu("Robot.main;Robot.plan;Robot.walk")
    )
    STACKS = ["Robot.main;Robot.plan;Robot.walk 1", "Robot.main;robot.Arm$1.<init> 1"]
    CUT_AFTER = "Robot.plan(int, String[]) line: 3\n"

    def test_the_depth_limit(self) -> None:
        self.assert_depth_limit(lambda depth: cpu(";".join(["..."] + ["A.f"] * (depth - 1))))

    def test_events_stay_apart(self) -> None:
        self.assertEqual(self.stacks(self.TEXT, "--event", "alloc"), ["Robot.main 1536"])
        self.assertEqual(
            self.stacks(self.TEXT, "--event", "lock"), ["Robot.main;Robot.wait 20500000"]
        )

    def test_cpu_is_the_default_wherever_it_comes(self) -> None:
        text = event("ObjectAllocationSample", "A.new", "weight = 8 bytes") + cpu("A.f")
        self.assertEqual(self.stacks(text), ["A.f 1"])

    def test_amounts(self) -> None:
        for text, nanoseconds in [("1 m 2 s", 62 * 10**9), ("2,5 us", 2500), ("7 ns", 7)]:
            lock = event("JavaMonitorEnter", "A.f", f"duration = {text}")
            self.assertEqual(self.fold(lock), [f"A.f {nanoseconds}"])

    def test_values_printed_without_units(self) -> None:
        def lock(stack: str, duration: str, time: str) -> str:
            return event("JavaMonitorEnter", stack, f"duration = {duration}").replace("10:00:00.250", time)

        text = lock("A.f", "PT0.0000716S", "2026-01-02T23:59:59Z")
        text += lock("A.g", "PT1M2.5S", "2026-01-03T00:00:01.5Z")
        self.assertEqual(self.fold(text), ["A.f 71600", "A.g 62500000000"])
        self.assertEqual(self.fold(text, "--time", "2-3"), ["A.g 62500000000"])
        self.assertEqual(self.fold(event("profiler.Malloc", "A.f", "size = 4097")), ["A.f 4097"])

    def test_no_allocation_counts_twice(self) -> None:
        sizes = ["allocationSize = 8 bytes", "tlabSize = 1 kB"]
        old = event("ObjectAllocationInNewTLAB", "A.f", *sizes)
        old += event("ObjectAllocationOutsideTLAB", "A.g", "allocationSize = 2 MB")
        new = event("ObjectAllocationSample", "A.f", "weight = 3 kB")
        self.assertEqual(self.stacks(old, "--event", "alloc"), ["A.f 1024", "A.g 2097152"])
        self.assertEqual(self.stacks(old + new, "--event", "alloc"), ["A.f 3072"])

    def test_the_default_depth_warns(self) -> None:
        text = cpu("...;A.a;A.b;A.c;A.d;A.e") + cpu("A.main")
        self.assertEqual(
            self.stacks(text, warning="--stack-depth"),
            ["A.main 1", "[truncated];A.a;A.b;A.c;A.d;A.e 1"],
        )

    def test_a_deeper_cut_does_not(self) -> None:
        self.assertEqual(self.fold(cpu("...;a;b;c;d;e;f")), ["[truncated];a;b;c;d;e;f 1"])

    def test_a_sample_without_a_stack_still_counts(self) -> None:
        text = "jdk.ExecutionSample {\n  stackTrace = null\n}\n"
        self.assertEqual(self.fold(text), ["[unknown] 1"])

    def test_xml_gets_advice(self) -> None:
        text = '<?xml version="1.0"?>\n<recording>\n  <events>\n'
        self.assert_fails(self.ncflame("fold", stdin=text), "jfr print", ".jfr file")

    def test_no_event_of_use(self) -> None:
        self.assert_fails(self.ncflame("fold", stdin=THREAD_DUMP), "no JFR event", "holds jdk.ThreadDump;")

    def test_cpu_and_wall_clock_are_kept_apart(self) -> None:
        def sample(stack: str, state: str) -> str:
            return event("ExecutionSample", stack, f'state = "STATE_{state}"')

        busy, idle = sample("A.f", "RUNNABLE"), sample("A.nap", "SLEEPING")
        self.assertEqual(self.fold(busy, "--event", "cpu"), ["A.f 1"])
        self.assertEqual(self.fold(busy + idle + busy), ["A.f 2", "A.nap 1"])
        self.assert_fails(self.ncflame("fold", "--event", "cpu", stdin=busy + idle), "are: wall")
        both = busy + sample("A.g", "DEFAULT") + idle
        self.assertEqual(self.stacks(both), ["A.g 1"])
        self.assertEqual(self.stacks(both, "--event", "wall"), ["A.f 1", "A.nap 1"])

    def test_events_of_async_profiler(self) -> None:
        text = event("profiler.Malloc", "A.new", "size = 2.0 kB")
        text += event("profiler.WallClockSample", "A.nap", "samples = 40")
        text += event("ThreadPark", "A.park", "duration = 5 ns")
        text += event("JavaMonitorEnter", "A.enter", "duration = 2 ns")
        self.assertEqual(self.stacks(text), ["A.nap 40"])
        self.assertEqual(self.stacks(text, "--event", "malloc"), ["A.new 2048"])
        self.assertEqual(self.stacks(text, "--event", "lock"), ["A.enter 2", "A.park 5"])

    def test_the_parks_of_the_jvm_are_no_locks(self) -> None:
        text = self.TEXT + event("ThreadPark", "A.idle", "duration = 5 ns")
        self.assertEqual(self.stacks(text, "--event", "park"), ["A.idle 5"])
        self.assertEqual(len(self.stacks(text, "--event", "lock")), 1)

    def test_native_frames_have_modules(self) -> None:
        frames = [
            ".schedule(k)",
            "libc.so.6.wait.part.0()",
            "libz-1.2.so (deleted).inflate()",
            "libjvm.so.Task<(Kind)2>::operator()()",
            ".stub()",
            "java.main()",
            "org.so.App.nap0()",
        ]
        lines = "".join(f"    {frame} line: 0\n" for frame in frames)
        text = f"jdk.ExecutionSample {{\n  stackTrace = [\n{lines}    so.so.App.f() line: 4\n  ]\n}}\n"
        self.assertEqual(
            self.fold(text, "--kernel"),
            ["so.so.App.f;org.so.App.nap0;main;stub;Task<(Kind)2>::operator();inflate;wait.part.0;schedule_[k] 1"],
        )
        self.assertIn(";[libjvm.so];[libz-1.2.so];[libc.so.6];", self.fold(text, "--by-module")[0])
