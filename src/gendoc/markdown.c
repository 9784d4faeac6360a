#include <stdio.h>

#include "gendoc/manual.h"

static void put_text(const char *text)
{
    for (bool code = false; *text; text++) {
        code = code != (*text == '`');
        if (*text == '|' || (!code && is_one_of(*text, "\\*_<[")))
            putchar('\\');
        putchar(*text);
    }
}

static void begin(void)
{
    puts("<!-- " GENERATED_NOTICE " -->\n\n"
         "# Reference\n\n"
         "Every command, option and key. `man ncflame` holds the same.");
}

static void section(const char *title)
{
    printf("\n## %s\n", title);
}

static void subsection(const char *title)
{
    printf("\n### %s\n", title);
}

static void paragraph(const char *text)
{
    putchar('\n');
    put_text(text);
    putchar('\n');
}

static void table(const char *term_title, const char *text_title)
{
    printf("\n| %s | %s |\n|---|---|\n", term_title, text_title);
}

static void row(const char *term, const char *text)
{
    fputs("| ", stdout);
    put_text(term);
    fputs(" | ", stdout);
    put_text(text);
    puts(" |");
}

const struct markup markdown_markup = {begin, section, subsection, paragraph, table, row};
