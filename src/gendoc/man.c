#include <stdio.h>

#include "gendoc/manual.h"

static const char *escape_of(char c)
{
    static const char *const escapes[UINT8_MAX + 1] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    return escapes[(uint8_t)c];
}

static void put_line(const char *text)
{
    bool bold = false;
    fputs(*text == '.' ? "\\&" : "", stdout);
    for (; *text; text++) {
        if (*text == '`') {
            bold = !bold;
            fputs(bold ? "\\fB" : "\\fP", stdout);
        } else if (escape_of(*text)) {
            fputs(escape_of(*text), stdout);
        } else {
            putchar(*text);
        }
    }
    putchar('\n');
}

static void begin(void)
{
    puts(".\\\" " GENERATED_NOTICE "\n"
         ".TH NCFLAME 1 \"\" \"" PACKAGE_STRING "\" \"User Commands\"\n"
         ".nh\n"
         ".ad l\n"
         ".SH NAME\n"
         "ncflame \\- a flame graph browser for the terminal");
}

static void section(const char *title)
{
    fputs(".SH ", stdout);
    for (; *title; title++)
        putchar(*title >= 'a' && *title <= 'z' ? *title - 'a' + 'A' : *title);
    putchar('\n');
}

static void subsection(const char *title)
{
    fputs(".SS ", stdout);
    put_line(title);
}

static void paragraph(const char *text)
{
    puts(".PP");
    put_line(text);
}

static void table(const char *term_title, const char *text_title)
{
    (void)term_title;
    (void)text_title;
}

static void row(const char *term, const char *text)
{
    puts(".TP");
    put_line(term);
    put_line(text);
}

const struct markup man_markup = {begin, section, subsection, paragraph, table, row};
