/* Two threads that take turns to work, and wake each other through pipes. It needs no library. */
#define FUNCTION static __attribute__((noinline, used))

enum {
    READ = 0,
    WRITE = 1,
    PIPE = 22,
    NANOSLEEP = 35,
    PRCTL = 157,
    EXIT_GROUP = 231,
    PR_SET_NAME = 15,
    PAGE = 4096,
    ROUNDS = 3,
};

void run(void);
void grind(void);
void start_grinder(char *stack_top);

static volatile long sink;
static volatile char flour[ROUNDS * 4][PAGE];
static _Alignas(16) char grinder_stack[4 * PAGE];
static int orders[2], replies[2];

/* clone() with the flags of a thread. */
__asm__(".globl _start\n"
        "_start: .cfi_startproc\n"
        ".cfi_undefined rip\n"
        "call run\n"
        "hlt\n"
        ".cfi_endproc\n"
        "start_grinder: .cfi_startproc\n"
        "mov %rdi, %rsi\n"
        "mov $0x10f00, %edi\n"
        "mov $56, %eax\n"
        "syscall\n"
        "test %eax, %eax\n"
        "jz start_thread\n"
        "ret\n"
        ".cfi_endproc\n"
        "start_thread: .cfi_startproc\n"
        ".cfi_undefined rip\n"
        "xor %ebp, %ebp\n"
        "call grind\n"
        "hlt\n"
        ".cfi_endproc\n");

FUNCTION long system_call(long number, long first, long second, long third)
{
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(third)
                     : "rcx", "r11", "memory");
    return number;
}

static inline void count(long times)
{
    for (long i = 0; i < times; i++)
        sink += i;
}

FUNCTION void hand_over(const int *pipe)
{
    system_call(WRITE, pipe[1], (long)"x", 1);
    sink++;
}

FUNCTION void await(const int *pipe)
{
    char byte;
    system_call(READ, pipe[0], (long)&byte, 1);
    sink++;
}

FUNCTION void rest(void)
{
    long time[] = {0, 3000000};
    system_call(NANOSLEEP, (long)time, 0, 0);
    sink++;
}

FUNCTION void sift(void)
{
    count(2000000);
}

FUNCTION void crush(int round)
{
    for (int page = 0; page < 4; page++)
        flour[round * 4 + page][0] = 1;
    count(4000000);
}

void grind(void)
{
    system_call(PRCTL, PR_SET_NAME, (long)"grinder", 0);
    for (int round = 0;; round++) {
        await(orders);
        crush(round);
        hand_over(replies);
    }
}

void run(void)
{
    system_call(PIPE, (long)orders, 0, 0);
    system_call(PIPE, (long)replies, 0, 0);
    start_grinder(grinder_stack + sizeof grinder_stack);
    for (int round = 0; round < ROUNDS; round++) {
        sift();
        hand_over(orders);
        await(replies);
        rest();
    }
    system_call(EXIT_GROUP, 0, 0, 0);
}
