"""The first screen points at the user's own code, and the bars say what matters first."""

from harness.command import NCFLAME
from harness.profiles import AFTER, BEFORE, missed_deadline, perf_sample
from harness.recording import build_busy
from harness.screen import DETAIL_LINE, LAST_LINE, TOP_BAR, ScreenTest

START = "clone3;start_thread;std::thread::_Invoker::run;Pool::run;std::function<void ()>::operator();job"
TOWER = "".join(f"{START};transform;std::map<int>::map{''.join(f';std::level{k}' for k in range(i))} 2\n" for i in range(26))
CLOUD = f"{TOWER}{START};smooth 30\n{START};normals;__GI___atan2@@GLIBC_2.2.5 18\n"


class OwnCode(ScreenTest):
    def test_libraries_are_charged_to_their_caller_until_s(self) -> None:
        self.browse(profile=CLOUD)
        self.expect_match(r"52.0% █{10} transform, mostly in std::map\n +30.0% .* smooth\n")
        self.expect("hottest transform 52.0%, mostly in std::map", row=DETAIL_LINE)
        self.expect("O own code", "own+libs", row=LAST_LINE)
        self.press("H")
        self.expect_selected("transform")
        self.press("s", "0", "G")
        self.expect("hottest smooth 30.0% self", row=DETAIL_LINE)
        self.assertIn("smooth", self.ncflame("top", "--limit", "1", "profile").out)

    def test_library_frames_have_one_quiet_colour(self) -> None:
        self.browse(profile=CLOUD)
        self.expect("atan2")
        self.assertRegex(self.styled_screen(), "48;5;160m(\033[^m]*m)*▏transform")
        self.assertRegex(self.styled_screen(), "48;5;152m(\033[^m]*m)*▏std::map")

    def test_plumbing_has_no_row_of_its_own(self) -> None:
        self.browse(profile=f"{START};a 1\n{START};b 1\n")
        self.expect_match(r"^▏std::function.* › job 100%\n▏clone3 › .*Pool::run 100%\n▶all")

    def test_a_library_tower_is_folded_until_it_is_entered(self) -> None:
        self.browse(profile=CLOUD)
        self.expect_match(r"▏std::level1 .*▲")
        self.assertNotIn("level2", "\n".join(self.lines))
        self.press("H", "Up", "Up", "Up")
        self.expect("Enter opens", row=DETAIL_LINE)
        self.press("Up")
        self.expect_selected("std::level2")
        self.expect("std::level9")

    def test_a_search_reaches_into_a_folded_tower(self) -> None:
        self.browse("--search", "level20", profile=CLOUD)
        self.press("n")
        self.expect_selected("std::level20")

    def test_labels_drop_what_the_detail_line_keeps(self) -> None:
        self.browse("--select", "__GI___atan2@@GLIBC_2.2.5", profile=CLOUD, width=200)
        self.expect("▶__atan2 18%")
        self.expect_selected("__GI___atan2@@GLIBC_2.2.5")

    def test_nameless_functions_keep_their_offsets(self) -> None:
        module = "_multiarray_umath.cpython-311-x86_64-linux-gnu.so"
        self.browse(profile="".join(f"main;[{module}+0x{i}a0] 1\n" for i in range(1, 6)))
        self.expect(*(f"…+0x{i}a0]" for i in range(1, 6)))


class Bars(ScreenTest):
    def test_a_recording_is_named_after_its_program(self) -> None:
        self.need_part("elfutils")
        self.need_real_processor("there are no perf events")
        build_busy(self)
        self.start(f"{NCFLAME} record ./busy")
        self.expect(" busy · ", "recording", row=TOP_BAR)
        self.expect("▶")
        self.press("w")
        self.expect("busy.svg", row=LAST_LINE)

    def test_the_worst_problem_comes_first_and_a_warning_spares_the_keys(self) -> None:
        self.browse(profile=perf_sample("main;a", event="cycles:ppp") * 3 + perf_sample("main", event="faults"), width=120)
        self.expect_match(r"profile · ⚠ [^·]* · cycles · ", TOP_BAR)
        self.expect("Also recorded", row=DETAIL_LINE)
        self.expect("? help", row=LAST_LINE)
        self.press("6")
        self.expect_match("^ ! ", 1)

    def test_functions_of_several_processes_name_theirs(self) -> None:
        samples = [("nav", "1/1", "main;plan")] * 3 + [("cam", "2/2", "main;plan"), ("cam", "2/2", "main;grab")]
        self.browse("--view", "functions", profile="".join(perf_sample(s, comm=c, ids=i) for c, i, s in samples))
        self.expect_match(r"plan .* nav \+1\n.*grab .* cam\n")


class Waits(ScreenTest):
    def test_a_zoomed_timeline_has_two_scales_and_the_waker_under_its_wait(self) -> None:
        self.browse(profile=missed_deadline(), width=160, height=45)
        self.press("W")
        self.expect("The longest wait")
        self.press("Down", "Down", "Down", "Enter")
        self.expect_match(r"zoomed to 0 ─+━+─+ 1.00 s\n +seconds")
        self.expect_match(r"woken by +▏logger.*\n +▏main.*\n +▏pthread_mutex_unlock")
        self.assertEqual(self.locate("▏logger")[0], self.locate("▶read_state")[0])
        self.press("J")
        self.expect("stacks of logger")
        self.expect_selected("flush")
        self.press("J")
        self.expect("stacks of control")
        self.expect_selected("read_state")


class Comparisons(ScreenTest):
    def test_a_thin_selection_is_not_taken_for_its_neighbour(self) -> None:
        self.write("old", "main;wide 5000\nmain;melted 4000\nmain;next 3000\n")
        self.browse("--base", "old", "--select", "melted", profile="main;wide 5000\nmain;melted 9\nmain;next 3000\n")
        self.expect("melted is too thin")
        self.assertEqual(len([line for line in self.lines if "▶" in line]), 1)

    def test_narrow_boxes_have_one_mark_at_most(self) -> None:
        towers = lambda weight: "".join(f"main;f{i}{f';g{i};h{i}' * 9};x {weight}\nmain;f{i};g{i} 300\n" for i in range(12))
        self.write("old", towers(1000))
        self.browse("--base", "old", "--chains", "show", profile=towers(3000))
        self.expect("─ after")
        self.assertNotRegex("\n".join(self.lines), r"▏[-+][^▏]{0,6}▲")

    def test_top_fits_the_terminal(self) -> None:
        self.write("old", BEFORE.replace("slow", "slow" * 20))
        self.write("new", AFTER.replace("slow", "slow" * 20))
        self.start(f"{NCFLAME} top --base old new", width=60, height=40)
        self.expect("[exit 0]", "slowslow")
        self.assertEqual(self.tmux("capture-pane", "-p", "-J").split(), self.tmux("capture-pane", "-p").split())
        self.assertLessEqual(max(len(line.rstrip()) for line in self.tmux("capture-pane", "-p", "-J").splitlines()), 60)
