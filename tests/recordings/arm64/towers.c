/* A program for aarch64 Linux whose true stacks are known. README.md tells how to record it. */
#include <asm/signal.h>
#include <asm/unistd.h>
#include <elf.h>

/* Keeps a function whole and under its own name. */
#define APART __attribute__((noipa))

#define FUNCTION(name, code)                                                         \
    __asm__(".text; .global " #name "; .type " #name ", %function; " #name ": " code \
            "; .size " #name ", . - " #name)

#ifdef __ARM_FEATURE_PAC_DEFAULT
#define SIGNED_LEAF __attribute__((target("branch-protection=pac-ret+leaf")))
#else
#define SIGNED_LEAF
#endif

enum {
    ROUNDS = 6000000,
    SYSTEM_CALLS = 12000,
    CLOCK_READINGS = 150000,
    DEPTH = 3
};

static volatile unsigned long sink;

static inline __attribute__((always_inline)) long system_call(long number, long a, long b, long d)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = 0;
    register long x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
}

static inline __attribute__((always_inline)) void spin(void)
{
    for (unsigned long i = 0; i < ROUNDS; i++)
        sink += i;
}

/* It has no frame, so only the link register names its caller. */
static APART void leaf(void)
{
    spin();
}

/* The same, but under pointer authentication that register is signed. */
static APART SIGNED_LEAF void signed_leaf(void)
{
    spin();
}

/* While it spins, the link register points into itself. */
static APART void middle(void)
{
    leaf();
    signed_leaf();
    spin();
}

/* Here and below, the addition keeps the call from becoming a jump. */
static APART void outer(void)
{
    middle();
    sink++;
}

static APART void descend(int depth);

static inline __attribute__((always_inline)) void step_down(int depth)
{
    descend(depth - 1);
    sink++;
}

static APART void descend(int depth)
{
    if (depth > 1)
        step_down(depth);
    else
        spin();
}

static APART void on_signal(int number)
{
    leaf();
    sink += (unsigned)number;
}

/* The signal arrives in this function, which has no frame either. */
static APART void interrupted(void)
{
    system_call(__NR_kill, system_call(__NR_getpid, 0, 0, 0), SIGUSR1, 0);
    sink++;
}

static APART void send_signal(void)
{
    static const struct sigaction action = {.sa_handler = on_signal};
    system_call(__NR_rt_sigaction, SIGUSR1, (long)&action, sizeof action.sa_mask);
    interrupted();
    sink++;
}

static APART void enter_kernel(void)
{
    for (int i = 0; i < SYSTEM_CALLS; i++)
        system_call(__NR_getppid, 0, 0, 0);
}

/* Assembly without unwinding rules. Both move the stack pointer by more than a frame record. */
void bare_leaf(unsigned long rounds);
void bare_frame(void (*callee)(void));

FUNCTION(bare_leaf, "sub sp, sp, 48; 1: subs x0, x0, 1; b.ne 1b; add sp, sp, 48; ret");
FUNCTION(bare_frame, "stp x29, x30, [sp, -80]!; mov x29, sp; blr x0; ldp x29, x30, [sp], 80; ret");

#define SAVE \
    "stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset 29, -16; .cfi_offset 30, -8; "
#define RETURN \
    "ldp x29, x30, [sp], 16; .cfi_restore 29; .cfi_restore 30; .cfi_def_cfa_offset 0; ret; "

/* Its rules switch signing on and off after the registers are saved, as gcc's do between blocks. */
void switches_signing(void (*callee)(void));

FUNCTION(switches_signing,
         ".cfi_startproc; " SAVE
         "mov x29, sp; .cfi_negate_ra_state; .cfi_negate_ra_state; blr x0; " RETURN ".cfi_endproc");

/* It spins where a prologue has saved the registers, but not yet set the frame pointer. */
void long_prologue(unsigned long rounds);

FUNCTION(long_prologue,
         ".cfi_startproc; " SAVE "1: subs x0, x0, 1; b.ne 1b; " RETURN ".cfi_endproc");

static APART void call_assembly(void)
{
    bare_leaf(2 * ROUNDS);
    bare_frame(leaf);
    switches_signing(leaf);
    long_prologue(2 * ROUNDS);
    sink++;
}

/* The kernel leaves argc, argv, the environment and the auxiliary vector on the first stack. */
static const char *find_vdso(const unsigned long *word)
{
    for (word += *word + 2; *word++;)
        continue;
    while (*word != AT_SYSINFO_EHDR)
        word += 2;
    return (const char *)word[1];
}

static APART const void *find_clock_gettime(const char *vdso)
{
    const Elf64_Shdr *sections = (const void *)(vdso + ((const Elf64_Ehdr *)vdso)->e_shoff);
    const Elf64_Shdr *table = sections;
    while (table->sh_type != SHT_DYNSYM)
        table++;
    static const char wanted[] = "__kernel_clock_gettime";
    for (const Elf64_Sym *symbol = (const void *)(vdso + table->sh_offset);; symbol++) {
        const char *name = vdso + sections[table->sh_link].sh_offset + symbol->st_name;
        for (unsigned i = 0; name[i] == wanted[i]; i++) {
            if (!name[i])
                return vdso + symbol->st_value;
        }
    }
}

/* The vdso has no rules either. */
static APART void read_clock(int (*clock_gettime)(int, long *))
{
    long time[2];
    for (int i = 0; i < CLOCK_READINGS; i++)
        clock_gettime(1, time);
}

APART int main(int unused, char **first_stack)
{
    outer();
    descend(DEPTH);
    send_signal();
    enter_kernel();
    call_assembly();
    read_clock(find_clock_gettime(find_vdso((const unsigned long *)first_stack)));
    return (int)system_call(__NR_exit, 0, 0, 0);
}

FUNCTION(
    _start,
    ".cfi_startproc; .cfi_undefined x30; mov x29, 0; mov x1, sp; bl main; brk 0; .cfi_endproc");
