"""The words and colours of an SVG, and the options of flamegraph.pl."""

import re
from typing import Tuple

from harness.profiles import ROBOT, perf_sample
from harness.svg import HOSTILE, NS, Picture, SvgTest

TIMED = perf_sample("main;work", 3000000, event="cpu-clock") + perf_sample(
    "main;rest", 1000000, event="cpu-clock", time=102
)


def hue(rgb: Tuple[int, ...]) -> str:
    red, green, blue = rgb
    if red == green:
        return "blue" if blue > red else "yellow"
    if green == blue:
        return "red" if red > green else "aqua"
    if red == blue:
        return "green" if green > red else "purple"
    return "orange" if blue == 0 and red > green else "other"


class Words(SvgTest):
    def test_titles(self) -> None:
        self.assertEqual(self.svg().text("title"), "Flame Graph")
        self.assertEqual(self.svg("--inverted", "--title=").text("title"), "Icicle Graph")
        self.assertIsNone(self.svg().find("subtitle"))
        picture = self.svg("--title", "One", "--subtitle=Two", "--notes", "Three")
        self.assertEqual(
            [picture.text(id) for id in ("title", "subtitle", "notes")], ["One", "Two", "Three"]
        )

    def test_a_long_title_wraps(self) -> None:
        title = " ".join(["word"] * 20)
        picture = self.svg("--title", title, "--width", "300")
        self.assertEqual(picture.text("title"), title)
        self.assertGreater(len(picture.element("title")), 2)

    def test_a_recording_explains_itself(self) -> None:
        picture = self.svg(profile=TIMED)
        self.assertRegex(
            picture.texts("caption")[0], r"^cpu-clock · total 4\S* ms in 2 samples · over 2\S* s$"
        )
        self.assertRegex(picture.frame("work").title, r"^work \(3\S* ms, 75.00%, 1 sample\)$")

    def test_countname_and_factor(self) -> None:
        for options, title in (
            (["--weights", "samples"], "resize (40 samples, 40.00%)"),
            (["--countname", "bytes"], "resize (40 bytes, 40.00%)"),
            (["--countname", "us", "--factor", "1000"], "resize (40,000 us, 40.00%)"),
            (["--countname", "s", "--factor", "0.01"], "resize (0.4 s, 40.00%)"),
        ):
            self.assertEqual(self.svg(*options).frame("resize").title, title)

    def test_nametype(self) -> None:
        holder = self.svg("--nametype", "File:").element("frames")
        self.assertEqual(holder.get("data-nametype"), "File:")

    def test_sizes_and_font(self) -> None:
        picture = self.svg("--width=600", "--height=24", "--fonttype=Courier", "--fontsize=15.5")
        self.assertEqual(
            (picture.width, picture.frames[0].width, picture.frames[0].height), (600, 580, 23)
        )
        self.assertEqual(picture.root.get("font-family"), "Courier")
        self.assertEqual(picture.root.get("font-size"), "15.5")

    def test_fontwidth_decides_the_cut(self) -> None:
        options = ("--width=124", "--fonttype=monospace", "--fontsize=10")
        for width, label in (("1", "x" * 9 + "…"), ("0.5", "x" * 19 + "…"), ("5", "")):
            picture = self.svg(*options, "--fontwidth", width, profile="x" * 50 + " 1\n")
            self.assertEqual(picture.frames[1].label, label)

    def test_names_shorten_before_they_are_cut(self) -> None:
        name = "org/example/deep/package/Parser.parse"
        for width, label in (("600", name), ("140", "Parser.parse"), ("70", "parse")):
            self.assertEqual(
                self.svg("--width", width, profile=f"{name} 1\n").frame(name).label, label
            )

    def test_marks_are_not_drawn(self) -> None:
        picture = self.svg(profile="a_[k];b_[j];c_[i];d_[w] 1\n")
        self.assertEqual([(f.name, f.label) for f in picture.frames[1:]], [(c, c) for c in "abcd"])

    def test_a_share_is_noted_where_it_changes(self) -> None:
        notes = [frame.note for frame in self.svg(profile="a;b;c 60\na;b 15\nz 25\n").frames]
        self.assertEqual(notes, ["100%", "75%", "", "60%", "25%"])

    def test_the_legend_names_the_hottest(self) -> None:
        legend = self.svg().texts("legend")
        self.assertEqual(
            legend[3:7], ["Hottest:", "resize 40.0%", "checksum 35.0%", "decode 10.0%"]
        )

    def test_search_counts_nested_and_narrow_matches(self) -> None:
        picture = self.svg("--search", "decode|CHECKSUM|checksum")
        self.assertEqual(picture.matched(), ["decode", "checksum", "checksum"])
        self.assertIn("Matched: 45.00% for", picture.text("matched"))
        self.assertIn("10.00%", self.svg("--search=walk", "--minwidth=50%").text("matched"))
        zoomed = self.svg("--search", "checksum", "--zoom", "robot;main;frame;decode")
        self.assertIn("60.00% of zoom, 35.00% of all", zoomed.text("matched"))

    def test_search_lights_a_chain_that_holds_a_match(self) -> None:
        picture = self.svg("--chains=fold", "--search=^b$", profile="a;b;c;leaf 6\nz 4\n")
        self.assertEqual(picture.matched(), ["c"])

    def test_bad_values(self) -> None:
        for option in (
            "--width=0", "--width=1.5", "--height=0", "--minwidth=-1", "--minwidth=%", "--total=x",
            "--fontsize=0", "--fontwidth=nan", "--factor=inf", "--colors=pink", "--bgcolors=#12",
            "--search=(",
        ):
            result = self.ncflame("svg", option, stdin=ROBOT)
            self.assert_fails(result, option.partition("=")[0], status=2)

    def test_extreme_values_give_numbers(self) -> None:
        for options in (
            "--width=40 --fontsize=1000", "--fontsize=1e-30 --fontwidth=1e-30", "--height=1",
            "--width=1000000 --height=1000000", "--total=1e300", "--factor=1e308",
        ):
            text = self.output("svg", *options.split(), stdin=ROBOT)
            self.assertEqual(Picture(text).names[0], "all")
            self.assertNotRegex(text, r'="-?(nan|inf)|(width|height)="-')


class Colours(SvgTest):
    def hues(self, colors: str, stack: str) -> str:
        picture = self.svg("--colors", colors, profile=f"{stack} 1\n")
        return " ".join(hue(frame.rgb()) for frame in picture.frames[1:])

    def test_heat_is_the_default(self) -> None:
        picture = self.svg()
        self.assertEqual(picture.frame("resize").fill, "rgb(215,0,0)")
        self.assertEqual(picture.frame("main").fill, picture.frame("worker").fill)
        self.assertEqual(picture.frame("resize").element[2].get("fill"), "#fff")

    def test_one_hue(self) -> None:
        for name in ("red", "blue", "aqua", "yellow", "purple", "orange"):
            self.assertEqual(self.hues(name, "a;b"), f"{name} {name}")
        self.assertEqual(self.hues("green", "a") + self.hues("io", "a"), "greenblue")
        self.assertEqual(self.hues("wakeup", "a"), "aqua")

    def test_hot_and_mem(self) -> None:
        for frame in self.svg("--colors", "hot").frames:
            self.assertTrue(frame.rgb()[0] >= 205 and frame.rgb()[2] <= 55, frame.fill)
        for frame in self.svg("--colors", "mem").frames:
            self.assertTrue(frame.rgb()[0] == 0 and frame.rgb()[1] >= 190, frame.fill)

    def test_languages(self) -> None:
        self.assertEqual(
            self.hues("java", "a_[j];java/lang/X.y;b_[i];C::d;e_[k];f"),
            "green green aqua yellow orange red",
        )
        self.assertEqual(
            self.hues("js", "f /a/b.js;a_[j];C::d;e_[k];f"), "green aqua yellow orange red"
        )
        self.assertEqual(self.hues("perl", "Perl_run;C::d;e_[k];f"), "green yellow orange red")

    def test_chain(self) -> None:
        self.assertEqual(self.hues("chain", "a;b_[w]"), "blue aqua")
        picture = self.svg("--colors", "chain", profile="a;--;waker 1\nb;c;d 1\n")
        self.assertEqual(picture.frame("--").rgb(), (160, 160, 160))
        self.assertEqual(
            [hue(picture.frame(name).rgb()) for name in ("waker", "d")], ["aqua", "blue"]
        )

    def test_hash_depends_on_the_name_alone(self) -> None:
        picture = self.svg("--hash")
        other = self.svg("--hash", "--random", profile="x;resize 1\n")
        self.assertEqual(picture.frame("resize").fill, other.frame("resize").fill)
        self.assertNotEqual(picture.frame("main").fill, picture.frame("worker").fill)

    def test_random_varies_one_name(self) -> None:
        picture = self.svg("--random", profile=";".join(["same"] * 20) + " 1\n")
        self.assertGreater(len({frame.fill for frame in picture.frames}), 10)
        self.assertIn("shades at random", picture.texts("legend"))

    def test_negate_changes_only_a_comparison(self) -> None:
        self.assertEqual(
            self.output("svg", "--negate", stdin=ROBOT), self.output("svg", stdin=ROBOT)
        )

    def test_backgrounds(self) -> None:
        for name, bottom, ink in (
            ("yellow", "#eeeeb0", "#222"),
            ("blue", "#e0e0ff", "#222"),
            ("green", "#e0ffe0", "#222"),
            ("grey", "#e8e8e8", "#222"),
            ("#10202A", "#10202a", "#eee"),
        ):
            picture = self.svg("--bgcolors", name)
            self.assertEqual(picture.element("paper")[1].get("stop-color"), bottom)
            self.assertEqual(picture.root.get("fill"), ink)


class PaletteMap(SvgTest):
    def test_is_made_with_the_colours_drawn(self) -> None:
        drawn = {f"{frame.name}->{frame.fill}" for frame in self.svg("--cp").frames}
        self.assertEqual(set(self.read("palette.map").splitlines()), drawn)

    def test_is_read_and_extended_and_loses_nothing(self) -> None:
        old = [
            "a->b->rgb(1,2,3)", "operator->->rgb(4, 5, 6)", "k_[k]->#070809", "absent->rgb(9,9,9)",
            "# a remark", "caf\udce9->rgb(1,1,1)",
        ]
        self.write("palette.map", "\r\n".join(old))
        picture = self.svg("--cp", profile="a->b;operator->;k_[k];new->one 1\n")
        self.assertEqual([f.rgb() for f in picture.frames[1:4]], [(1, 2, 3), (4, 5, 6), (7, 8, 9)])
        new = [f"{name}->{picture.frame(name).fill}" for name in ("all", "new->one")]
        self.assertCountEqual(self.read("palette.map").splitlines(), old + new)

    def test_the_last_line_for_a_name_keeps_winning(self) -> None:
        self.write(
            "palette.map",
            "a->rgb(1,1,1)\na->rgb(9,9,9)\na->rgb(1,1,1)\nb->rgb(9,9,9)\nb->rgb(1,1,1)\n",
        )
        for _ in range(2):
            picture = self.svg("--cp", profile="a;b 1\n")
            self.assertEqual([f.rgb() for f in picture.frames[1:]], [(1, 1, 1)] * 2)

    def test_outlasts_another_palette(self) -> None:
        first = [frame.fill for frame in self.svg("--cp", "--random").frames]
        self.assertEqual([frame.fill for frame in self.svg("--cp", "--colors=io").frames], first)

    def test_is_left_alone_without_cp(self) -> None:
        self.write("palette.map", "main->rgb(1,2,3)\n")
        self.assertNotEqual(self.svg("--colors=hot").frame("main").rgb(), (1, 2, 3))
        self.assertEqual(self.read("palette.map"), "main->rgb(1,2,3)\n")

    def test_is_never_drawn_from(self) -> None:
        self.write("palette.map", 'main->red" onclick="x\n')
        self.assertNotIn("onclick", self.output("svg", "--cp", stdin=ROBOT))

    def test_unreadable(self) -> None:
        (self.folder / "palette.map").mkdir()
        self.assert_fails(self.ncflame("svg", "--cp", stdin=ROBOT), "palette.map")


class Safety(SvgTest):
    def check(self, *options: str, profile: str = ROBOT) -> Picture:
        """The file is well-formed, and holds no element or handler that a plain one lacks."""
        self.need("xmllint")
        text = self.output("svg", *options, stdin=profile)
        self.assertEqual(self.execute(["xmllint", "--noout", "--nonet", "-"], text), (0, "", ""))
        picture, plain = Picture(text), self.svg("--notes=x", "--width=200")
        self.assertLessEqual(
            {e.tag for e in picture.root.iter()}, {e.tag for e in plain.root.iter()}
        )
        self.assertEqual(
            [key for e in picture.root.iter() for key in e.attrib if key.startswith("on")], []
        )
        for tag in (NS + "script", NS + "style"):
            self.assertEqual([e.text for e in picture.root.iter(tag)], [plain.root.findtext(tag)])
        return picture

    def test_names(self) -> None:
        profile = "".join(f"main;{name};ns::{name}::f;leaf 1\n" for name in HOSTILE)
        self.assertLessEqual(set(HOSTILE[:-2]), set(self.check(profile=profile).names))
        self.assertIn("data-folded", self.output("svg", "--chains=fold", stdin=profile))
        self.check("--chains=fold", "--self", profile=profile)
        self.check("--reverse", "--width=9000", profile=profile)

    def test_options(self) -> None:
        options = ("--title", "--subtitle", "--notes", "--fonttype", "--countname", "--nametype")
        for text in HOSTILE:
            with self.subTest(text):
                words = [word for option in options for word in (option, text)]
                picture = self.check(
                    *words, "--search", f"\\Q{text}", "--zoom", text, profile=f"{text} 1\n"
                )
                self.assertEqual(len(picture.matched()), 1)
                if text in HOSTILE[:-2]:
                    self.assertEqual((picture.text("title"), picture.text("notes")), (text, text))

    def test_bytes_that_xml_cannot_hold_are_spelled_out(self) -> None:
        self.assertEqual(self.check(profile="a\x01\udcffé 1\n").names[1], "a\\x01\\xffé")

    def test_refers_to_nothing_outside(self) -> None:
        text = self.output("svg", stdin=ROBOT)
        self.assertEqual(set(re.findall(r"\w+://([^/]*)", text)), {"www.w3.org"})
        self.assertNotRegex(text, r"href|@import|<!DOCTYPE|url\([^#]")

    def test_equal_input_gives_equal_bytes(self) -> None:
        profile = ROBOT + "robot;größe漢字 7\n"
        for options in ([], ["--colors=java"], ["--self", "--search=c"]):
            first = self.output("svg", *options, stdin=profile)
            self.env.update(LC_ALL="C", TZ="Asia/Tokyo")
            shuffled = "".join(reversed(profile.splitlines(keepends=True)))
            self.assertEqual(self.output("svg", *options, self.write("other", shuffled)), first)
            del self.env["LC_ALL"]
