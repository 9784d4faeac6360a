"""Names that share a fingerprint under one key stay apart, because each run draws its own keys."""

from typing import List

from harness.command import CommandTest, as_text
from harness.profiles import perf_sample

# With this as the key of a text's first word, the second word does not affect the fingerprint.
KEY = 0xB9096A04E7D800E8
FIRST_WORD = as_text(KEY.to_bytes(8, "little"))
DECODE = f"{FIRST_WORD}_decode_frame_of_a_video"
ENCODE = f"{FIRST_WORD}_encode_frame_of_a_video"

FOLDED = f"main;{DECODE} 1\nmain;{ENCODE} 2\n"
PERF_TEXT = perf_sample(f"main;{DECODE}", 1) + perf_sample(f"main;{ENCODE}", 2)

# Makes every word of every key KEY.
FIXED_ENTROPY = """
#include <stddef.h>
int getentropy(void *buffer, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)buffer)[i] = KEY >> i % 8 * 8;
    return 0;
}
"""


class CollisionTest(CommandTest):
    def leaves(self, profile: str) -> List[str]:
        return [line.rpartition(";")[2] for line in self.fold(profile)]


class RandomKeys(CollisionTest):
    def test_folded_stacks_stay_apart(self) -> None:
        self.assertEqual(self.fold(FOLDED), FOLDED.split("\n")[:-1])

    def test_perf_text_stays_apart(self) -> None:
        self.assertEqual(self.leaves(PERF_TEXT), [f"{DECODE} 1", f"{ENCODE} 2"])


class FixedKeys(CollisionTest):
    """The same inputs do collide under KEY. If they cease to, the tests above prove nothing."""

    def setUp(self) -> None:
        super().setUp()
        self.need("cc")
        self.need_real_processor("the binary is static")
        source = self.write("entropy.c", FIXED_ENTROPY)
        built = self.execute(["cc", "-shared", "-fPIC", f"-DKEY={KEY}ULL", "-o", "key.so", source])
        self.assertEqual(built.status, 0, built.err)
        self.env["LD_PRELOAD"] = "./key.so"
        self.env["ASAN_OPTIONS"] = self.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"

    def test_folded_stacks_collide(self) -> None:
        self.assertEqual(self.leaves(FOLDED), [f"{DECODE} 3"])

    def test_perf_text_collides(self) -> None:
        self.assertEqual(self.leaves(PERF_TEXT), [f"{DECODE} 3"])

    def test_names_that_differ_in_another_word_stay_apart(self) -> None:
        other = DECODE.replace("video", "movie")
        leaves = self.leaves(FOLDED.replace(ENCODE, other))
        self.assertCountEqual(leaves, [f"{DECODE} 1", f"{other} 2"])
