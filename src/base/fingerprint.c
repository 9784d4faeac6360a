#include "base/fingerprint.h"

#include <sys/random.h>

#include "base/memory.h"
#include "base/system/fatal.h"

enum {
    ENTROPY_PER_CALL = 256 /* the most that getentropy() gives */
};

void fingerprint_secret_init(struct fingerprint_secret *secret)
{
    for (size_t done = 0; done < sizeof *secret; done += ENTROPY_PER_CALL) {
        if (getentropy((char *)secret + done, MIN(sizeof *secret - done, ENTROPY_PER_CALL)) != 0)
            fatal_exit("ncflame: the getrandom system call failed; it needs Linux 3.17 or later\n");
    }
}

struct wide fingerprint_other_size(const struct fingerprint_secret *secret, struct span text,
                                   uint64_t seed)
{
    if (text.length < FINGERPRINT_BLOCK) {
        char padded[FINGERPRINT_BLOCK] = {0};
        memcpy(padded, text.data, text.length);
        return fingerprint_chunk(secret, (struct span){padded, sizeof padded}, seed);
    }
    /* Each chunk's hash includes the hash of those before it. The last two chunks overlap. */
    struct wide hash = {0, 0};
    for (size_t done = 0; done < text.length; done += FINGERPRINT_CHUNK) {
        struct span chunk = span_from(text, MIN(done, text.length - FINGERPRINT_CHUNK));
        struct wide part = fingerprint_chunk(secret, span_head(chunk, FINGERPRINT_CHUNK), seed);
        char so_far[FINGERPRINT_BLOCK];
        memcpy(so_far, &hash, sizeof so_far);
        fingerprint_add(&part, so_far, secret->earlier_chunks);
        hash = part;
    }
    return hash;
}
