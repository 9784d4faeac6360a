"""record --heap: what it counts, and that the program does not notice."""

import ctypes.util
import json
import os
import shutil
import signal
from pathlib import Path

from harness.heap import EVENTS, MAPPER, MB, PREAMBLE, HeapTest, build_mapper
from harness.python import SYSTEM_PYTHON

FORMS = """
void by_malloc(void) { malloc(1001); }
void by_calloc(void) { calloc(2, 501); }
void by_realloc(void) { realloc(malloc(5), 1003); }
void by_reallocarray(void) { reallocarray(malloc(5), 4, 251); }
void by_posix_memalign(void) { void *block; posix_memalign(&block, 64, 1005); }
void by_memalign(void) { memalign(64, 1006); }
void by_valloc(void) { valloc(1007); }
void by_aligned_alloc(void) { aligned_alloc(16, 1008); }
void by_strdup(void) { char text[1009] = ""; strdup(memset(text, 'x', 1008)); }
void freed(void) { free(malloc(7)); free(realloc(calloc(1, 7), 70000)); free(aligned_alloc(64, 64)); }
int main(void)
{
    by_malloc(), by_calloc(), by_realloc(), by_reallocarray(), by_posix_memalign(), by_memalign();
    by_valloc(), by_aligned_alloc(), by_strdup(), freed();
}
"""
FORM_NAMES = "malloc calloc realloc reallocarray posix_memalign memalign valloc aligned_alloc strdup".split()

OPERATORS = """
#include <new>
struct alignas(256) Wide { char bytes[1024]; };
extern "C" {
void plain() { new char[1001]; }
void quiet() { new (std::nothrow) char[1002]; }
void wide() { new Wide; }
void freed() { delete new int; delete[] new char[9]; delete new Wide; delete[] new Wide[2]; }
void thrown() { try { operator new(1UL << 60); } catch (std::bad_alloc &) { new char[1003]; } }
}
int main() { plain(), quiet(), wide(), freed(), thrown(); }
"""

WAITER = """
void hold(void) { malloc(5000000); }
int main(void)
{
    hold();
    close(creat("ready", 0666));
    while (access("go", F_OK)) usleep(1000);
    for (int i = 0; i < 100000; i++) free(malloc(100000));
    close(creat("done", 0666));
}
"""


class Amounts(HeapTest):
    def record_mapper(self, option: str, rounds: int) -> dict:
        build_mapper(self)
        self.assertEqual(self.record(option, "./mapper", str(rounds)).status, 0)
        return json.loads(self.read("mapper.json"))

    def test_all_is_exact_when_all_is_taken(self) -> None:
        truth = self.record_mapper("--heap=1", 20)
        totals = self.totals("--focus", "filter_scan|remember_pose|load_map")
        self.assertEqual(totals, {event: truth[event] for event in EVENTS})

    def test_samples_come_near_the_truth_and_the_sentence_names_the_culprits(self) -> None:
        truth = self.record_mapper("--heap=4K", 500)
        for event, amount in self.totals().items():
            self.assertAlmostEqual(amount / truth[event], 1, delta=0.15, msg=event)
        sentence = r"Peak 1\d\.\d MiB, mostly load_map; [45]\.\d+ MiB never freed, mostly remember_pose; resident \d"
        for command in "top", "info", "svg":
            self.assertRegex(self.ncflame(command, "run.data").out, sentence)
        top = json.loads(self.ncflame("top", "--lines", "--own-code", "--json", "--event", "inuse_space", "run.data").out)
        self.assertIn("malloc(POSE_SIZE)", MAPPER.read_text().splitlines()[top["lines"][0]["line"] - 1])

    def test_a_time_range_has_its_own_peak_and_what_it_left(self) -> None:
        self.run_program("""
            void *early(void) { return malloc(100); }
            void spike(void) { free(malloc(90000)); }
            void *lent(void) { return malloc(2000); }
            void blip(void) { free(malloc(30000)); }
            int main(void)
            {
                early(), spike(), usleep(200000);
                void *block = lent();
                blip(), usleep(200000), free(block);
            }
        """)
        self.assertEqual(list(self.totals().values()), [90100, 100, 122100, 4])
        within = dict(zip(EVENTS, [32100, 2000, 32000, 2]))
        times = [float(row.split()[2][:-1]) for row in self.perf_text().splitlines() if "alloc_space:" in row]
        options = ["--time", f"{(times[1] + times[2]) / 2 - times[0]}-{times[3] - times[0] + 0.1}"]
        self.assertEqual(self.totals(*options), within)
        self.assertIn("nothing new and left unfreed", self.ncflame("top", "run.data", *options).out)
        self.ncflame("export", "-o", "part.pb.gz", "run.data", *options)
        os.replace(self.folder / "part.pb.gz", self.folder / "run.data")
        self.assertEqual(self.totals(), within)
        shutil.copy(self.folder / "run.data", self.folder / "twin")
        self.assertEqual(self.totals("twin", "--jobs", "2"), {event: 2 * within[event] for event in EVENTS})

    def perf_text(self) -> str:
        self.ncflame("export", "-o", "run.perf", "run.data")
        return self.read("run.perf")

    def test_exports_keep_the_figures(self) -> None:
        self.record_mapper("--heap=4K", 100)
        self.perf_text()
        self.ncflame("export", "-o", "run.pb.gz", "run.data")
        self.ncflame("export", "-o", "part.pb.gz", "--focus", "remember_pose", "run.data")
        for event in EVENTS:
            fold = lambda *arguments: self.ncflame("fold", "--event", event, *arguments).out
            self.assertEqual(fold("run.pb.gz"), fold("run.data"))
            self.assertEqual(fold("run.perf"), fold("run.data"))
            self.assertEqual(fold("part.pb.gz"), fold("--focus", "remember_pose", "run.data"))

    def test_pprof_reads_an_export_as_a_heap_profile(self) -> None:
        self.need("go")
        self.run_program(FORMS)
        self.ncflame("export", "-o", "run.pb.gz", "run.data")
        top = self.shell("go tool pprof -inuse_space -unit=B -top -symbolize=none run.pb.gz")
        self.assertRegex(top.out, r"1001B .* by_malloc\n", top.err)

    def test_events_cannot_be_added(self) -> None:
        self.run_program(FORMS)
        self.assertIn("cannot be added", self.ncflame("top", "--event", "peak_space,inuse_space", "run.data").err)

    def test_a_comparison_knows_the_sampling_error(self) -> None:
        source = "void few(void) { for (int i = 0; i < 999; i++) malloc(1000); } void one(void) { malloc(%d); }"
        for name, size in ("old", 20 * MB), ("same", 20 * MB), ("new", 40 * MB):
            self.run_program(source % size + "int main(void) { few(), one(); }", "--heap")
            os.replace(self.folder / "run.data", self.folder / name)
        self.assertRegex(self.ncflame("top", "--base", "old", "new").out, r"^[\d.]+.? more heap at the peak; mostly one\n")
        self.assertNotRegex(self.ncflame("top", "--base", "old", "same").out, "few .*(grew|shrank)")

    def test_bench_compares_allocations(self) -> None:
        self.build("app", PREAMBLE + "void grow(int n) { malloc(n); } int main(int c, char **v) { grow(atoi(v[1])); }")
        out = self.ncflame("bench", "--heap", "--json", "--runs", "5", "./app 20000000", "./app 30000000").out
        self.assertEqual([json.loads(out)["functions"][0][key] for key in ("name", "verdict")], ["grow", "grew"])

    def test_memory_beside_the_heap_is_pointed_out(self) -> None:
        self.run_program("""
            int main(void)
            {
                malloc(1), mmap(0, 99000000, 3, MAP_PRIVATE | MAP_ANON | MAP_POPULATE, -1, 0);
            }
        """)
        self.assertIn("page-faults", self.remedy("not-heap"))
        self.record("--heap", "--", SYSTEM_PYTHON, "-S", "-c", "kept = {i: None for i in [0]}\n"
                    "for i in range(2000000): kept = (kept, i)\nimport os, time; time.sleep(0.2); os._exit(0)")
        self.assertIn("PYTHONMALLOC=malloc", self.remedy("not-heap"))

    def remedy(self, kind: str) -> str:
        return "".join(row["remedy"] for row in self.facts()["diagnostics"] if row["kind"] == kind)


class Coverage(HeapTest):
    def assert_all_forms(self, *before: str) -> None:
        self.run_program(FORMS, "--heap=1", *before)
        self.assertEqual([self.bytes_of(f"by_{name}") for name in FORM_NAMES], list(range(1001, 1010)))
        self.assertEqual([self.bytes_of("freed"), self.bytes_of("freed", "alloc_objects")], [0, 4])

    def assert_all_operators(self, *flags: str) -> None:
        self.need("g++")
        built = self.execute(["g++", "-w", "-o", "app", self.write("app.cpp", OPERATORS), "-Wl,--no-as-needed", *flags])
        self.assertEqual(built.status, 0, built.err)
        self.assertEqual(self.record("--heap=1", "./app").status, 0)
        self.assertEqual([self.bytes_of(name) for name in ("plain", "quiet", "wide", "freed")], [1001, 1002, 1024, 0])
        self.assertEqual(self.weight(";thrown(;operator new)?$", "--event", "inuse_space"), 1003)
        self.assertEqual(self.bytes_of("freed", "alloc_objects"), 4)

    def test_the_c_library(self) -> None:
        self.assert_all_forms()
        self.assert_all_operators()

    def test_an_ordinary_user_without_perf_events(self) -> None:
        for user in "ordinary", "refused":
            self.launcher = ["./launch", user]
            self.assert_all_forms()
            os.unlink(self.folder / "run.data")

    def test_other_allocators(self) -> None:
        for name in "jemalloc", "tcmalloc_minimal":
            library = ctypes.util.find_library(name)
            if not library:
                self.lacks(f"lib{name}")
            self.assert_all_operators(f"-l:{library}")
            preloaded = "/bin/sh", "-c", f'LD_PRELOAD="$LD_PRELOAD {library}" exec "$0"'
            self.assert_all_forms(*preloaded)
            release = "sdallocx" if name == "jemalloc" else "tc_free_sized"
            self.run_program(f"void {release}() __attribute__((weak)); void lent(void) {{ {release}(malloc(64), 64L, 0); }}"
                             "int main(void) { lent(); }", "--heap=1", *preloaded)
            self.assertEqual([self.bytes_of("lent"), self.bytes_of("lent", "alloc_space")], [0, 64])

    def test_threads_free_what_others_allocate(self) -> None:
        self.run_program("""
            void *slot;
            void pass(void) { for (int i = 0; i < 5000; i++) free(__atomic_exchange_n(&slot, malloc(64), 5)); }
            void lose(void) { malloc(1000); }
            void *work(void *none) { pass(), lose(); return none; }
            int main(void)
            {
                pthread_t threads[4];
                for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, 0);
                for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
                free(slot);
            }
        """)
        self.assertEqual([self.bytes_of("pass"), self.bytes_of("lose")], [0, 4000])
        self.assertEqual(self.bytes_of("pass", "alloc_objects"), 20000)

    def test_fork_exec_and_dlopen(self) -> None:
        self.write("plugin.c", "#include <stdlib.h>\nvoid plugged(void) { malloc(400); }")
        self.assertEqual(self.shell("cc -w -shared -fPIC -o plugin.so plugin.c").status, 0)
        self.run_program("""
            void *parent(void) { return malloc(100); }
            void child(void) { malloc(200); }
            void replaced(void) { malloc(50); }
            void executed(void) { malloc(300); }
            int main(int argc, char **argv)
            {
                if (argc > 1) return executed(), 0;
                void *block = parent();
                if (!fork()) free(block), child(), _exit(0);
                if (!fork()) replaced(), execl("./app", "app", "again", NULL);
                while (wait(0) > 0) continue;
                void *plugin = dlopen("./plugin.so", RTLD_NOW);
                ((void (*)(void))dlsym(plugin, "plugged"))();
                dlclose(plugin);
            }
        """)
        names = "parent", "child", "executed", "plugged", "replaced"
        self.assertEqual([self.bytes_of(name) for name in names], [100, 200, 300, 400, 0])

    def test_processes_in_turn_do_not_add_up(self) -> None:
        self.run_program("""
            int main(void) { for (int i = 0; i < 10; i++) fork() ? wait(0) : (malloc(5000000), exit(0), 0); }
        """)
        self.assertEqual([self.totals()[event] for event in EVENTS[:2]], [5 * MB, 50 * MB])

    def test_after_a_vfork_and_after_the_first_thread_has_ended(self) -> None:
        self.run_program("""
            void *late(void *none) { usleep(100000), malloc(700); return none; }
            int main(void)
            {
                pthread_t thread;
                if (fork()) return wait(0), 0;
                if (!vfork()) malloc(9), execl("/bin/true", "true", NULL);
                pthread_create(&thread, 0, late, 0), pthread_exit(0);
            }
        """)
        self.assertEqual(self.bytes_of("late"), 700)

    def test_rust(self) -> None:
        if not shutil.which("rustc"):
            self.skipTest("this needs rustc")
        self.write("app.rs", "#[inline(never)] fn keep() { std::mem::forget(vec![1u8; 123456]); } fn main() { keep() }")
        self.env.update({key: os.environ.get(key, str(Path.home() / folder))
                         for key, folder in (("RUSTUP_HOME", ".rustup"), ("CARGO_HOME", ".cargo"))})
        self.assertEqual(self.shell("rustc app.rs").status, 0)
        self.record("--heap=1", "./app")
        self.assertEqual(self.bytes_of("app::keep"), 123456)


class Harm(HeapTest):
    def test_results_and_errno_stay(self) -> None:
        self.run_program("""
            void *block;
            void kept(void) { block = malloc(77); }
            int main(void)
            {
                volatile size_t huge = -1UL / 4;
                errno = EDOM;
                kept(), free(malloc(9)), free(0);
                assert(errno == EDOM);
                assert(!realloc(block, huge) && errno == ENOMEM && !malloc(huge) && !calloc(huge, 8));
                assert(posix_memalign(&block, 3, 8) == EINVAL && dup(0) == 3);
            }
        """)
        self.assertEqual(self.bytes_of("kept"), 77)

    def test_a_plugin_keeps_its_own_operator_new_and_can_be_unloaded(self) -> None:
        self.need("g++")
        self.write("plugin.cpp", """
            #include <cstdlib>
            static int calls;
            void *operator new(size_t size) { return calls++, malloc(size); }
            extern "C" int work() { delete new int; return calls; }
        """)
        self.assertEqual(self.shell("g++ -w -shared -fPIC -static-libstdc++ -o plugin.so plugin.cpp").status, 0)
        self.run_program("""
            int main(void)
            {
                void *plugin = dlopen("./plugin.so", RTLD_NOW);
                assert(((int (*)(void))dlsym(plugin, "work"))() == 1);
                assert(dlclose(plugin) == 0 && !dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD));
            }
        """)

    def test_a_fork_among_allocating_threads_does_not_deadlock(self) -> None:
        self.run_program("""
            void *churn(void *none) { for (;;) free(malloc(3000)), usleep(10); }
            int main(void)
            {
                pthread_t thread;
                pthread_create(&thread, 0, churn, 0);
                for (int i = 0; i < 50; i++) fork() ? wait(0) : (free(malloc(99999)), _exit(0), 0);
            }
        """, "--heap=4K")

    def test_a_killed_program_leaves_a_whole_profile(self) -> None:
        self.build("app", PREAMBLE + """
            void hoard(void) { for (int i = 0; i < 3000; i++) malloc(1000); }
            int main(void) { hoard(), raise(SIGKILL); }
        """)
        self.record("--heap=1", "./app")
        self.assertEqual(self.bytes_of("hoard"), 3 * MB)

    def test_the_program_outlives_its_sampler(self) -> None:
        self.build("app", PREAMBLE + WAITER)
        recorder = self.start(self.command("--heap", "/bin/sh", "-c", "trap '' TERM HUP; /usr/bin/setsid ./app"))
        self.addCleanup(self.write, "go", "")
        self.wait_until((self.folder / "ready").exists, lambda: "it did not start")
        sampler = int(Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()[0])
        os.kill(sampler, signal.SIGKILL)
        recorder.kill()
        self.write("go", "")
        self.wait_until((self.folder / "done").exists, lambda: "it did not finish")

    def test_what_cannot_be_recorded_is_refused_with_advice(self) -> None:
        self.assertEqual(self.shell("echo 'int main(void) {}' | cc -x c -static -o whole -").status, 0)
        for arguments, words in (["./whole"], "is static"), (["-p", "1"], "must start the program"):
            result = self.record("--heap", *arguments)
            self.assertNotEqual(result.status, 0)
            self.assertRegex(result.err, f"{words}.*page-faults")
        self.assertIn("from 1 to 1G", self.record("--heap=0", "./whole").err)
