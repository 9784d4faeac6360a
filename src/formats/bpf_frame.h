/* Frames as BCC and bpftrace print them, and what they reveal of the kernel. */
#ifndef NCFLAME_FORMATS_BPF_FRAME_H
#define NCFLAME_FORMATS_BPF_FRAME_H

#include "base/span.h"
#include "model/frames.h"

struct bpf_frame {
    struct span name;
    struct span module; /* a path, a name, or empty */
    enum frame_kind kind;
    struct span file; /* may be empty */
    uint64_t line;
};

/* Reads "[#index] [address] symbol[+offset[@file:line]] [(module)]". */
struct bpf_frame bpf_parse_frame(struct span line);

/* Neither tool says whose a frame is. These know the names at which stacks start. */
bool bpf_is_kernel_entry(struct span name);
bool bpf_is_user_entry(struct span name);

#endif
