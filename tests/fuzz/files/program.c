/* The code that fuzzed recordings point into; see make_seeds.py. It is never run. */
int imported(int value);
int leaf(int value);
int framed(int value);
int entry(int value);

static inline int inlined(int value)
{
    return imported(value) * 3;
}

__attribute__((noinline)) int leaf(int value)
{
    return value * value;
}

__attribute__((noinline)) int framed(int value)
{
    volatile char bytes[value];
    bytes[0] = 1;
    return leaf(bytes[0]) + inlined(value);
}

int entry(int value)
{
    return framed(value) + inlined(value);
}

/* Rules that compilers do not write. Registers 6, 7 and 16 are rbp, rsp and rip on x86-64. */
__asm__(".text\n"
        "trampoline: .cfi_startproc\n"
        ".cfi_signal_frame\n"
        ".cfi_escape 0x0f, 3, 0x77, 16, 0x06\n" /* the CFA is saved at register 7 + 16 */
        ".cfi_escape 0x10, 16, 2, 0x77, 8\n"    /* register 16 is saved at register 7 + 8 */
        ".fill 8\n"
        /* As in a PLT: the CFA is register 7 + 8 + (((register 16 & 15) >= 11) << 3). */
        ".cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22\n"
        ".cfi_register 6, 3\n"
        ".fill 8\n"
        ".cfi_endproc\n"
        "outermost: .cfi_startproc\n"
        ".cfi_undefined 16\n"
        ".cfi_undefined 30\n"
        ".fill 8\n"
        ".cfi_endproc\n"
        "without_rules: .fill 8\n");
