"""The report of macOS's `sample`."""

from harness import text_format


class Sample(text_format.TextFormatTest):
    FORMAT = "sample"
    TEXT = """\
Sampling process 41 for 1 second with 1 millisecond of run time between samples
Analysis of sampling robot (pid 41) every 1 millisecond
Process:         robot [41]
----

Call graph:
    10 Thread_42   DispatchQueue_1: main  (serial)
    + 10 main  (in robot) + 41  [0x1000]
    +   5 +[Arm lift:]  (in robot) + 4,8  [0x1100,0x1104]  Arm.m:3
    +   ! 2 ???  (in <unknown binary>)  [0x9000]
    +   3 f<[u8; 4]> (.llvm.7)  (in libarm.dylib) + 10  [0x7000]
    +   1 +[Arm lift:]  (in robot) + 12  [0x1108]
    10 Thread_43: timer
      10 sleep  (in libsystem_c.dylib) + 1  [0x5000]

Total number in stack (recursive counted multiple, when >=5):
        10       main  (in robot) + 41  [0x1000]
"""
    STACKS = [
        "Thread_42 DispatchQueue_1: main (serial);main 1",
        "Thread_42 DispatchQueue_1: main (serial);main;+[Arm lift:] 4",
        "Thread_42 DispatchQueue_1: main (serial);main;+[Arm lift:];??? 2",
        "Thread_42 DispatchQueue_1: main (serial);main;f<[u8: 4]> (.llvm.7) 3",
        "Thread_43: timer;sleep 10",
    ]
    CUT_AFTER = "[0x7000]\n"

    def test_no_comm(self) -> None:
        self.assertIn("main;+[Arm lift:] 4", self.fold(self.TEXT, "--no-comm"))

    def test_the_graph_alone(self) -> None:
        graph = self.TEXT[self.TEXT.index("Call graph:") : self.TEXT.index("\n\nTotal")]
        self.assertEqual(self.fold(graph), self.STACKS)

    def test_several_reports_add_up(self) -> None:
        self.assertIn("Thread_43: timer;sleep 20", self.fold(self.TEXT * 2))

    def test_any_heading_ends_the_graph(self) -> None:
        self.assertEqual(self.fold(self.TEXT.replace("Total number", "Other")), self.STACKS)

    def test_counts_that_do_not_add_up(self) -> None:
        text = self.TEXT.replace("10 sleep", "12 sleep")
        self.assertIn("Thread_43: timer;sleep 12", self.stacks(text, warning="damaged"))

    def test_a_line_without_a_parent_is_skipped(self) -> None:
        text = self.TEXT.replace("! 2 ???", "! : 2 ???")
        stacks = self.stacks(text, warning="at line 10")
        self.assertIn("Thread_42 DispatchQueue_1: main (serial);main;+[Arm lift:] 6", stacks)
