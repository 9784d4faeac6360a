"""The names of addresses in perf.data: of programs, of the kernel and of JIT code."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Dict, List

from harness import perf_data as perf
from harness.command import Result
from harness.native import JIT_MAP, MAIN, PAGE, WORK, MadeUpTest, NativeTest, ProgramTest
from harness.perf_data import KERNEL, Feature, Recording, Type

APP = """
#include <stdio.h>
#define FUNCTION __attribute__((noinline))
static volatile int sink;
static FUNCTION void private(void) { sink = 1; sink = 2; }
FUNCTION void public(void) { private(); sink = 3; }
int main(void) { public(); return puts("done"); }
"""
# The same addresses under other names.
OTHER_APP = APP.replace("private", "impostor").replace("public", "intruder")
NAMED, UNKNOWN = ["private", "public"], ["[app]"]


class AppTest(ProgramTest):
    def prepare(self, flags: str = "", **mapping: object) -> Recording:
        self.app = self.build(APP, flags)
        places = [self.app.address(name) + 2 for name in NAMED]
        return self.sampled(self.app, *places, **mapping)

    def split_off_debug_file(self, name: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.run_tool(f"objcopy --only-keep-debug app {name}; strip app")


class Symbols(AppTest):
    def test_every_layout_of_segments(self) -> None:
        for flags in ["-fPIE -pie", "-no-pie", "-z noseparate-code", "-no-pie -Wl,-Ttext=789120"]:
            with self.subTest(flags=flags):
                self.assertEqual(self.stacks(self.prepare(flags)), NAMED)

    def test_the_layout_of_lld(self) -> None:
        self.need("ld.lld")
        recording = self.prepare("-fuse-ld=lld")
        self.assertNotEqual(self.app.code()[0].offset, self.app.code()[0].address)
        self.assertEqual(self.stacks(recording), NAMED)

    def test_dynamic_symbols_name_only_their_own_code(self) -> None:
        recording = self.prepare("-rdynamic")
        self.run_tool("strip app")
        self.assertEqual(self.stacks(recording), ["[app]", "public"])

    def test_stripped_code_can_be_grouped_by_function(self) -> None:
        recording = self.prepare()
        recording.sample(self.app.address("private") + 8)
        self.run_tool("strip app")
        self.assertEqual(self.stacks(recording), UNKNOWN)
        self.assertIn("is stripped", self.diagnosis(recording.file(), "unknown-symbols"))
        groups = self.stacks(recording, "--unknown", "function")
        self.assertEqual(len(groups), 2)
        for group, name in zip(groups, NAMED):
            self.assertRegex(group, f"app.*{self.app.address(name) - self.app.base:x}")

    def test_stubs_are_named_after_their_targets(self) -> None:
        for flags in ["", "-no-pie", "-Wl,-z,now", "-fcf-protection -Wl,-z,ibtplt"]:
            app = self.build(APP, flags)
            stub = re.findall(r"^(\w+) <puts@plt>:", self.run_tool("objdump -d app"), re.MULTILINE)
            with self.subTest(flags=flags):
                recording = self.sampled(app, app.base + int(stub[0], 16) + 4)
                self.assertEqual(self.stacks(recording), ["puts@plt"])

    def test_cpp_and_rust_are_demangled(self) -> None:
        self.need_part("iberty")
        names = {
            "f": "f",
            "_Znonsense": "_Znonsense",
            "_ZN4shop4Cart3addEi": "shop::Cart::add",
            "_ZN4core3fmt5write17h0123456789abcdefE": "core::fmt::write",
        }
        source = 'int f{0}(void) __asm__("{1}"); int f{0}(void) {{ return {0}; }}\n'
        app = self.build("".join(source.format(*pair) for pair in enumerate(names)), "-shared")
        recording = self.sampled(app, *map(app.address, names))
        self.assertCountEqual(self.stacks(recording), names.values())

    def test_the_newer_mangling_of_rust(self) -> None:
        self.need_part("iberty")
        symbol = "_RNvNtCs1234_4shop4cart3add"
        if self.run_tool(f"c++filt {symbol}").strip() == symbol:
            self.skipTest("libiberty is too old")
        app = self.build(f"void {symbol}(void) {{}}", "-shared")
        self.assertEqual(self.stacks(self.sampled(app, app.address(symbol))), ["shop::cart::add"])

    def test_a_call_that_ends_its_function_belongs_to_it(self) -> None:
        source = '__asm__("first: call second; second: nop; .size first, 5; .size second, 1");'
        app = self.build(source, "-shared")
        recording = self.sampled(app)
        recording.sample(app.address("second"), app.address("second"))
        self.assertEqual(self.stacks(recording), ["first;second"])

    def test_files_that_are_no_programs(self) -> None:
        recording = self.prepare()
        for content in [b"", b"text", self.app.image[:20], self.app.image[:200]]:
            self.write("app", content)
            result = self.ncflame("fold", "--no-comm", stdin=recording.file())
            self.assertEqual(result[:2], (0, "[app] 2\n"))


class DebugFiles(AppTest):
    def test_by_build_id_under_symfs(self) -> None:
        recording = self.prepare(path="/bin/app")
        self.split_off_debug_file(f"root/usr/lib/debug/{self.app.id_path()}.debug")
        self.place("root/bin/app", self.app.path.read_bytes())
        self.assertEqual(self.stacks(recording, "--symfs", "root"), NAMED)

    def test_by_link_in_each_place(self) -> None:
        for flags in ["", "-Wl,--build-id=none"]:
            recording = self.prepare(flags, path="/app")
            self.split_off_debug_file("app.debug")
            self.run_tool("objcopy --add-gnu-debuglink=app.debug app")
            for folder in [".", ".debug", "usr/lib/debug"]:
                os.renames(self.folder / "app.debug", self.folder / folder / "app.debug")
                with self.subTest(flags=flags, folder=folder):
                    self.assertEqual(self.stacks(recording, "--symfs", "."), NAMED)
                os.rename(self.folder / folder / "app.debug", self.folder / "app.debug")

    def test_that_of_another_build_is_refused(self) -> None:
        for flags in ["", "-Wl,--build-id=none"]:
            self.build(OTHER_APP, flags)
            self.split_off_debug_file("other.debug")
            recording = self.prepare(flags, path="/app")
            self.split_off_debug_file("app.debug")
            self.run_tool("objcopy --add-gnu-debuglink=app.debug app; mv other.debug app.debug")
            other = (self.folder / "app.debug").read_bytes()
            self.place(f"usr/lib/debug/{self.app.id_path()}.debug", other)
            with self.subTest(flags=flags):
                self.assertEqual(self.stacks(recording, "--symfs", "."), UNKNOWN)

    def test_mini_debug_info_adds_to_the_dynamic_symbols(self) -> None:
        self.need("xz")
        recording = self.prepare("-rdynamic")
        self.split_off_debug_file("mini")
        self.run_tool("objcopy -S -K private mini; xz mini; cp app bare")
        self.run_tool("objcopy --add-section .gnu_debugdata=mini.xz bare app")
        self.assertEqual(self.stacks(recording), NAMED)
        self.run_tool("head -c 99 mini.xz >cut; objcopy --add-section .gnu_debugdata=cut bare app")
        self.assertEqual(self.stacks(recording), ["[app]", "public"])

    def test_the_cache_of_perf_outlasts_the_program(self) -> None:
        recording = self.prepare()
        self.place(f".debug/{self.app.id_path()}/elf", self.app.image)
        self.build(OTHER_APP)
        self.assertEqual(self.stacks(recording), NAMED)
        self.app.path.unlink()
        self.assertEqual(self.stacks(recording), NAMED)
        shutil.rmtree(self.folder / ".debug")
        self.assertIn("not on this machine", self.diagnosis(recording.file(), "unknown-symbols"))


class Containers(AppTest):
    def start(self) -> subprocess.Popen:
        """A process that alone sees the program as inside/app, until its input is closed."""
        self.need("unshare")
        script = "mkdir inside && mount -t tmpfs none inside && mv app inside && echo && cat"
        pipes = {name: subprocess.PIPE for name in ["stdin", "stdout", "stderr"]}
        process = subprocess.Popen(["unshare", "-rm", "sh", "-c", script], cwd=self.folder, **pipes)
        self.addCleanup(process.__exit__, None, None, None)
        if not process.stdout.readline():
            self.skipTest("this user may not make a mount namespace")
        return process

    def test_its_files_are_found_while_it_runs(self) -> None:
        app = self.build(APP)
        process = self.start()
        recording = Recording(architecture=None)
        app.map(recording, f"{self.folder}/inside/app", build_id=app.build_id, pid=process.pid)
        recording.sample(app.address("public"), pid=process.pid)
        self.assertEqual(self.stacks(recording), ["public"])
        process.communicate()
        self.assertEqual(self.stacks(recording), UNKNOWN)


class NeverAWrongName(AppTest):
    def assert_refused(self, recording: Recording, cause: str, *options: str) -> None:
        result = self.ncflame("fold", "--no-comm", self.write("in", recording.file()), *options)
        self.assertEqual(result[:2], (0, "[app] 2\n"))
        self.assertIn("app is not the file that was recorded", result.err)
        self.assertIn(cause, self.diagnosis(recording.file(), "unknown-symbols", *options))

    def test_another_build_id_in_the_mapping(self) -> None:
        recording = self.prepare()
        self.place(f".debug/{self.app.id_path()}/elf", self.build(OTHER_APP).image)
        self.assert_refused(recording, "another build")
        self.assert_refused(recording, "another build", "--symfs", "/")

    def test_another_build_id_in_the_header(self) -> None:
        recording = self.prepare(build_id=b"")
        recording.build_ids.append(perf.build_id_record(str(self.app.path), self.app.build_id))
        self.assertEqual(self.stacks(recording), NAMED)
        self.build(OTHER_APP)
        self.assert_refused(recording, "another build")

    def test_without_an_id_another_inode(self) -> None:
        app = self.build(APP)
        places = [app.address(name) for name in NAMED]
        self.assertEqual(self.stacks(self.sampled(app, *places, inode=app.inode)), NAMED)
        recording = self.sampled(app, *places, inode=app.inode + 1)
        self.assert_refused(recording, "no build id")
        self.assertEqual(self.stacks(recording, "--symfs", "/"), NAMED)

    def test_without_an_id_a_newer_file(self) -> None:
        app = self.build(APP)
        for inode in [app.inode, 0]:
            self.write("old", self.sampled(app, app.address("public"), inode=inode).file())
            self.assertEqual(self.output("fold", "--no-comm", "old"), "public 1\n")
            os.utime(self.folder / "old", (0, app.path.stat().st_mtime - 60))
            result = self.ncflame("fold", "--no-comm", "old")
            self.assertEqual(result[:2], (0, "[app] 1\n"))
            self.assertIn("not the file that was recorded", result.err)

    def test_without_an_id_another_host(self) -> None:
        recording = self.prepare(inode=0)
        recording.features[Feature.HOSTNAME] = perf.string("another host")
        self.assert_refused(recording, "no build id")

    def test_a_jit_map_from_another_boot(self) -> None:
        pid = 2**30 + os.getpid()  # which no process can have
        path = Path(f"/tmp/perf-{pid}.map")
        path.write_text(JIT_MAP)
        self.addCleanup(path.unlink)
        recording = Recording(architecture=None)
        recording.mmap("//anon", 0x10000, PAGE, pid=pid)
        recording.sample(WORK, pid=pid)
        self.assertEqual(self.stacks(recording), ["work"])
        os.utime(self.folder / "perf.data", (1, 1))
        self.assertEqual(self.output("fold", "--no-comm"), f"[{path.name}] 1\n")
        os.utime(path, (1, 1))
        self.assertEqual(self.output("fold", "--no-comm"), "work 1\n")
        self.assertEqual(self.stacks(recording), [f"[{path.name}]"])

    def test_two_builds_at_one_path(self) -> None:
        recording = self.prepare()
        self.place(f".debug/{self.app.id_path()}/elf", self.app.image)
        other = self.build(OTHER_APP)
        other.map(recording)
        recording.sample(other.address("impostor"))
        self.assertEqual(self.stacks(recording), ["impostor", *NAMED])


class Saved(AppTest):
    """`ncflame record --save`, with a stand-in for perf."""

    def setUp(self) -> None:
        super().setUp()
        script = '#!/bin/sh\ncase " $* " in *" -o - "*) cat stream ;; esac'
        (self.folder / self.write("perf", script)).chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"
        self.app = self.build(APP)

    def save(self, recording: Recording) -> Result:
        self.write("stream", recording.stream())
        options = ["--sampler", "perf", "--save", "saved", "-o", "out.folded"]
        result = self.ncflame("record", *options, "--", "true")
        self.assertEqual(result.status, 0, result.err)
        return result

    def without_ids(self, inode: int) -> Recording:
        return self.sampled(self.app, *map(self.app.address, NAMED), inode=inode)

    def test_names_outlast_the_program(self) -> None:
        self.save(self.without_ids(self.app.inode))
        self.build(OTHER_APP)
        self.assertEqual(self.output("fold", "--no-comm", "saved"), "private 1\npublic 1\n")
        self.app.path.unlink()
        self.assertEqual(self.output("fold", "--no-comm", "saved"), "private 1\npublic 1\n")

    def test_a_program_that_was_replaced_already_gets_no_id(self) -> None:
        self.save(self.without_ids(self.app.inode + 1))
        self.assertNotIn(self.app.build_id, (self.folder / "saved").read_bytes())
        self.assertEqual(self.ncflame("fold", "--no-comm", "saved").out, "[app] 2\n")

    def test_a_cache_that_cannot_be_written(self) -> None:
        self.write(".debug", "not a folder")
        result = self.save(self.without_ids(self.app.inode))
        self.assertIn("cannot keep its programs in ~/.debug", result.err)

    def test_unused_room_for_stacks_is_dropped(self) -> None:
        fields = perf.DWARF | perf.Field.DATA_SRC
        recording = Recording(perf.Event(fields=fields, registers=0xFF0FFF, stack_size=8192))
        recording.mmap("//anon", 0x10000, PAGE)
        recording.sample(WORK, registers={6: 8, 7: 8, 8: WORK}, stack=perf.words(0, MAIN) + b"odd")
        self.save(recording)
        self.assertLess((self.folder / "saved").stat().st_size, 2000)
        self.assertEqual(self.output("fold", "saved"), ":7;[perf-7.map];[perf-7.map] 1\n")


INLINING = """
#define INLINE inline __attribute__((always_inline))
#define MARK(name) __asm__ volatile(".globl " #name "\\n.hidden " #name "\\n" #name ": nop")
namespace shop {
struct Cart { INLINE void add() { MARK(in_add); } };
static INLINE void fill() { Cart().add(); }
}
void outer() { shop::fill(); }
void lambdas()
{
    [&]() __attribute__((always_inline)) { MARK(in_first); }();
    [&]() __attribute__((always_inline)) { MARK(in_second); }();
}
"""

# GCC inlines the test into the callers, and leaves the rest as audit.part.0.
SPLIT = """
void report(int);
static void audit(int level)
{
    if (__builtin_expect(level < 9, 1))
        return;
    for (int i = 0; i < level; i++) {
        report(1); report(2); report(3); report(4); report(5); report(6); report(7); report(8);
    }
}
void first(int level) { audit(level); report(0); }
void second(int level) { audit(level + 1); report(0); }
void third(int level) { audit(level + 2); report(0); }
"""


class Inlining(ProgramTest):
    def at_marks(self, *marks: str, flags: str = "") -> Recording:
        self.need("c++")
        self.need_part("iberty")
        app = self.build(INLINING, f"-g -shared -fPIC -nostdlib {flags}", "c++")
        return self.sampled(app, *map(app.address, marks))

    def test_inlined_frames_have_qualified_names(self) -> None:
        for flags in ["-gdwarf-4", "-gdwarf-5", "-gz"]:
            stacks = self.stacks(self.at_marks("in_add", flags=flags), "--inline")
            self.assertEqual(stacks, ["outer;shop::fill;shop::Cart::add"])

    def test_units_that_the_table_of_ranges_lacks(self) -> None:
        self.need("c++")
        self.need_part("iberty")
        self.write("bare.cc", INLINING)
        self.run_tool("c++ -O2 -g -fPIC -c bare.cc && objcopy -R .debug_aranges bare.o")
        app = self.build("int listed(void) { return 1; }", "-g -shared -nostdlib bare.o")
        stacks = self.stacks(self.sampled(app, app.address("in_add")), "--inline")
        self.assertEqual(stacks, ["outer;shop::fill;shop::Cart::add"])

    def assert_lacks_inlined_calls(self, recording: Recording, missing: str) -> None:
        result = self.ncflame("fold", "--inline", "--no-comm", self.write("in", recording.file()))
        self.assertEqual(result[:2], (0, "outer 1\n"))
        self.assertIn(f"{missing} is missing or of another build", result.err)

    def test_names_that_dwz_moved_to_a_supplement(self) -> None:
        self.need("dwz")
        for options in ['-m "$PWD/common"', "-m common", "-5 -m common", '-5 -m "$PWD/common"']:
            recording = self.at_marks("in_add")
            self.run_tool(f"cp app twin; dwz {options} app twin")
            self.write("perf.data", recording.file())
            with self.subTest(options=options):
                folded = self.shell("cd / && ncflame fold --inline --no-comm ~/perf.data")
                self.assertEqual(folded, (0, "outer;shop::fill;shop::Cart::add 1\n", ""))
                self.run_tool("mv twin common")  # which has another id
                self.assert_lacks_inlined_calls(recording, "common")

    def test_calls_that_are_described_in_a_split_file(self) -> None:
        for version in [4, 5]:
            recording = self.at_marks("in_add", flags=f"-gdwarf-{version} -gsplit-dwarf")
            with self.subTest(version=version):
                stacks = self.stacks(recording, "--inline")
                self.assertEqual(stacks, ["outer;shop::fill;shop::Cart::add"])
                self.run_tool("sed s/fill/full/ app.cc >b.cc; c++ -O2 -g -gsplit-dwarf -c b.cc")
                self.run_tool("mv b.dwo app*.dwo")
                self.assert_lacks_inlined_calls(recording, ".dwo")
                self.run_tool("name=$(echo app*.dwo); rm $name; mkfifo $name")
                self.assert_lacks_inlined_calls(recording, ".dwo")
            self.run_tool("rm app*.dwo")

    def test_a_comparison_matches_perfs_other_names(self) -> None:
        native = self.write("perf.data", self.at_marks("in_add").file())

        def text(inlined: str) -> str:
            frames = f"\t1000 {inlined} (inlined)\n" if inlined else ""
            sample = f"app 7 1.000000: 1 cpu-clock:\n{frames}\t1000 outer (/srv/app)\n\n"
            return self.write(f"{inlined}.perf", sample)

        def names(base: str, main: str) -> List[str]:
            result = self.ncflame(*"top --json --inline --no-comm --base".split(), base, main)
            self.assertIn("the sides name frames differently", result.err)
            return sorted(row["name"] for row in json.loads(result.out)["functions"])

        self.assertEqual(names(text("fill"), native), ["outer", "shop::fill"])
        self.assertEqual(names(native, text("fill")), ["outer", "shop::fill"])
        self.assertEqual(names(text(""), native), ["outer"])
        self.assertEqual(names(text("fill"), text("")), ["outer"])

    def test_chains_have_them_only_on_request(self) -> None:
        self.assertEqual(self.stacks(self.at_marks("in_add")), ["outer"])

    def test_they_belong_to_the_module_that_holds_them(self) -> None:
        recording = self.at_marks("in_add")
        modules = self.stacks(recording, "--by-module")
        self.assertIn("app", modules[0])
        self.assertEqual(self.stacks(recording, "--by-module", "--inline"), modules)

    def test_two_lambdas_stay_apart(self) -> None:
        stacks = self.stacks(self.at_marks("in_first", "in_second"), "--inline")
        self.assertEqual(len(stacks), 2)
        for stack in stacks:
            self.assertRegex(stack, r"^lambdas;lambdas::[^;]+::operator\(\)$")

    def test_a_function_is_not_inlined_into_itself(self) -> None:
        app = self.build(SPLIT, "-g -shared -fPIC")
        listing = self.run_tool("objdump -d app")
        if "<audit.part.0>:" not in listing:
            self.skipTest("this compiler does not split functions")
        call = re.search(r"<first>:.*?call +\w+ <audit.part.0>\n *(\w+):", listing, re.DOTALL)
        recording = self.sampled(app)
        recording.sample(app.address("audit.part.0") + 20, app.base + int(call[1], 16))
        self.assertRegex(self.stacks(recording, "--inline")[0], r"^first;audit[.\w]*$")


TEXT, MODULE = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000
NAMELESS_KERNEL = "[[kernel.kallsyms]];[[kernel.kallsyms]];[[snd_pcm]] 1"


def kallsyms(shift: int = 0) -> str:
    core = [(0, "T _text"), (0x100, "t alias"), (0x100, "T schedule"), (0x200, "T sys_read")]
    lines = [f"{TEXT + shift + offset:x} {rest}\n" for offset, rest in core]
    return "".join(lines) + f"{MODULE:x} t snd_open\t[snd_pcm]\n"


def kallsyms_ending(ends: Dict[str, int]) -> str:
    """With more symbols, each so far from the end of the recorded mapping."""
    return kallsyms() + "".join(f"{TEXT + PAGE + by:x} {name}\n" for name, by in ends.items())


class Kernel(NativeTest):
    """Of a machine that is not this one."""

    ID = bytes(range(1, 21))

    def setUp(self) -> None:
        super().setUp()
        self.recording = recording = Recording()
        recording.build_ids = [perf.build_id_record("[kernel.kallsyms]", self.ID, perf.IN_KERNEL)]
        recording.features[Feature.HOSTNAME] = perf.string("another host")
        recording.old_mmap("[kernel.kallsyms]_text", TEXT, PAGE, TEXT, pid=-1)
        recording.old_mmap("/lib/modules/snd-pcm.ko.xz", MODULE, PAGE, pid=-1)
        recording.sample(KERNEL, MODULE + 4, TEXT + 0x110, TEXT + 0x210)

    def stacks(self, *options: str) -> List[str]:
        return self.fold(self.recording.file(), "--no-comm", *options)

    def test_the_core_and_a_module(self) -> None:
        stacks = self.stacks("--kallsyms", self.write("kallsyms", kallsyms()), "--kernel")
        self.assertEqual(stacks, ["sys_read_[k];schedule_[k];snd_open_[k] 1"])

    def test_a_cached_copy_that_was_cut(self) -> None:
        name = f".debug/.build-id/{self.ID.hex()[:2]}/{self.ID.hex()[2:]}/kallsyms"
        self.place(name, kallsyms().encode())
        self.assertEqual(self.stacks(), ["sys_read;schedule;snd_open 1"])
        self.place(name, kallsyms().encode().partition(b"read")[0])
        self.assertEqual(self.stacks(), [NAMELESS_KERNEL])

    def test_a_copy_with_other_line_ends_and_spaces(self) -> None:
        for old, new in [("\n", "\r\n"), ("\n", " \n"), ("\t", "   ")]:
            copy = kallsyms().replace(old, new)
            stacks = self.stacks("--kallsyms", self.write("kallsyms", copy))
            self.assertEqual(stacks, ["sys_read;schedule;snd_open 1"])

    def test_after_a_reboot_the_core_is_shifted_and_modules_are_unknown(self) -> None:
        for shift in [0x200000, -0x200000]:
            stacks = self.stacks("--kallsyms", self.write("kallsyms", kallsyms(shift)))
            self.assertEqual(stacks, ["sys_read;schedule;[[snd_pcm]] 1"])

    def test_the_symbols_of_another_build_are_not_used(self) -> None:
        for ends in [{"T _etext": -16}, {"R _etext": 16}, {"T _etext": -2048, "D _edata": 16}]:
            self.write("kallsyms", kallsyms_ending(ends))
            content = self.recording.file()
            result = self.ncflame("fold", "--no-comm", "--kallsyms=kallsyms", stdin=content)
            self.assertEqual(result[:2], (0, NAMELESS_KERNEL + "\n"))
            self.assertIn("kallsyms is of another build", result.err)
            diagnosis = self.diagnosis(content, "unknown-symbols", "--kallsyms=kallsyms")
            self.assertIn("another build of the kernel", diagnosis)

    def test_the_mapping_may_end_with_the_code_the_data_or_far_beyond(self) -> None:
        for ends in [
            {"T _etext": 0, "D _edata": 2048},
            {"T _etext": -2048, "D _edata": 0},
            {"T _etext": -2048},
        ]:
            self.write("kallsyms", kallsyms_ending(ends))
            self.assertEqual(self.stacks("--kallsyms=kallsyms"), ["sys_read;schedule;snd_open 1"])

    def test_the_symbols_of_another_module_are_not_used(self) -> None:
        self.write("kallsyms", kallsyms().replace("[snd_pcm]", "[ext4]"))
        self.assertEqual(self.stacks("--kallsyms", "kallsyms"), ["sys_read;schedule;[[snd_pcm]] 1"])

    def test_the_running_kernel_is_not_used(self) -> None:
        self.assertEqual(self.stacks(), [NAMELESS_KERNEL])
        self.assertIn("another kernel", self.diagnosis(self.recording.file(), "unknown-symbols"))

    def test_the_cache_of_perf(self) -> None:
        self.place(f".debug/.build-id/01/{self.ID[1:].hex()}/kallsyms", kallsyms().encode())
        self.assertEqual(self.stacks(), ["sys_read;schedule;snd_open 1"])

    def test_hidden_addresses(self) -> None:
        self.write("kallsyms", re.sub(r"(?m)^\w+", "0" * 16, kallsyms()))
        diagnosis = self.diagnosis(self.recording.file(), "unknown-symbols", "--kallsyms=kallsyms")
        self.assertIn("hides its addresses", diagnosis)

    def test_a_bpf_function_is_named_while_it_is_loaded(self) -> None:
        del self.recording.records[-1]
        for flags in [1, 1 | 1 << 16]:
            body = perf.words(MODULE + PAGE) + perf.halves(16, flags) + perf.padded("bpf_prog_f")
            self.recording.add(Type.KSYMBOL, body)
            self.recording.sample(KERNEL, MODULE + PAGE)
        self.assertEqual(self.stacks(), ["[unknown] 1", "bpf_prog_f 1"])


class Vmlinux(ProgramTest):
    SOURCE = '__asm__(".globl _text; _text: nop");\nvoid schedule(void) {}\n'

    def test_it_needs_the_recorded_build_id_and_may_have_moved(self) -> None:
        flags = "-nostdlib -static -fno-toplevel-reorder -e schedule"
        image = self.build(self.SOURCE, flags)
        recording = Recording()
        recording.build_ids = [
            perf.build_id_record("[kernel.kallsyms]", image.build_id, perf.IN_KERNEL)
        ]
        recording.features[Feature.OSRELEASE] = perf.string("6.1-board")
        recording.old_mmap("[kernel.kallsyms]_text", TEXT, PAGE, TEXT, pid=-1)
        recording.sample(KERNEL, TEXT + image.address("schedule") - image.address("_text"))
        self.place("root/boot/vmlinux-6.1-board", image.image)
        self.assertEqual(self.stacks(recording, "--symfs", "root"), ["schedule"])
        other = self.build(self.SOURCE.replace("nop", "ret"), flags)
        self.place("root/boot/vmlinux-6.1-board", other.image)
        self.assertEqual(self.stacks(recording, "--symfs", "root"), ["[[kernel.kallsyms]]"])


class JitMaps(MadeUpTest):
    def assert_names(self, entries: str, stack: str) -> None:
        self.write("tmp/perf-7.map", entries)
        recording = self.start()
        recording.sample(WORK, MAIN)
        self.assert_folds(recording, [f"app;{stack} 1"])

    def test_the_later_entry_wins(self) -> None:
        self.assert_names("10000 1000 old\n10100 100 new\n", "old;new")
        self.assert_names("10100 100 old\n10000 1000 new\n", "new;new")

    def test_the_later_entry_wins_in_a_long_map(self) -> None:
        entries = "".join(f"{0x10010 - n % 9:x} {0x200 - n:x} f{n}\n" for n in range(400))
        self.assert_names(entries, "f399;f253")

    def test_lines_that_make_no_sense_are_skipped(self) -> None:
        entries = "0x10000 0x100 a name\r\n\njunk\n10000 100\n10000 0 empty\n10100 100 unfini"
        self.assert_names(entries, "a name;[perf-7.map]")
