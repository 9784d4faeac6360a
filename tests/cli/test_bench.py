"""`ncflame bench`, on real runs. tests/unit/test_noise.c has the statistics."""

import json
import signal
import subprocess

from harness.benchmark import SOURCE, VARIED_LINE, build_two
from harness.command import NCFLAME, PATIENCE, CommandTest
from harness.recording import is_running

ESTIMATE = {"before", "after", "ratio", "low", "high", "verdict"}


class BenchTest(CommandTest):
    def setUp(self):
        super().setUp()
        build_two(self)

    def bench(self, *arguments):
        result = self.ncflame("bench", "--json", *arguments)
        self.assertEqual(result.status, 0, result.err)
        return json.loads(result.out)

    def files(self, folder):
        return sorted(path.name for path in (self.folder / folder).iterdir())


class Results(BenchTest):
    def test_it_names_the_function_and_its_line_and_the_folder_says_the_same(self):
        result = self.bench("--runs", "7", "--save", "runs", "./old", "./new")
        self.assertEqual(result["runs"], 7)
        for key in ("wall_s", "cpu_s", "peak_rss_bytes"):
            self.assertLessEqual(ESTIMATE, set(result[key]))
        cpu, first = result["cpu_s"], result["functions"][0]
        self.assertAlmostEqual(cpu["after"] - cpu["before"], 0.04, delta=0.01)
        self.assertTrue(1 < cpu["low"] < cpu["ratio"] < cpu["high"])
        self.assertEqual((first["name"], first["verdict"]), ("varied", "grew"))
        self.assertEqual(first["lines"][0]["line"], VARIED_LINE)
        self.assertLessEqual(ESTIMATE, set(first["lines"][0]))
        self.assertRegex(result["summary"], rf"more .*; varied \S+ at work.c:{VARIED_LINE}")
        self.assertEqual(result["sampling"]["runs"], 2)

        self.assertEqual(self.ncflame("top", "runs").out.splitlines()[0], result["summary"])
        again = json.loads(self.ncflame("top", "--json", "runs").out)["functions"][0]
        for key in ("name", "low", "high", "verdict"):
            self.assertEqual(again[key], first[key])
        self.assertIn("more", self.ncflame("diff", "runs").out)
        gated = self.ncflame("top", "--fail-above", "50", "runs")
        self.assertEqual(gated.status, 3)
        self.assertRegex(gated.err, "varied grew by .* surely above 50%")
        self.assertEqual(self.ncflame("top", "--swap", "--fail-above", "50", "runs").status, 0)

    def test_a_growth_fails_the_gate_only_if_its_whole_interval_is_above(self):
        result = self.bench("--runs", "5", "--own-code", "--save", "runs", "./old", "./new")
        base = json.loads(self.ncflame("top", "--json", "runs").out)["base_total"] / 1e9
        varied = result["functions"][0]
        percent = (varied["after"] - varied["before"]) / base * 100 - 0.01
        options = ["--own-code", "--search", "varied", "--fail-above", str(percent)]
        gated = self.ncflame("top", *options, "runs")
        self.assertEqual(gated.status, 0)
        self.assertIn("more runs are needed", gated.err)

    def test_builds_with_one_name_pair_up_and_fail_the_gate(self):
        build_two(self, "a/prog", "b/prog")
        result = self.ncflame("bench", "--runs", "6", "--fail-above", "20", "a/prog", "b/prog")
        self.assertEqual(result.status, 3, result.err)
        self.assertRegex(result.out, r"\n\| varied +\|.*\| +grew \|\n\|   at work.c:")
        self.assertNotRegex(result.out, r"\| +(new|gone) \|")
        self.assertRegex(result.out, "Sampling at 4,999 Hz, against 2 runs without it: wall time")
        self.assertEqual([name for name in self.files(".") if "ncflame" in name], [])

    def test_lines_pair_up_though_they_moved_and_lie_in_another_folder(self):
        head = SOURCE[: SOURCE.index("void steady")]
        for folder, gap, ms in (("a", "", 10), ("b", "\n\n", 50)):
            body = f"{gap}int main(void) {{\nSPIN(60);\n{gap}SPIN({ms});\nSPIN(30);\n}}\n"
            (self.folder / folder).mkdir()
            self.write(f"{folder}/w.c", head + body)
            self.assertEqual(self.shell(f"cd {folder} && cc -g -o w w.c").status, 0)
        result = self.bench("--runs", "6", "--own-code", "a/w", "b/w")
        number = (head + body).split("\n").index("SPIN(50);") + 1
        self.assertIn(f" at w.c:{number}", result["summary"])
        line = result["functions"][0]["lines"][0]
        self.assertEqual((line["line"], line["verdict"]), (number, "grew"))
        self.assertAlmostEqual(line["before"], 0.01, delta=0.005)

    def test_one_pair_claims_nothing(self):
        result = self.ncflame("bench", "--runs", "1", "--fail-above", "2", "./old", "./new")
        self.assertEqual(result.status, 0)
        self.assertRegex(result.out, "^Too few or too uneven runs to tell")
        self.assertNotIn("grew", result.out)
        self.assertIn("finer than these runs can tell", result.err)

    def test_a_longer_wait_points_to_off_cpu_which_finds_it(self):
        commands = ["--runs", "8", "./old 0", "./old 500"]
        self.assertRegex(self.bench(*commands)["summary"], "more wall time .*--off-cpu")
        self.assertRegex(self.bench("--off-cpu", *commands)["summary"], "more wall time .*nap")

    def test_peak_memory_is_the_commands_own(self):
        memory = self.bench("--runs", "4", "./old 0 30", "./old 0 70")["peak_rss_bytes"]
        self.assertEqual(memory["verdict"], "grew")
        self.assertAlmostEqual((memory["after"] - memory["before"]) / 2**20, 40, delta=3)
        self.assertLess(max(memory["before_runs"]) - min(memory["before_runs"]), 2**21)

    def test_one_command_gives_its_spread_and_its_profile(self):
        result = self.bench("--runs", "3", "--save", "runs", "./new")
        cpu = result["cpu_s"]
        self.assertTrue(0.06 <= cpu["min"] <= cpu["mean"] <= cpu["max"])
        self.assertEqual(result["functions"][0]["name"], "varied")
        self.assertAlmostEqual(result["functions"][0]["total"], 0.05, delta=0.015)
        self.assertEqual(self.files("runs"), [f"run-00{n}.data" for n in (1, 2, 3)])
        self.assertIn("varied", self.ncflame("top", "runs").out)

    def test_commands_that_end_before_any_sample_still_count(self):
        self.assertEqual(self.bench("--runs", "3", "-F", "10", "true", "true")["runs"], 3)

    def test_the_table_keeps_a_command_from_being_markup(self):
        text = self.ncflame("bench", "--runs", "2", "true '<b>' @all", "true '`x`'").out
        self.assertIn("of true `'<b>' @all` (before) and true ``` '`x`' ``` (after)", text)


class Runs(BenchTest):
    def test_there_are_five_pairs_however_short_the_duration(self):
        self.assertEqual(self.bench("--duration", "0.01", "true", "true")["runs"], 5)

    def test_each_run_is_prepared_and_each_pair_has_both(self):
        options = ["--runs", "3", "--warmup", "2", "--prepare", "printf p >>log"]
        self.bench(*options, "printf a >>log", "printf b >>log")
        self.assertRegex(self.read("log"), "^(papb){2}(papbpa|pbpapb)(papb|pbpa){2}$")

    def test_a_failure_stops_it_with_the_last_lines(self):
        third = "echo x >>count; test $(wc -l <count) -lt 4 || { echo broken; exit 7; }"
        result = self.ncflame("bench", "--fail-above", "5", "true", third)
        self.assertEqual((result.status, result.out), (1, ""))
        self.assertRegex(result.err, r"(?s)  broken\n.*ended with status 7")
        result = self.ncflame("bench", "./old", "./missing")
        self.assertEqual(result.status, 1)
        self.assertIn("not found", result.err)

    def test_ctrl_c_keeps_the_finished_pairs_and_ends_the_command(self):
        stuck = "test -e runs/after-002.data || exit 0; echo $$ >pid; exec sleep 1000"
        argv = [NCFLAME, "bench", "--json", "--save", "runs", "true", stuck]
        bench = subprocess.Popen(argv, cwd=self.folder, env=self.env, stdout=subprocess.PIPE)
        self.addCleanup(bench.wait)
        self.addCleanup(bench.kill)
        pid = self.folder / "pid"
        self.wait_until(lambda: pid.exists() and pid.read_text(), lambda: "it never got stuck")
        bench.send_signal(signal.SIGINT)
        self.assertEqual(json.loads(bench.communicate(timeout=PATIENCE)[0])["runs"], 2)
        self.assertEqual(bench.returncode, 0)
        self.assertEqual(len(self.files("runs")), 4)
        self.wait_until(lambda: not is_running(int(pid.read_text())), lambda: "it runs on")

    def test_what_a_command_leaves_running_is_ended(self):
        self.bench("--runs", "1", "true", "timeout 1000 sleep 1000 & echo $! >>pids")
        for pid in map(int, self.read("pids").split()):
            self.wait_until(lambda pid=pid: not is_running(pid), lambda: "it runs on")

    def test_older_runs_are_set_aside_only_for_new_ones(self):
        self.bench("--runs", "2", "--save", "runs", "true", "true")
        older = self.files("runs")
        self.ncflame("bench", "--save", "runs", "true", "false")
        self.assertEqual(self.files("runs"), older)
        self.bench("--runs", "1", "--save", "runs", "true", "true")
        self.assertEqual(self.files("runs"), ["after-001.data", "before-001.data", "previous"])
        self.assertEqual(self.files("runs/previous"), older)
        (self.folder / "runs/previous/before-002.data").unlink()
        self.assertIn("before-002.data: No such file", self.ncflame("diff", "runs/previous").err)


class Usage(CommandTest):
    def test_mistakes(self):
        for arguments, phrase in (
            ([], "two commands"),
            (["./old", "input", "./new"], "in quotes"),
            (["true", " "], "empty"),
            (["--fail-above", "2", "true"], "needs two"),
            (["--base", "x", "true"], "not an option"),
        ):
            self.assert_fails(self.ncflame("bench", *arguments), phrase, status=2)
