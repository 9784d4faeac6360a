"""How the frames of `perf script` text are named, and the options of stackcollapse-perf.pl."""

from typing import Dict

from harness.command import CommandTest
from harness.profiles import frame_line, perf_sample

MAP = "/tmp/perf-41.map"


class NamesTest(CommandTest):
    def name(self, frame: str, *options: str, comm: str = "app") -> str:
        """What becomes of one frame line."""
        text = f"{comm} 42 5.000001: 1 cycles: \n{frame}\n"
        (line,) = self.fold(text, "--strict", "--no-comm", *options)
        return line[: -len(" 1")]

    def assert_renamed(self, names: Dict[str, str], module: str = "/usr/bin/app") -> None:
        found = {symbol: self.name(frame_line(f"{symbol}+0x1c", module)) for symbol in names}
        self.assertEqual(found, names)

    def assert_kept(self, *symbols: str, module: str = "/usr/bin/app") -> None:
        self.assert_renamed({symbol: symbol for symbol in symbols}, module)


class Symbols(NamesTest):
    def test_offset_and_module_are_optional(self) -> None:
        for frame in ["f", "f+0x1c", "f (/a)", "f+0x1c (/opt/My App (x86)/a)", "f+0x1c (inlined)"]:
            self.assertEqual(self.name(f"\t          401a2b {frame}\n"), "f")

    def test_unknown_symbols_are_named_by_their_module(self) -> None:
        for symbol, module, expected in [
            ("[unknown]", "/lib/libz.so.1", "[libz.so.1]"),
            ("", "/lib/libz.so.1", "[libz.so.1]"),
            ("[unknown]", "/lib/libz.so.1 (deleted)", "[libz.so.1]"),
            ("[unknown]", "/lib/libz.so.1+0x4f0", "[libz.so.1]"),
            ("[unknown]", "[vdso]", "[[vdso]]"),
            ("[unknown]", "[unknown]", "[unknown]"),
        ]:
            self.assertEqual(self.name(frame_line(symbol, module)), expected)

    def test_an_address_alone_is_unknown(self) -> None:
        self.assertEqual(self.name("\t          401a2b\n"), "[unknown]")

    def test_a_leading_parenthesis_is_kept(self) -> None:
        self.assert_kept("(anonymous namespace)::f", "(garbage collector)")

    def test_arrows_split_only_the_frames_of_a_jit_map(self) -> None:
        self.assert_kept("Handle::operator->", "call<fn() -> u8>")
        self.assert_renamed({"outer->middle->inner": "outer;middle_[i];inner_[i]"}, MAP)

    def test_argument_lists_are_cut(self) -> None:
        self.assert_renamed(
            {
                "Tree::find(int) const": "Tree::find",
                "(anonymous namespace)::f(void (*)(int))": "(anonymous namespace)::f",
                "Less::operator()(int, int)": "Less::operator()",
                "f(int)::{lambda(int)#1}::operator()(int)": "f(int)::{lambda(int)#1}::operator()",
                "truncated(std::vector<int, std::al": "truncated",
            }
        )

    def test_other_parentheses_stay(self) -> None:
        self.assert_kept(
            "Less::operator()",
            "net/http.(*conn).serve",
            "std::function<void(int)>::swap",
            "drop_in_place<(u8,u8)>",
            "run(int)::Local::step",
            "JS:*render /srv/(shop)/page.js:10:3",
            "handler (anonymous)",
        )

    def test_overloads_merge(self) -> None:
        text = perf_sample("f(int)", 2) + perf_sample("f(char const*)", 3)
        self.assertEqual(self.fold(text), ["app;f 5"])

    def test_regular_expressions_and_quotes_stay_whole(self) -> None:
        self.assert_kept("RegExp:a->b(c|d)", "RegExp:[\"']x", "JS:'quoted'", module=MAP)

    def test_semicolons_become_colons(self) -> None:
        self.assert_renamed({"fill<[u8; 4]>": "fill<[u8: 4]>"})

    def test_only_java_classes_lose_their_l(self) -> None:
        method = frame_line("Ljava/util/Map;::get", MAP)
        self.assertEqual(self.name(method, comm="java"), "java/util/Map:::get")
        self.assertEqual(self.name(method, comm="node"), "Ljava/util/Map:::get")
        self.assertEqual(self.name(frame_line("LinkResolver::f"), comm="java"), "LinkResolver::f")

    def test_one_line_is_named_anew_for_each_process(self) -> None:
        text = "".join(perf_sample("La/B;Lc/D", comm=comm) for comm in ["java", "node", "java"])
        self.assertEqual(self.fold(text), ["java;a/B;c/D 2", "node;La/B;Lc/D 1"])


class Options(NamesTest):
    def test_pid_and_tid(self) -> None:
        for ids, option, expected in [
            ("41/42", "--pid", "app-41"),
            ("41/42", "--tid", "app-41/42"),
            ("42", "--pid", "app-?"),
            ("42", "--tid", "app-?/42"),
            ("0/0", "--pid", "app-0"),
        ]:
            self.assertEqual(self.fold(perf_sample("f", ids=ids), option), [f"{expected};f 1"])

    def test_kernel_marks_the_kernel_and_its_modules(self) -> None:
        for module in ["[kernel.kallsyms]", "[ext4]", "/boot/vmlinux-6.1", "/vmlinux", "/m/a.ko"]:
            self.assertEqual(self.name(frame_line("f", module), "--kernel"), "f_[k]")

    def test_kernel_leaves_user_mappings(self) -> None:
        for module in ["[vdso]", "[heap]", "[unknown]", "/usr/bin/app", MAP]:
            self.assertEqual(self.name(frame_line("f", module), "--kernel"), "f")

    def test_jit(self) -> None:
        self.assertEqual(self.name(frame_line("f", MAP), "--jit"), "f_[j]")
        self.assertEqual(self.name(frame_line("f", "/j/jitted-41-7.so"), "--jit"), "f_[j]")
        self.assertEqual(self.name(frame_line("f", "[kernel.kallsyms]"), "--jit"), "f")

    def test_all_does_both_but_leaves_inlined_parts(self) -> None:
        frames = frame_line("read", "[kernel.kallsyms]") + frame_line("a->b", MAP)
        self.assertEqual(self.name(frames, "--all"), "a_[j];b_[i];read_[k]")

    def test_addrs(self) -> None:
        frames = frame_line("[unknown]", "/lib/libz.so", "7f10") + frame_line("", "[unknown]", "2a")
        self.assertEqual(self.name(frames, "--addrs"), "[unknown <2a>];[libz.so <7f10>]")
