/* Spins in three places whose callers only unwinding can find. It needs no library. */
#define FUNCTION static __attribute__((noinline, used))

enum {
    RT_SIGACTION = 13,
    GETPID = 39,
    EXIT = 60,
    KILL = 62,
    SIGUSR1 = 10,
    SA_RESTORER = 0x04000000,
};

void run(void);
void restore(void);

static volatile long sink;

/* The signal frame holds rbx, rbp, rsp and rip at 128, 120, 160 and 168 bytes from its start. */
__asm__(".globl _start\n"
        "_start: .cfi_startproc\n"
        ".cfi_undefined rip\n"
        "call run\n"
        "hlt\n"
        ".cfi_endproc\n"
        ".cfi_startproc\n"
        ".cfi_signal_frame\n"
        ".cfi_escape 0x0f, 4, 0x77, 0xa0, 1, 0x06\n"
        ".cfi_escape 0x10, 3, 3, 0x77, 0x80, 1\n"
        ".cfi_escape 0x10, 6, 3, 0x77, 0xf8, 0\n"
        ".cfi_escape 0x10, 16, 3, 0x77, 0xa8, 1\n"
        "nop\n"
        "restore: mov $15, %eax\n"
        "syscall\n"
        ".cfi_endproc\n");

FUNCTION long system_call(long number, long first, long second)
{
    register long fourth __asm__("r10") = 8;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(0L), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

FUNCTION void spin(void)
{
    for (long i = 0; i < 10000000; i++)
        sink += i;
}

static inline void inlined(void)
{
    spin();
    sink++;
}

FUNCTION void handler(void)
{
    spin();
    sink++;
}

FUNCTION void descend(int depth) /* NOLINT(misc-no-recursion) */
{
    if (depth > 1)
        descend(depth - 1);
    else
        spin();
    sink++;
}

void run(void)
{
    long action[] = {(long)handler, SA_RESTORER, (long)restore, 0};
    system_call(RT_SIGACTION, SIGUSR1, (long)action);
    inlined();
    descend(150);
    system_call(KILL, system_call(GETPID, 0, 0), SIGUSR1);
    system_call(EXIT, 0, 0);
}
