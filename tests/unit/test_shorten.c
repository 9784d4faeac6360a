#include "support.h"

#include "base/text.h"
#include "layout/shorten.h"

/* `forms` is a name, then what it becomes each time that it loses a column, then NULL. */
static void check_steps(const char *const *forms)
{
    struct buffer out = {0};
    int columns = text_width(span_of(forms[0]));
    for (size_t i = 0; forms[i]; i++) {
        out.length = 0;
        shorten(&out, span_of(forms[0]), columns);
        assert_span(buffer_span(&out), forms[i]);
        columns = text_width(buffer_span(&out)) - 1;
    }
    buffer_free(&out);
}

#define CHECK_STEPS(...) check_steps((const char *const[]){__VA_ARGS__, NULL})

TEST(c_loses_compiler_suffixes)
{
    CHECK_STEPS("decode.constprop.0.isra.0", "decode", "deco…");
}

TEST(cpp_loses_arguments_templates_and_namespaces)
{
    CHECK_STEPS("app::Tree<std::pair<int, int> >::find(int) const",
                "app::Tree<std::pair<int, int> >::find", "app::Tree<…>::find", "Tree<…>::find",
                "find", "fi…");
    CHECK_STEPS("(anonymous namespace)::Lexer::next()", "Lexer::next", "next");
}

TEST(cpp_operators_are_not_brackets)
{
    CHECK_STEPS("io::Stream::operator<<(int)", "io::Stream::operator<<", "Stream::operator<<",
                "operator<<");
    CHECK_STEPS("Less::operator()(int, int)", "Less::operator()", "operator()");
}

TEST(cpp_operators_lose_their_templates)
{
    CHECK_STEPS("Less::operator()<std::pair<int, int> >", "Less::operator()<…>", "operator()");
    CHECK_STEPS("Map::operator[]<long>", "Map::operator[]<…>", "operator[]");
    CHECK_STEPS("std::operator==<char, int>", "std::operator==<…>", "operator==");
    CHECK_STEPS("std::operator<< <std::traits<char> >", "std::operator<< <…>", "operator<<");
}

TEST(lambdas_keep_their_function)
{
    CHECK_STEPS("main::{lambda#1}::operator()::{lambda#1}::operator()<std::vector<int> >",
                "main::{lambda#1}::operator()::{lambda#1}::operator()<…>",
                "main::{lambda#1}::{lambda#1}", "main::{lambda#1}::{lambda#…");
    CHECK_STEPS("app::Pool::run(int)::{lambda(int)#2}::operator()(int) const",
                "app::Pool::run::{lambda(int)#2}::operator()", "app::Pool::run::{lambda#2}",
                "Pool::run::{lambda#2}", "run::{lambda#2}");
    CHECK_STEPS("app::run()::$_12::operator()() const", "app::run::$_12::operator()",
                "app::run::$_12", "run::$_12");
    CHECK_STEPS("app::net::serve::{{closure}}", "net::serve::{{closure}}", "serve::{{closure}}");
}

static void check_whole(const char *name, const char *shown)
{
    struct buffer out = {0};
    assert_int_equal(shorten(&out, span_of(name), 200), SHORT_WHOLE);
    assert_span(buffer_span(&out), shown);
    buffer_free(&out);
}

TEST(symbols_lose_their_version_first)
{
    check_whole("__libc_start_main@@GLIBC_2.34", "__libc_start_main");
    check_whole("__GI_cfree@GLIBC_2.2.5", "cfree");
    check_whole("std::locale::id::get() const@@GLIBCXX_3.4", "std::locale::id::get() const");
    CHECK_STEPS("memcpy@plt", "memcpy@p…");
    CHECK_STEPS("[libm.so.6+0x1f0]", "[libm+0x1f0]", "[li…+0x1f0]");
}

TEST(rust_legacy_names_are_tidied_though_they_fit)
{
    check_whole("app::Peer::poll::h0123456789abcdef", "app::Peer::poll");
    check_whole("app::run::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef.llvm.12",
                "app::run::{{closure}}");
    check_whole("_$LT$alloc..vec..Vec$LT$T$C$A$GT$$u20$as$u20$core..ops..Drop$GT$::drop",
                "<alloc::vec::Vec<T,A> as core::ops::Drop>::drop");
    check_whole("drop$LT$$RF$$u5b$u8$u3b$$u20$4$u5d$$GT$", "drop<&[u8: 4]>");
    check_whole("f$LT$$u1b$$XY$$u$$GT$$", "f<$u1b$$XY$$u$>$");
}

TEST(other_names_with_dollars_stay)
{
    check_whole("app.Outer$C$Inner.run", "app.Outer$C$Inner.run");
    check_whole("main..inittask.part.0", "main..inittask.part.0");
}

TEST(rust_loses_modules_and_traits)
{
    CHECK_STEPS("app::net::Peer::poll", "Peer::poll", "poll");
    CHECK_STEPS("<alloc::vec::Vec<Token> as core::ops::Drop>::drop", "alloc::vec::Vec<…>::drop",
                "Vec<…>::drop", "drop");
}

TEST(java_loses_packages)
{
    CHECK_STEPS("java/util/HashMap.resize", "HashMap.resize", "resize");
    CHECK_STEPS("java.util.HashMap.put(Object, Object)", "java.util.HashMap.put", "HashMap.put",
                "put");
    CHECK_STEPS("io/net/Channel:::read", "Channel:::read", "read");
}

TEST(go_keeps_its_receiver)
{
    CHECK_STEPS("example.org/app/http.(*conn).serve", "http.(*conn).serve", "(*conn).serve",
                "serve");
}

TEST(scripts_lose_their_place)
{
    CHECK_STEPS("JS:*route /srv/app.js:10:3", "route");
    CHECK_STEPS("JS:~ /srv/app.js:10:3", "app.js:10:3");
    CHECK_STEPS("work (lib/job.py:12)", "work");
    CHECK_STEPS("py::to_msg:/opt/ros/lib/pure.py", "to_msg");
    CHECK_STEPS("(anonymous) (lib/job.mjs:12)", "lib/job.mjs:12", "job.mjs:12", "job.mjs:…");
}

TEST(regular_expressions_are_only_cut)
{
    CHECK_STEPS("RegExp:a.b(c|d)", "RegExp:a.b(c|…");
}

static void append_random_name(struct buffer *name, struct random *random)
{
    static const char *const pieces[] = {
        "a",       "Tree",
        "::",      ".",
        "/",       "<",
        ">",       "(",
        ")",       "[",
        "]",       " ",
        " as ",    "operator",
        "->",      "解",
        "\033",    "\xff",
        "JS:",     "_[k]",
        "$LT$",    "$_",
        "{lambda", "#1}",
        "@",       "::operator()",
        ".cold",   "(anonymous namespace)::",
    };
    for (uint32_t count = 1 + random_below(random, 12); count > 0; count--)
        buffer_add(name, pieces[random_below(random, COUNT_OF(pieces))]);
}

TEST(any_name_fits_and_never_vanishes)
{
    struct buffer name = {0};
    struct buffer out = {0};
    struct random random = {1};
    for (int round = 0; round < 20000; round++) {
        int columns = 1 + (int)random_below(&random, 30);
        name.length = out.length = 0;
        append_random_name(&name, &random);
        shorten(&out, buffer_span(&name), columns);
        assert_in_range(text_width(buffer_span(&out)), 1, (unsigned)columns);
    }
    buffer_free(&name);
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(c_loses_compiler_suffixes),
        cmocka_unit_test(cpp_loses_arguments_templates_and_namespaces),
        cmocka_unit_test(cpp_operators_are_not_brackets),
        cmocka_unit_test(cpp_operators_lose_their_templates),
        cmocka_unit_test(lambdas_keep_their_function),
        cmocka_unit_test(symbols_lose_their_version_first),
        cmocka_unit_test(rust_legacy_names_are_tidied_though_they_fit),
        cmocka_unit_test(other_names_with_dollars_stay),
        cmocka_unit_test(rust_loses_modules_and_traits),
        cmocka_unit_test(java_loses_packages),
        cmocka_unit_test(go_keeps_its_receiver),
        cmocka_unit_test(scripts_lose_their_place),
        cmocka_unit_test(regular_expressions_are_only_cut),
        cmocka_unit_test(any_name_fits_and_never_vanishes),
    };
    text_set_locale();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
