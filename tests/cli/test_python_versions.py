"""Each Python that is at hand: the table of its layout, and a recording."""

import os
import re
from pathlib import Path
from typing import Dict, Iterator

from harness.python import UNNAMED, PythonTest, pythons

TESTS = Path(__file__).resolve().parent.parent
PATHS = TESTS / "bench" / "workload" / "paths.py"
TRUE_PATH = re.compile(r"<module>;main;outer_(.)(;middle_\1(;inner_\1(;work|;<genexpr>)?)?)?")

# Prints what each member of struct python_layout stands for.
OFFSETS = r"""
#define Py_BUILD_CORE
#include <Python.h>
#include <frameobject.h>
#include <stddef.h>
#define V PY_MINOR_VERSION
#include <internal/pycore_pystate.h>
#if V >= 9
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#endif
#if V >= 14
#include <internal/pycore_interpframe_structs.h>
#elif V >= 11
#include <internal/pycore_frame.h>
#endif
#define IS(name, value) printf(#name " %d\n", (int)(value));
#define AT(name, type, member) IS(name, offsetof(type, member))
#define SAME(type, member, offset) _Static_assert(offsetof(type, member) == offset, #member);
SAME(PyThreadState, next, 8) SAME(PyThreadState, interp, 16) SAME(PyTypeObject, tp_name, 24)
SAME(PyASCIIObject, length, 16) SAME(PyASCIIObject, state, 32) SAME(PyBytesObject, ob_sval, 32)
int main(void)
{
    IS(version, V) IS(ascii_text, sizeof(PyASCIIObject)) IS(wide_text, sizeof(PyCompactUnicodeObject))
    AT(thread_id, PyThreadState, thread_id) AT(code_file, PyCodeObject, co_filename)
    AT(code_first_line, PyCodeObject, co_firstlineno) AT(code_constants, PyCodeObject, co_consts)
#if V < 10
    AT(code_lines, PyCodeObject, co_lnotab)
#else
    AT(code_lines, PyCodeObject, co_linetable)
#endif
#if V < 11
    AT(interpreter_threads, PyInterpreterState, tstate_head) AT(thread_frame, PyThreadState, frame)
    AT(frame_previous, PyFrameObject, f_back) AT(frame_code, PyFrameObject, f_code)
    AT(frame_instruction, PyFrameObject, f_lasti) AT(code_name, PyCodeObject, co_name)
#else
    AT(thread_native_id, PyThreadState, native_thread_id) AT(code_name, PyCodeObject, co_qualname)
    AT(code_plain_name, PyCodeObject, co_name)
    AT(frame_previous, _PyInterpreterFrame, previous) AT(code_instructions, PyCodeObject, co_code_adaptive)
#endif
#if V == 11
    AT(frame_entry, _PyInterpreterFrame, is_entry)
#elif V > 11
    AT(frame_entry, _PyInterpreterFrame, owner)
    _Static_assert(FRAME_OWNED_BY_FRAME_OBJECT == 2 && FRAME_OWNED_BY_CSTACK >= 3, "owners");
#endif
#if V == 11 || V == 12
    AT(interpreter_threads, PyInterpreterState, threads.head) AT(thread_frame, PyThreadState, cframe)
    AT(cframe_frame, _PyCFrame, current_frame) AT(cframe_previous, _PyCFrame, previous)
    AT(frame_code, _PyInterpreterFrame, f_code) AT(frame_instruction, _PyInterpreterFrame, prev_instr)
#endif
#if V < 13
    AT(runtime_interpreters, _PyRuntimeState, interpreters.head) AT(interpreter_next, PyInterpreterState, next)
#else
    AT(thread_frame, PyThreadState, current_frame) AT(frame_code, _PyInterpreterFrame, f_executable)
    AT(frame_instruction, _PyInterpreterFrame, instr_ptr)
    AT(table_threads, _Py_DebugOffsets, interpreter_state.threads_head)
    SAME(_Py_DebugOffsets, free_threaded, 16) SAME(_Py_DebugOffsets, runtime_state.interpreters_head, 40)
    SAME(_Py_DebugOffsets, interpreter_state.next, 64)
#endif
}
"""

EMBEDDING = r"""
#include <Python.h>
__attribute__((noinline)) static int host(void) { return PyRun_SimpleString("import app") + 1; }
int main(void) { Py_NoSiteFlag = 1; Py_Initialize(); return host() - 1; }
"""


def table() -> Dict[int, Dict[str, int]]:
    source = (TESTS.parent / "src" / "symbols" / "python" / "layout.c").read_text()
    rows = [dict(re.findall(r"\.(\w+) = (\d+)", row)) for row in re.findall(r"{\.version[^}]*", source)]
    return {int(row["version"]): {key: int(value) for key, value in row.items()} for row in rows}


class Versions(PythonTest):
    def ask(self, expression: str) -> str:
        return self.execute([self.python, "-c", f"import sys, sysconfig; print({expression})"]).out.strip()

    def each(self, oldest: int = 8, newest: int = 99, has_gil: bool = True) -> Iterator[int]:
        found = False
        for self.python in pythons():
            version, flags = self.ask("sys.version_info[1], sys.abiflags + '-'").split()
            if oldest <= int(version) <= newest and ("t" not in flags) == has_gil:
                found = True
                yield int(version)
        if not found:
            self.lacks("such a Python", "is not in NCFLAME_PYTHONS")

    def headers(self) -> str:
        folder = self.ask("sysconfig.get_path('include')")
        if not os.path.exists(f"{folder}/Python.h"):
            self.lacks("python3-dev")
        return folder

    def test_the_table_agrees_with_the_headers(self) -> None:
        for version in self.each():
            with self.subTest(self.python):
                source = self.write("offsets.c", OFFSETS)
                built = self.shell(f"cc -w -I{self.headers()} -o offsets {source} && ./offsets")
                self.assertEqual(built.status, 0, built.err)
                rows = [row.split() for row in built.out.splitlines()]
                self.assertEqual({key: int(value) for key, value in rows if value != "0"}, table()[version])

    def assert_paths_are_right(self, *options: str) -> None:
        right = marked = 0
        on_a_path = r"^(outer_.|middle_.|inner_.|work) \(paths|unknown Py"
        for stack, weight in self.stacks("--focus", on_a_path, *options).items():
            python = ";".join(re.findall(r"([^;]+) \(paths.py\)", stack))
            marked += weight if UNNAMED in stack else 0
            right += weight if UNNAMED not in stack else 0
            self.assertTrue(UNNAMED in stack or TRUE_PATH.fullmatch(python), stack)
        self.assertGreater(right, 2 * marked)

    def test_short_calls_have_their_true_callers_and_lines(self) -> None:
        lines = PATHS.read_text().splitlines()
        for _ in self.each():
            with self.subTest(self.python):
                self.record("-F", "499", "--", self.python, "-S", str(PATHS), "0.4")
                self.assert_paths_are_right()
                self.assertIn("step * step", lines[int(self.hottest_line().rpartition(":")[2]) - 1])

    def test_the_collector_is_found_without_symbols(self) -> None:
        self.need("strip")
        for _ in self.each():
            with self.subTest(self.python):
                self.env["PYTHONHOME"] = self.ask("sys.base_prefix")
                self.execute(["strip", "-o", "python3", os.path.realpath(self.python)])
                self.python = "./python3"
                self.run_script("""
                    import gc
                    kept = [[] for _ in range(50000)]
                    while time.thread_time() < 0.3: gc.collect()
                """, "-F", "499")
                del self.env["PYTHONHOME"]
                self.assert_has(r"<module>;\[garbage collector\]", 150)

    def test_before_3_11_a_thread_needs_no_stop(self) -> None:
        """As under -a. The program must outlast the reading of its samples."""
        source = f"""
            import os, runpy, signal, sys
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGURG])
            sys.argv = ["", "0.4"]
            kept = runpy.run_path("{PATHS}")
            open("done", "w").close()
            signal.pause()
        """
        for _ in self.each(newest=10):
            with self.subTest(self.python):
                (self.folder / "run.data").unlink(missing_ok=True)
                recorder = self.start(self.command("--", self.python, "-S", self.script(source)))
                self.wait_until((self.folder / "done").exists, lambda: "it did not end")
                self.wait_until(lambda: "inner_c" in "".join(self.stacks()), lambda: str(self.stacks()))
                for stack in self.stacks():
                    python = ";".join(re.findall(r"([^;]+) \(paths.py\)", stack))
                    self.assertTrue("outer_" not in stack or UNNAMED in stack or TRUE_PATH.fullmatch(python), stack)
                recorder.terminate()
                recorder.wait()
                (self.folder / "done").unlink()

    def test_an_embedded_interpreter_lies_under_its_host(self) -> None:
        self.script("def plugin(): spin(200)\nplugin()")
        self.env["PYTHONPATH"] = "."
        for _ in self.each():
            with self.subTest(self.python):
                folder, version = self.ask("sysconfig.get_config_var('LIBDIR'), sysconfig.get_python_version()").split()
                flags = f"-w -I{self.headers()} -L{folder} -Wl,-rpath,{folder} -lpython{version}"
                built = self.shell(f"cc -o host {self.write('host.c', EMBEDDING)} {flags}")
                self.assertEqual(built.status, 0, built.err)
                self.env["PYTHONHOME"] = self.ask("sys.prefix")
                self.assertEqual(self.record("./host").status, 0)
                del self.env["PYTHONHOME"]
                self.assert_has(r";main;host;<module> \(<string>\);.*;plugin;spin$", 80)

    def test_a_free_threaded_build_keeps_its_native_frames_and_says_why(self) -> None:
        for _ in self.each(has_gil=False):
            self.run_script("spin(200)")
            self.assert_has(";_PyEval_EvalFrameDefault", 80)
            found = [row for row in self.facts()["diagnostics"] if row["kind"] == "interpreter"]
            self.assertEqual(len(found), 1)
            self.assertIn("free-threaded", found[0]["remedy"])

    def test_the_trampolines_of_x_perf_are_unwound(self) -> None:
        source = "import os\ndef outer(): spin(200)\nouter()\nopen('pid', 'w').write(str(os.getpid()))"
        for _ in self.each(oldest=12):
            for options, pattern in (["--no-python"], "^_start;.*;py::outer:.*;py::spin:"), ([], "^<module>;outer;spin"):
                with self.subTest(self.python, options=options):
                    self.record(*options, "--", self.python, "-S", "-X", "perf", self.script(source))
                    self.addCleanup(os.unlink, f"/tmp/perf-{self.read('pid')}.map")
                    self.assert_has(pattern, 120)
