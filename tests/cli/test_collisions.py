"""Names made to share a fingerprint stay apart."""

from harness.command import CommandTest, as_text
from harness.profiles import perf_sample

# With this as the key of a text's first word, the second word would not affect the fingerprint.
KEY = as_text((0xB9096A04E7D800E8).to_bytes(8, "little"))
DECODE = f"{KEY}_decode_frame_of_a_video"
ENCODE = f"{KEY}_encode_frame_of_a_video"


class Collisions(CommandTest):
    def test_in_folded_stacks(self) -> None:
        lines = [f"main;{DECODE} 1", f"main;{ENCODE} 2"]
        self.assertEqual(self.fold("\n".join(lines) + "\n"), lines)

    def test_in_perf_text(self) -> None:
        lines = self.fold(perf_sample(f"main;{DECODE}", 1) + perf_sample(f"main;{ENCODE}", 2))
        self.assertEqual([line.split(";")[-1] for line in lines], [f"{DECODE} 1", f"{ENCODE} 2"])
