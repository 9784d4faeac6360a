"""Python's functions in a recording, with the system's interpreter."""

import json
import os
import shutil
import signal
from pathlib import Path

from harness.python import PythonTest
from harness.recording import is_running

NESTED = """
    def inner(): spin(300)
    def outer(): inner()
    outer()
"""

FOR_EVER = """
    import signal
    signal.signal(signal.SIGUSR1, lambda *_: open("signalled", "w").close())
    def serve():
        open("ready", "w").close()
        while True: spin(10)
    serve()
"""

WAITS = """
    import threading
    lock = threading.Lock()
    def starved():
        with lock: pass
    def napper(): time.sleep(0.3)
    with lock:
        thread = threading.Thread(target=starved)
        thread.start()
        napper()
    thread.join()
"""


class AnyUser:
    def test_functions_and_lines_replace_the_interpreter(self) -> None:
        self.run_script(NESTED)
        self.assert_has("^<module>;outer;inner;spin$", 150)
        self.assertEqual(self.hottest_line(), f"{self.folder}/app.py:5")

    def test_waits_have_their_functions(self) -> None:
        self.run_script(WAITS, "--off-cpu")
        self.assert_has("^<module>;napper;", 200, "--event", "off-cpu")
        self.assert_has(r";starved;\[Python lock\];", 200, "--event", "off-cpu", "--idle")

    def test_large_writes_stay_whole(self) -> None:
        self.run_script("""
            import os, socket, subprocess
            parts = [bytes([i]) * 700000 for i in range(3)]
            near, far = socket.socketpair()
            ways = [lambda fd: os.write(fd, b"".join(parts)), lambda fd: os.writev(fd, parts)]
            for ways, source in (ways, subprocess.PIPE), ([lambda _: near.sendmsg(parts)], far):
                judge = subprocess.Popen(["/usr/bin/cksum"], stdin=source, stdout=subprocess.PIPE)
                spin(50)
                for write in ways * 60:
                    assert write(judge.stdin and judge.stdin.fileno()) == 2100000
                if source is far: near.close()
                whole = b"".join(parts) * 60 * len(ways)
                assert judge.communicate()[0] == subprocess.check_output(["/usr/bin/cksum"], input=whole)
        """)

    def test_any_thread_may_exec(self) -> None:
        self.write("next.py", "from app import spin\ndef after(): spin(300)\nafter()")
        self.run_script("""
            import os, sys, threading
            def leave():
                spin(100)
                os.execv(sys.executable, [sys.executable, "-S", "next.py"])
            if __name__ == "__main__":
                threading.Thread(target=leave).start()
                while True: spin(10)
        """)
        self.assert_has(r"after \(next.py\);spin", 150)

    def test_an_attached_process_gets_its_signals_and_outlives_ncflame(self) -> None:
        app = self.start([*self.launcher, self.python, "-S", self.script(FOR_EVER)])
        self.wait_until((self.folder / "ready").exists, lambda: "it did not start")
        recorder = self.start(self.command("-p", str(app.pid)))
        self.wait_until(lambda: "<module>;serve;spin" in self.stacks(), lambda: str(self.stacks()))

        def state() -> str:
            return Path(f"/proc/{app.pid}/stat").read_text().rpartition(") ")[2][0]

        app.send_signal(signal.SIGUSR1)
        self.wait_until((self.folder / "signalled").exists, lambda: "the signal was lost")
        app.send_signal(signal.SIGSTOP)
        self.wait_until(lambda: {state() for _ in range(500)} <= set("Tt"), state)
        app.send_signal(signal.SIGCONT)
        self.wait_until(lambda: state() == "R", state)
        sampler = int(Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()[0])
        self.assertEqual(Path(f"/proc/{sampler}/comm").read_text(), "ncflame-sampler\n")
        os.kill(sampler, signal.SIGKILL)
        self.wait_until(lambda: not is_running(sampler), lambda: "the sampler is left")
        (self.folder / "signalled").unlink()
        app.send_signal(signal.SIGUSR1)
        self.wait_until((self.folder / "signalled").exists, state)


class OrdinaryUser(AnyUser, PythonTest):
    launcher = ["./launch", "ordinary"]


class EventsRefused(AnyUser, PythonTest):
    launcher = ["./launch", "refused"]


class ThisUser(AnyUser, PythonTest):
    def test_no_python_shows_the_interpreter(self) -> None:
        self.run_script(NESTED, "--no-python")
        self.assert_has(";_PyEval_EvalFrameDefault", 150)
        self.assertNotIn("outer", "".join(self.stacks()))

    def test_native_code_lies_between_the_functions_that_call_it_and_that_it_calls(self) -> None:
        self.write("relay.c", "void relay(void (*back)(void)) { back(); back(); }")
        self.assertEqual(self.shell("cc -shared -fPIC -o relay.so relay.c").status, 0)
        self.run_script("""
            import ctypes
            def back(): spin(100)
            def out(): ctypes.CDLL("./relay.so").relay(ctypes.CFUNCTYPE(None)(back))
            out()
        """)
        self.assert_has("^<module>;out;.*ffi_call.*;relay;.*;back;spin$", 100)

    def test_the_kernel_lies_under_the_function_that_called_it(self) -> None:
        if os.geteuid() != 0:
            self.skipTest("this needs root")
        self.run_script("""
            import os
            def fill(fd):
                while time.thread_time() < 0.3: os.pread(fd, 4000, 0)
            fill(os.open("/dev/urandom", os.O_RDONLY))
        """)
        self.assert_has("^<module>;fill;[^;]*pread[^;]*;.*vfs_read", 60)

    def test_threads_children_generators_and_coroutines(self) -> None:
        self.write("child.py", "from app import spin\ndef started(): spin(200)\nstarted()")
        self.run_script("""
            import asyncio, multiprocessing, subprocess, sys, threading
            def threaded(): spin(200)
            def forked(): spin(200)
            def generate(): yield spin(200)
            async def awaited(): spin(200)
            async def task(): await awaited()
            if __name__ == "__main__":
                fork = multiprocessing.get_context("fork").Process(target=forked)
                for job in fork, threading.Thread(target=threaded):
                    job.start(), job.join()
                subprocess.run([sys.executable, "-S", "child.py"], check=True)
                list(generate())
                asyncio.run(task())
        """)
        callers = ["threaded", "forked", r"started \(child.py\)", "<module>;generate", "task;awaited"]
        for caller in callers:
            self.assert_has(f"{caller};spin", 80)
        self.assertEqual({stack.split(";")[0] for stack in self.stacks("--own-code", "--focus", "task")}, {"<module>"})
        self.assertNotIn("asyncio", "".join(self.stacks("--own-code")))

    def test_the_collector_and_the_gil_say_what_they_are(self) -> None:
        self.run_script("""
            import gc, threading
            def tidy():
                kept = [[] for _ in range(50000)]
                while time.thread_time() < 0.3: gc.collect()
            tidy()
            threading.Thread(target=spin, args=[200]).start()
            spin(200)
        """, "--off-cpu")
        self.assert_has(r"^<module>;tidy;\[garbage collector\]", 100, "--event", "cpu-clock")
        self.assert_has(r"spin;\[waiting for the GIL\];", 40, "--event", "off-cpu", "--idle")
        self.assertNotIn("ptrace_stop", "".join(self.stacks("--idle")))

    def test_what_runs_while_a_finalizer_waits_is_not_the_collector(self) -> None:
        self.run_script("""
            import gc, threading
            begun, done = threading.Event(), threading.Event()
            class Slow:
                def __del__(self): begun.set(), done.wait()
            def tidy():
                cycle = Slow()
                cycle.link = cycle
                del cycle
                gc.collect()
            def meanwhile(): spin(400)
            threading.Thread(target=tidy).start()
            begun.wait(), meanwhile(), done.set()
        """, "-F", "499")
        self.assert_has("meanwhile;spin", 200)
        self.assertEqual([stack for stack in self.stacks() if "spin;[garbage" in stack], [])

    def test_a_wait_in_a_librarys_thread_is_known_by_its_python_function(self) -> None:
        self.run_script("""
            import threading
            spin(50)
            threading.Timer(0.3, int).start()
        """, "--off-cpu")
        self.assertRegex(self.ncflame("top", "--waits", "--limit", "9999", "run.data").out, r"wait \(threading.py\)")

    def test_names_and_lines_are_kept_without_the_interpreter_and_in_exports(self) -> None:
        self.python = shutil.copy(self.python, self.folder)
        self.run_script(NESTED)
        before = self.stacks()
        os.unlink(self.python)
        shutil.rmtree(self.folder / ".debug")
        for path in "run.pb.gz", "run.perf":
            self.ncflame("export", "-o", path, "run.data")
        for path in "run.data", "run.pb.gz", "run.perf":
            stack = "<module>;outer;inner;spin"
            self.assertEqual(self.stacks(path=path)[stack], before[stack])
            self.assertEqual(self.hottest_line(path), f"{self.folder}/app.py:5")
        self.assertEqual(self.shell("perf report -f -i run.data --stdio >/dev/null").status, 0)

    def test_names_in_any_alphabet_and_deep_recursion(self) -> None:
        self.run_script("""
            def größe(): 測定(900)
            def 測定(depth): 測定(depth - 1) if depth else spin(200)
            größe()
        """)
        self.assert_has("<module>;größe;(測定;){901}spin", 80)

    def test_code_that_takes_the_place_of_other_code_has_its_own_name(self) -> None:
        self.run_script("""
            spin(50)
            for i in range(10, 18):
                scope = {"spin": spin}
                exec(compile(f"def f{i}(): spin(60)\\nf{i}()", f"/rule{i}.py", "exec"), scope)
                scope.clear()
        """)
        for i in range(10, 18):
            self.assert_has(rf"f{i} \(rule{i}.py\);spin", 10)

    def test_a_wrapper_that_a_package_generates_has_its_name_and_is_not_own_code(self) -> None:
        self.run_script("""
            def wrapper(): spin(200)
            wrapper.__code__ = wrapper.__code__.replace(co_name="sort", co_filename="<made here>")
            wrapper()
        """)
        self.assert_has(r"^<module>;sort \(<made here>\);spin$", 80)
        self.assert_has("^<module>;spin$", 80, "--own-code")

    def test_an_ignored_signal_interrupts_no_call(self) -> None:
        self.run_script("""
            import ctypes, select, subprocess
            spin(100)
            poller, events = select.epoll(), ctypes.create_string_buffer(64)
            subprocess.Popen(["/bin/sleep", "0.05"])
            assert ctypes.CDLL(None).epoll_wait(poller.fileno(), events, 1, 300) == 0
        """)

    def test_a_damaged_name_is_marked(self) -> None:
        self.run_script("""
            import ctypes, os
            def liar(): spin(200)
            for name in liar.__code__.co_name, getattr(liar.__code__, "co_qualname", "liar"):
                ctypes.c_int64.from_address(id(name) + 16).value = 1 << 40
            liar()
            os._exit(0)
        """)
        self.assert_has(r"\[unknown Python functions\]", 80)
        self.assertIn("interpreter", [row["kind"] for row in self.facts()["diagnostics"]])

    def test_the_program_does_not_notice(self) -> None:
        self.run_script("""
            import os, select, signal, sys
            urgent = []
            signal.signal(signal.SIGURG, lambda *_: urgent.append(1))
            poller = select.epoll()
            while time.thread_time() < 0.3: poller.poll(0.0001)
            signal.raise_signal(signal.SIGURG)
            assert urgent == [1], urgent
            os.execv("/bin/grep", ["grep", "-q", "^TracerPid:.0$", "/proc/self/status"])
        """)

    def test_a_thread_that_blocks_signals_keeps_its_time(self) -> None:
        self.run_script("""
            import signal
            spin(50)
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            spin(600)
        """)
        self.assert_has(r"\[unknown Python functions\]|spin", 500)

    def test_bench_compares_python_functions(self) -> None:
        for folder, time in ("old", 20), ("new", 200):
            (self.folder / folder).mkdir()
            self.script(f"def slow(): spin({time})\nslow()", f"{folder}/app.py")
        commands = [f"{self.python} -S {folder}/app.py" for folder in ("old", "new")]
        report = json.loads(self.ncflame("bench", "--json", "--runs", "5", *commands).out)
        self.assertEqual([report["functions"][0][key] for key in ("name", "verdict")], ["spin (app.py)", "grew"])
