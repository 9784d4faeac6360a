"""Whose code a module is, --own and --not-own."""

import json
from typing import Dict, Optional, Tuple

from harness.command import CommandTest
from harness.lines import sample
from harness.perf_data import Recording

LIBC = "memcpy (/usr/lib/libc.so.6)"


def stack(*frames: str, comm: str = "worker") -> str:
    """Each frame is "name (module)", from the root."""
    lines = "".join(f"\t    1000 {frame}\n" for frame in reversed(frames))
    return f"{comm} 7 1.000000: 5 cycles:\n{lines}\n"


ROBOT = stack("main (/srv/app)", "plan (/srv/libplan.so)", "blur (/usr/local/lib/libopencv.so.4)", LIBC)


class OwnTest(CommandTest):
    def leaf(self, text: str, *arguments: str) -> str:
        (line,) = self.fold(text, "--own-code", *arguments)
        return line.rsplit(" ", 1)[0].split(";")[-1]

    def modules(self, name: str, *arguments: str) -> Dict[str, Tuple[Optional[bool], str]]:
        rows = json.loads(self.output("info", "--json", *arguments, name))["modules"]
        return {row["name"]: (row["own"], row["reason"]) for row in rows}

    def reason(self, text: str, module: str) -> str:
        return self.modules(self.write("profile", text))[module][1]


class Modules(OwnTest):
    def test_the_program_is_own_wherever_it_lies(self) -> None:
        for path in "/nix/store/0a-app/bin/app", "/usr/lib/robot/app", "/opt/ros/humble/lib/nav/app":
            plan = f"plan ({path})"
            for sign, text in {
                "main": stack(f"main ({path})", plan, LIBC),
                "comm": stack(f"run ({path})", plan, LIBC, comm="app"),
                "command": "# cmdline : /usr/bin/perf record -g app\n" + stack(f"run ({path})", plan, LIBC),
            }.items():
                with self.subTest(path=path, sign=sign):
                    self.assertEqual(self.leaf(text), "plan")
                    self.assertEqual(self.reason(text, "app"), "program")

    def test_the_reason_for_each_module(self) -> None:
        for path, reason in {
            "/srv/libm-filter.so": "local",
            "/srv/libc-utils.so": "local",
            "/srv/ld-planner": "local",
            "/srv/python3-bridge.so": "local",
            "/usr/lib/robot/libplan.so": "bundled",
            "/usr/local/lib/libopencv_core.so.4": "installed",
            "/srv/venv/lib/python3.12/site-packages/numpy/_core/_umath.so": "installed",
            "/System/Library/Frameworks/Metal.framework/Metal": "installed",
            "/srv/libm.so.6": "runtime",
            "/srv/libc-2.31.so": "runtime",
            "/srv/ld-linux-aarch64.so.1": "runtime",
            "/srv/libpython3.12.so.1.0": "interpreter",
            "/tmp/perf-7.map": "JIT",
        }.items():
            with self.subTest(path=path):
                text = stack("main (/usr/lib/robot/app)", f"work ({path})")
                self.assertEqual(self.reason(text, path.rsplit("/", 1)[1]), reason)
                self.assertEqual(self.leaf(text), "work" if reason in ("local", "bundled", "JIT") else "main")

    def test_a_program_in_a_shared_folder_bundles_nothing(self) -> None:
        for folder in "/usr/lib", "/usr/lib/x86_64-linux-gnu":
            text = stack(f"main ({folder}/app)", f"inflate ({folder}/libz.so.1)")
            self.assertEqual(self.reason(text, "libz.so.1"), "installed")

    def test_an_interpreter_is_not_own_but_its_script_is(self) -> None:
        for name in "python3.12", "node", "bash":
            self.assertEqual(self.reason(stack(f"main (/srv/{name})", comm=name), name), "interpreter")
        text = "# cmdline : /usr/bin/perf record -g python3 /opt/ros/lib/nav.py\n" + stack(
            "main (/usr/bin/python3)",
            "py::plan:/opt/ros/lib/nav.py (/tmp/perf-7.map)",
            "py::spin:/opt/ros/lib/rclpy.py (/tmp/perf-7.map)",
        )
        self.assertEqual(self.leaf(text), "py::plan:/opt/ros/lib/nav.py")

    def test_the_libraries_of_an_interpreters_environment_are_installed(self) -> None:
        text = stack("main (/srv/env/bin/python3.12)", "fit (/srv/fit.so)", "dgemm (/srv/env/lib/libopenblas.so)")
        self.assertEqual(self.leaf(text), "fit")

    def test_the_first_mapping_is_the_program_also_in_an_export(self) -> None:
        recording = Recording()
        recording.exec("launcher")
        for start, path in (0x10000, "/usr/lib/robot/app-1.2"), (0x20000, "/usr/lib/codecs/plugin"):
            recording.mmap(path, start, 0x1000, 0)
            recording.sample(start + 8)
        self.output("export", "-o", "copy.pb.gz", self.write("perf.data", recording.file()))
        for name in "perf.data", "copy.pb.gz":
            self.assertEqual(self.modules(name), {"app-1.2": (True, "program"), "plugin": (False, "installed")})

    def test_info_says_what_counted_as_what(self) -> None:
        self.assertRegex(
            self.output("info", self.write("profile", ROBOT)),
            r"Own code +program: app\n +local: libplan.so\nNot own +installed: libopencv.so.4\n +runtime: libc.so.6\n",
        )


class Rules(OwnTest):
    def test_modules_and_names(self) -> None:
        for options, leaf in {
            "--own opencv": "blur",
            "--own ^/usr/local/": "blur",
            "--own ^libopencv": "blur",
            "--own ^memcpy$": "memcpy",
            "--not-own libplan": "main",
            "--not-own ^plan$": "main",
            "--own opencv --not-own ^blur$": "plan",
            "--not-own ^blur$ --own opencv": "blur",
        }.items():
            with self.subTest(options=options):
                self.assertEqual(self.leaf(ROBOT, *options.split()), leaf)

    def test_source_files(self) -> None:
        text = sample(5, ("main", "/srv/app.c:3"), ("parse", "/srv/vendor/json.c:9"), ("find", "/usr/include/arm.h:2"))
        self.assertEqual(self.leaf(text), "parse")
        self.assertEqual(self.leaf(text, "--not-own", "/vendor/"), "main")
        self.assertEqual(self.leaf(text, "--not-own", "/vendor/", "--own", "^parse$"), "parse")
        self.assertEqual(self.leaf(text, "--own", r"arm\.h$"), "find")

    def test_templates_in_an_own_module_stay_the_librarys(self) -> None:
        text = stack("main (/srv/app)", "plan (/usr/lib/libplan.so)", "std::sort (/usr/lib/libplan.so)")
        self.assertEqual(self.leaf(text, "--own", "libplan"), "plan")

    def test_info_names_the_option(self) -> None:
        modules = self.modules(self.write("profile", ROBOT), "--own", "opencv", "--not-own", "libplan")
        self.assertEqual(modules["libopencv.so.4"], (True, "--own"))
        self.assertEqual(modules["libplan.so"], (False, "--not-own"))

    def test_a_bad_pattern_is_an_error(self) -> None:
        for pattern, cause in ("(", "parenthesis"), ("^(a|a?)+$", "simplify"):
            result = self.ncflame("fold", "--own-code", "--not-own", pattern, self.write("profile", "a" * 60 + "b 1\n"))
            self.assertNotEqual(result.status, 0)
            self.assertRegex(result.err, f"--not-own.*{cause}")

    def test_commands_take_them_and_nothing_else_from_the_config_file(self) -> None:
        (self.folder / ".config/ncflame").mkdir(parents=True)
        self.write(".config/ncflame/config", "--nonsense\n--own opencv\n")
        self.assertEqual(self.leaf(ROBOT), "blur")
        self.assertEqual(self.leaf(ROBOT, "--not-own", "opencv"), "plan")
