"""Reads an SVG as people's scripts do, and works out where its frames belong."""

from typing import Dict, List, NamedTuple, Optional, Tuple
from xml.etree import ElementTree

from harness.command import CommandTest, Content
from harness.profiles import ROBOT

NS = "{http://www.w3.org/2000/svg}"
MARGIN = 10
MATCH = "rgb(230,0,230)"

# A name, its row counted from the root, and its two edges as weights.
Place = Tuple[str, int, float, float]


class Frame(NamedTuple):
    name: str
    title: str
    label: str
    note: str
    x: float
    y: float
    width: float
    height: float
    fill: str
    element: ElementTree.Element

    def rgb(self) -> Tuple[int, ...]:
        return tuple(int(channel) for channel in self.fill[4:-1].split(","))


def frame_of(group: ElementTree.Element) -> Frame:
    title, rect = group[0], group[1]
    assert (title.tag, rect.tag) == (NS + "title", NS + "rect") and title.text
    label, note = ([text.text or "" for text in group.findall(NS + "text")] + [""])[:2]
    x, y, width, height = (float(rect.attrib[key]) for key in ("x", "y", "width", "height"))
    name = title.text.rpartition(" (")[0]
    return Frame(name, title.text, label, note, x, y, width, height, rect.attrib["fill"], group)


class Picture:
    def __init__(self, text: str) -> None:
        self.root = ElementTree.fromstring(text.encode())
        self.width = float(self.root.attrib["width"])
        self.height = float(self.root.attrib["height"])
        self.frames = [frame_of(group) for group in self.element("frames")]
        self.names = [frame.name for frame in self.frames]

    def find(self, identifier: str) -> Optional[ElementTree.Element]:
        return self.root.find(f".//*[@id='{identifier}']")

    def element(self, identifier: str) -> ElementTree.Element:
        found = self.find(identifier)
        assert found is not None, f"there is no #{identifier}"
        return found

    def text(self, identifier: str) -> str:
        return "".join(self.element(identifier).itertext())

    def texts(self, kind: str) -> List[str]:
        """The texts of a class, such as "caption" or "legend"."""
        return ["".join(text.itertext()) for text in self.root.findall(f".//*[@class='{kind}']")]

    def frame(self, name: str) -> Frame:
        """The first with this name."""
        return self.frames[self.names.index(name)]

    def matched(self) -> List[str]:
        return [frame.name for frame in self.frames if frame.fill == MATCH]

    def places(self, span: float) -> List[Place]:
        """Where the frames are, to a tenth, if `span` fills the width."""
        base, scale = self.frames[0], span / (self.width - 2 * MARGIN)
        return [
            (
                frame.name,
                round(abs(frame.y - base.y) / (base.height + 1)),
                round((frame.x - MARGIN) * scale, 1),
                round((frame.x + frame.width - MARGIN) * scale, 1),
            )
            for frame in self.frames
        ]


def expected_places(folded: str, by_weight: bool = False, reverse: bool = False) -> List[Place]:
    """Depth first. By name a frame's own part comes before its children, by weight after."""
    totals: Dict[Tuple[str, ...], int] = {}
    for line in folded.splitlines():
        stack, _, weight = line.rpartition(" ")
        path = ("all", *stack.split(";")[:: -1 if reverse else 1])
        for depth in range(1, len(path) + 1):
            totals[path[:depth]] = totals.get(path[:depth], 0) + int(weight)

    def place(path: Tuple[str, ...], start: int) -> List[Place]:
        places: List[Place] = [(path[-1], len(path) - 1, start, start + totals[path])]
        children = sorted(other for other in totals if other[:-1] == path)
        if by_weight:
            children.sort(key=lambda child: -totals[child])
        else:
            start += totals[path] - sum(totals[child] for child in children)
        for child in children:
            places += place(child, start)
            start += totals[child]
        return places

    return place(("all",), 0)


class SvgTest(CommandTest):
    def svg(self, *options: str, profile: Content = ROBOT) -> Picture:
        return Picture(self.output("svg", *options, stdin=profile))


# Each would end an element, an attribute, a comment or a script, or is not allowed in XML.
HOSTILE = [
    "</script><script>document.ran=1</script>",
    "</title><image href='x' onerror='document.ran=1'/>",
    '" onmouseover="document.ran=1" x="',
    "'+(document.ran=1)+'",
    "${document.ran=1}`\\",
    "]]><![CDATA[",
    "--><!-- -- <?x ?>",
    "a&b &lt &#0 %s%n",
    "\x01\x08\x1b\x7f\u0085\u202e",
    "\udcff\udcc0\udc80\udced\udca0\udc80\ufffe\uffff",
]
