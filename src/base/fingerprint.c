#include "base/fingerprint.h"

#include "base/memory.h"

/* Random, but for bits that keep any word of ASCII text from cancelling one. */
const uint64_t fingerprint_keys[FINGERPRINT_KEYS][2] = {
    {0xb9096a04e7d800e8U, 0xc963cfe0afae5abbU}, {0xe1454c40c439f3caU, 0xa6b563b1e794ee94U},
    {0xac8be7d742840dabU, 0xd96e5adfa2beeeb1U}, {0x99fcfc64e7aa85f6U, 0xd3d23c0bdf43efb2U},
    {0xe7ca430e92ac3dc2U, 0x86e82a012b5c5cd1U}, {0xe820212c695993d4U, 0x9333bc1cfe6c2b83U},
    {0xa0050ed31a6e72b9U, 0xf972a36d51b31aecU}, {0x94a67f00f335c3d7U, 0xe977a41b730bed9cU},
    {0xb32726d0356a41d2U, 0xa0187b4d51209e8fU}, {0xae6ac4a9e89c5bc7U, 0xd42861cd55e7d6feU},
    {0x97bcc74d6d683cf8U, 0x8491cabea0afe3d6U}, {0xd775f593ce3ad2b2U, 0xe7a9b05c7dfb27e8U},
    {0xb4d2ea1614daf4e7U, 0xbe1dcfb592bde39cU}, {0xb3aa391808fc2081U, 0x9570bc621832c9e2U},
    {0xc0e0529930b9f689U, 0xc3b1b366b1852ac8U}, {0xce18a3634891a69bU, 0xc1bc858eb0b436aeU},
    {0x9fbba63829d144e4U, 0xe7db270d1e216296U}, {0xc47e604605f9eb87U, 0xbbe4c78bb4ae3dd3U},
    {0xd756a407dbeecec2U, 0x92ed2607383c01fbU}, {0x8e56d5813cd158afU, 0xcc8fc5260352a9bfU},
    {0x9e1fcc46a51571f0U, 0xc786a2284cfdb1e7U}, {0xb1dd1b80230a10acU, 0xd5fac783a59981e5U},
    {0xb8a6acd6998823d6U, 0xe810b08a72880ecaU}, {0xec246343272be0eaU, 0xc617edaaa37feba2U},
    {0xd532b79f8e41a78fU, 0xa81f772f6ed299e4U}, {0xe7e0e2a62a27ead5U, 0xb4ec0652edc814c1U},
    {0x9efc20c9dcf8bef6U, 0xa00c54e9b096ebf5U}, {0xc79f25eefefa02c3U, 0xedb56e5b94929296U},
    {0xb959999c584355b8U, 0xe82458191dc903d7U}, {0x8d44edc59b914ac8U, 0xb1826e0a84fd2ec5U},
    {0xac1d87286fba579bU, 0xac1d8f47fe1d51dbU}, {0x94bc028ad6e8549aU, 0xc8b050241d6597e2U},
};

struct wide fingerprint_odd_size(struct span text, uint64_t seed)
{
    if (text.length < 16) {
        char padded[16] = {0};
        memcpy(padded, text.data, text.length);
        return fingerprint_stretch((struct span){padded, sizeof padded}, seed);
    }
    /* Each stretch is keyed by all before it. The last overlaps the one before. */
    struct wide print = {0, 0};
    for (size_t done = 0; done < text.length; done += sizeof fingerprint_keys) {
        struct span stretch = span_from(text, MIN(done, text.length - sizeof fingerprint_keys));
        struct wide part = fingerprint_stretch(span_head(stretch, sizeof fingerprint_keys), seed);
        char so_far[16];
        memcpy(so_far, &print, sizeof so_far);
        fingerprint_add(&part, so_far, fingerprint_keys[FINGERPRINT_KEYS - 1]);
        print = part;
    }
    return print;
}
