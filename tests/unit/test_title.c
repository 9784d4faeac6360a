#include "support.h"

#include "formats/title.h"

/* Spaces stand for the nulls of a command line. */
static void check(const char *command, const char *expected)
{
    struct buffer line = {0};
    struct buffer title = {0};
    buffer_printf(&line, "%s ", command);
    buffer_replace(&line, ' ', '\0');
    buffer_set(&title, title_in(buffer_span(&line)));
    assert_string_equal(buffer_string(&title), expected);
    buffer_free(&line);
    buffer_free(&title);
}

TEST(an_interpreter_is_named_after_what_it_runs)
{
    check("/usr/bin/python3.11 -I -X utf8 /opt/talker.py --fast", "talker.py");
    check("python3 -m http.server", "http.server");
    check("bash -e run.sh", "run.sh");
    check("java -p mods -Xmx1g -jar shop.jar", "shop.jar");
}

TEST(a_node_name_comes_first)
{
    check("python3 talker.py --ros-args -r __node:=left", "left");
    check("/opt/ros/camera __name:=front", "front");
}

TEST(other_programs_and_inline_code_have_none)
{
    check("node_exporter serve", "");
    check("python3 -c pass", "");
    check("python3", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interpreter_is_named_after_what_it_runs),
        cmocka_unit_test(a_node_name_comes_first),
        cmocka_unit_test(other_programs_and_inline_code_have_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
