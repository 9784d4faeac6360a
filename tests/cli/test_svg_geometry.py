"""Where the frames of an SVG are."""

import random

from harness.profiles import ROBOT
from harness.svg import MARGIN, NS, SvgTest, expected_places


def random_profile(seed: int) -> str:
    dice = random.Random(seed)
    stacks = (dice.choices(["a", "b", "B", "ab", "c"], k=dice.randint(1, 6)) for _ in range(60))
    return "".join(f"{';'.join(stack)} {dice.randint(1, 30)}\n" for stack in stacks)


class Tree(SvgTest):
    def test_siblings_go_by_name_after_the_own_part(self) -> None:
        self.assertEqual(
            self.svg(profile="m;z 50\nm;a 20\nm 30\n").places(100),
            [("all", 0, 0, 100), ("m", 1, 0, 100), ("a", 2, 30, 50), ("z", 2, 50, 100)],
        )

    def test_random_trees(self) -> None:
        for seed in range(4):
            profile = random_profile(seed)
            for options in ([], ["--inverted"], ["--reverse"], ["--width", "777", "--height", "9"]):
                with self.subTest(seed=seed, options=options):
                    expected = expected_places(profile, reverse="--reverse" in options)
                    picture = self.svg(*options, profile=profile)
                    self.assertEqual(picture.places(expected[0][3]), expected)

    def test_order_by_weight(self) -> None:
        self.assertEqual(
            self.svg("--order", "weight").places(100), expected_places(ROBOT, by_weight=True)
        )

    def test_flames_rise_and_icicles_hang(self) -> None:
        for options, step in (([], -16), (["--inverted"], 16)):
            picture = self.svg(*options)
            self.assertEqual(picture.frame("robot").y - picture.frame("all").y, step)
            self.assertGreater(
                min(f.y for f in picture.frames), float(picture.element("matched").attrib["y"])
            )
            self.assertLess(
                max(f.y + f.height for f in picture.frames),
                float(picture.element("details").attrib["y"]),
            )

    def test_neighbours_meet_exactly(self) -> None:
        leaves = self.svg(profile="".join(f"f{i:03} 1\n" for i in range(701))).frames[1:]
        ends = [round(leaf.x + leaf.width, 2) for leaf in leaves]
        self.assertEqual([MARGIN] + ends, [leaf.x for leaf in leaves] + [1200 - MARGIN])

    def test_a_very_deep_stack(self) -> None:
        picture = self.svg(profile=";".join(f"f{i}" for i in range(20000)) + " 1\n")
        self.assertEqual(picture.places(1)[-1], ("f19999", 20000, 0, 1))

    def test_folds_are_stated(self) -> None:
        profile = "a;b;c;" + "walk;" * 30 + "leaf 60\nz 40\n"
        picture = self.svg("--chains", "fold", profile=profile)
        self.assertEqual(picture.names, ["all", "c", "walk", "leaf", "z"])
        self.assertEqual([f.note for f in picture.frames[1:3]], ["+2 folded, 60%", "×30"])
        self.assertIn("folded", picture.texts("caption")[0])

    def test_self_lights_the_own_part(self) -> None:
        decode = self.svg("--self").frame("decode")
        whole, own = decode.element.findall(NS + "rect")
        self.assertEqual((whole.get("width"), own.get("width")), ("295.00", "118.00"))
        self.assertEqual((whole.get("fill"), decode.note), ("rgb(226,226,226)", "10%"))


class Zoom(SvgTest):
    def test_fills_the_width(self) -> None:
        picture = self.svg("--zoom", "robot;main;plan")
        self.assertEqual(picture.places(15), [("plan", 0, 0, 15), ("walk", 1, 5, 15)])
        self.assertIn("Zoom: all › robot › main › plan · 15.0% of all", picture.texts("caption"))
        self.assertIn("10.00%", picture.frame("walk").title)

    def test_reversed(self) -> None:
        places = self.svg("--reverse", "--zoom", "checksum").places(35)
        self.assertEqual(
            [place for place in places if place[1] == 1],
            [("decode", 1, 0, 15), ("worker", 1, 15, 35)],
        )

    def test_no_such_frame(self) -> None:
        self.assert_fails(self.ncflame("svg", "--zoom", "robot;nope", stdin=ROBOT), "'nope'")


class Total(SvgTest):
    def test_leaves_room_and_says_so(self) -> None:
        picture = self.svg("--total", "400")
        self.assertEqual(picture.places(400), expected_places(ROBOT))
        self.assertIn("10.00%", picture.frame("resize").title)
        self.assertIn("shares are of 400", picture.texts("caption")[0])

    def test_too_small_is_ignored_with_a_warning(self) -> None:
        result = self.ncflame("svg", "--total", "50", stdin=ROBOT)
        self.assertEqual((result.status, result.out), (0, self.output("svg", stdin=ROBOT)))
        self.assertIn("--total 50", result.err)


class MinWidth(SvgTest):
    def test_leaves_gaps_and_moves_nothing(self) -> None:
        for width, least in (("15%", 15), ("15.1%", 16), ("177", 15), ("178", 16), ("0", 0)):
            with self.subTest(width):
                kept = [place for place in expected_places(ROBOT) if place[3] - place[2] >= least]
                self.assertEqual(self.svg("--minwidth", width).places(100), kept)

    def test_default_is_a_tenth_of_a_pixel(self) -> None:
        profile = "big 117980\nin 11\nout 9\n"
        self.assertEqual(self.svg(profile=profile).names, ["all", "big", "in"])
        self.assertIn("out", self.svg("--minwidth", "0", profile=profile).names)

    def test_rows_left_empty_take_no_room(self) -> None:
        tower = self.svg("--minwidth", "5%", "--colors", "hot", profile="a 99\nb;c;d;e 1\n")
        self.assertEqual(tower.height, self.svg("--colors", "hot", profile="a 1\n").height)

    def test_the_root_stays(self) -> None:
        self.assertEqual(self.svg("--minwidth", "200%").names, ["all"])


class FlameChart(SvgTest):
    PROFILE = "m;z 10\nm;z;y 20\nm;a 5\nm 25\nm;z 40\n"

    def test_merges_only_neighbours(self) -> None:
        picture = self.svg("--flamechart", profile=self.PROFILE)
        self.assertEqual(
            picture.places(100)[1:],
            [
                ("m", 1, 0, 100),
                ("z", 2, 0, 30),
                ("y", 3, 10, 30),
                ("a", 2, 30, 35),
                ("z", 2, 60, 100),
            ],
        )
        self.assertEqual(picture.text("title"), "Flame Chart")

    def test_reversed(self) -> None:
        self.assertEqual(
            self.svg("--flamechart", "--reverse", profile="a;x 1\nb;x 2\na;y 1\n").places(4)[1:],
            [("x", 1, 0, 3), ("a", 2, 0, 1), ("b", 2, 1, 3), ("y", 1, 3, 4), ("a", 2, 3, 4)],
        )

    def test_minwidth_and_total(self) -> None:
        picture = self.svg("--flamechart", "--minwidth=12%", "--total=200", profile=self.PROFILE)
        self.assertEqual(picture.places(200)[2:], [("z", 2, 0, 30), ("z", 2, 60, 100)])

    def test_refuses_what_would_reorder(self) -> None:
        for option, value in (("--order", "name"), ("--zoom", "m")):
            result = self.ncflame("svg", "--flamechart", option, value, stdin=self.PROFILE)
            self.assert_fails(result, "--flamechart", option, status=2)


class PageHeight(SvgTest):
    PROFILE = "wide 999\n" + ";".join(f"f{i}" for i in range(100)) + " 1\n"

    def test_a_hairline_tower_does_not_make_the_page_tall(self) -> None:
        picture = self.svg(profile=self.PROFILE)
        self.assertLess(picture.height, 250)
        self.assertEqual(picture.frame("f99").element.get("class"), "hidden")
        self.assertIn("zoom in for 98 more rows", " ".join(picture.texts("caption")))

    def test_minwidth_or_a_match_shows_it(self) -> None:
        for options in ["--minwidth", "0.1"], ["--search", "f99"]:
            picture = self.svg(*options, profile=self.PROFILE)
            self.assertIsNone(picture.frame("f99").element.get("class"))
            self.assertGreater(picture.frame("f99").y, 0)

    def test_the_worst_warning_is_in_the_heading(self) -> None:
        picture = self.svg(profile="main;[unknown] 60\nmain;work 40\n")
        self.assertIn("60.0% of the weight is under unknown symbols", picture.text("warning"))
        self.assertIsNone(self.svg().find("warning"))
