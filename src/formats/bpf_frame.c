#include "formats/bpf_frame.h"

#include "formats/stack_builder.h"

/* Whether a word that more text follows is an address, unlike the "add" of "add (int)". */
static bool is_address_column(struct span word, bool tabbed)
{
    return is_address(word) || (span_all(word, is_hex_digit) && (tabbed || word.length >= 6));
}

static struct span without_columns(struct span line)
{
    struct span text = span_trim(line);
    struct span rest = text;
    struct span word = span_take_word(&rest);
    if (span_drop_prefix(&word, "#") && span_all(word, is_digit) && rest.length) {
        text = rest = span_trim(rest);
        word = span_take_word(&rest);
    }
    rest = span_trim(rest);
    bool has_symbol = rest.length && !span_starts(rest, "(/");
    return has_symbol && is_address_column(word, span_starts(line, "\t")) ? rest : text;
}

/* Takes " (/lib/libc.so.6)" off the end of `text`, but leaves the " (int)" of a signature. */
static struct span take_module(struct span *text)
{
    struct span inside = *text;
    if (!span_drop_suffix(&inside, ")"))
        return SPAN("");
    span_drop_suffix(&inside, " (deleted)");
    size_t open = span_find_last_byte(inside, '(');
    if (open == NOT_FOUND || open < 2 || inside.data[open - 1] != ' ')
        return SPAN("");
    struct span symbol = span_head(inside, open - 1);
    struct span module = without_offset(span_from(inside, open + 1));
    if (!span_starts(module, "/") && !span_starts(module, "[") &&
        without_offset(symbol).length == symbol.length)
        return SPAN("");
    *text = symbol;
    return span_is(module, UNKNOWN_NAME) ? SPAN("") : module;
}

/* With debug information, bpftrace writes "walk+12@arm.c:40". */
static struct span without_source(struct span symbol)
{
    size_t at = span_find_last_byte(symbol, '@');
    struct span before = span_head(symbol, at);
    return without_offset(before).length < before.length ? before : symbol;
}

struct bpf_frame bpf_parse_frame(struct span line)
{
    struct span text = without_columns(line);
    struct span path = take_module(&text);
    bool inlined = span_drop_prefix(&text, "[inlined] ");
    struct span symbol = without_source(text);
    struct bpf_frame frame = {
        .name = without_offset(symbol),
        .module = path,
        .kind = inlined ? KIND_INLINED : frame_kind_of_module(path),
        .file = span_from(text, symbol.length + 1),
    };
    frame.line = take_line_number(&frame.file);
    bool raw = frame.name.length >= 6 && span_all(frame.name, is_hex_digit) &&
               (is_digit(frame.name.data[0]) || span_starts(frame.name, "ffff"));
    if (raw || is_address(frame.name) || span_is(frame.name, UNKNOWN_NAME) ||
        span_starts(frame.name, "[Missed "))
        frame.kind = KIND_UNKNOWN;
    return frame;
}

static bool starts_with_any(struct span name, const char *const *prefixes)
{
    while (*prefixes && !span_starts(name, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

bool bpf_is_kernel_entry(struct span name)
{
    static const char *const prefixes[] = {
        "entry_SYS",
        "do_syscall_",
        "system_call_",
        "asm_exc_",
        "asm_sysvec_",
        "asm_common_",
        "ret_from_",
        "el0_",
        "el0t_",
        "el1h_",
        "ret_fast_syscall",
        "secondary_start",
        "common_startup_64",
        "cpu_startup_entry",
        "apic_timer_interrupt",
        NULL,
    };
    if (starts_with_any(name, prefixes) || span_is(name, "page_fault") || span_is(name, "kthread"))
        return true;
    span_drop_prefix(&name, "0x");
    return name.length == 16 && span_starts(name, "ffff") && span_all(name, is_hex_digit);
}

bool bpf_is_user_entry(struct span name)
{
    static const char *const prefixes[] = {"__libc_", "__GI_", "runtime.", NULL};
    return starts_with_any(name, prefixes) ||
           frame_flags_of_name(name, &(struct flag_index){0}) & (FRAME_STARTUP | FRAME_MAIN);
}
