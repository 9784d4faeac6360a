/* Counts the words of a text. It has a fault for doc/guide.md to find. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void lower_case(char *text)
{
    for (size_t i = 0; i < strlen(text); i++)
        text[i] = (char)tolower((unsigned char)text[i]);
}

static long count_words(const char *text)
{
    long count = 0;
    for (const char *at = text; *at; at++)
        count += *at != ' ' && (at == text || at[-1] == ' ');
    return count;
}

int main(void)
{
    static char text[4096];
    long words = 0;
    for (int page = 0; page < 10000; page++) {
        for (size_t i = 0; i + 1 < sizeof text; i++)
            text[i] = "The Quick Brown Fox "[(i + (size_t)page) % 20];
        lower_case(text);
        words += count_words(text);
    }
    return printf("%ld\n", words) < 0;
}
