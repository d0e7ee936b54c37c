/* Stable names, and the patterns that are matched against them. */
#include "gate/allow.h"
#include "gate/stable_name.h"
#include "support/harness.h"

Test(stable_name, it_drops_what_an_edit_elsewhere_would_change)
{
    const char *const pairs[][2] = {
        {"com.shop.Cart.save(Cart.java:88)", "com.shop.Cart.save"},
        {"com.shop.Cart$12.lambda$save$0(Cart.java:88)", "com.shop.Cart.save"},
        {"com.shop.Cart$Line2.<init>(Unknown Source)", "com.shop.Cart$Line2.<init>"},
        {"start (libfoo.so+0x11a0) from a.B.c(B.java:1)", "start (libfoo.so) from a.B.c"},
        {"threads named \"a\nb\" (4 a pool)", "threads named \"a\\nb\" (4 a pool)"},
        {"a.b(cut", "a.b"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        cr_expect_str_eq(keep(stable_name(pairs[i][0])), pairs[i][1]);
}

static struct allow *only(const char *pattern)
{
    struct allow *allow = keep(allow_create());
    cr_assert(allow_add(allow, pattern));
    return allow;
}

Test(allow, a_pattern_is_whole_words_or_a_glob)
{
    cr_expect(allow_matches_name(only("mailer"), "mailer-12"));
    cr_expect(allow_matches_name(only("to <address> #*"), "to /10.0.0.7:80 #3"));
    cr_expect(allow_matches_name(only("worker[1]"), "worker[1]"));
    cr_expect(allow_matches_name(only("pool-*-thread-?"), "pool-12-thread-1"));
    cr_expect_not(allow_matches_name(only("mail"), "mailer-12"));
    cr_expect_not(allow_matches_name(only("pool-*"), "my-pool-1"));
    cr_expect(allow_matches_frame(only("Cart"), "com.shop.Cart$Line.save"));
    cr_expect(allow_matches_frame(only("com.shop.*"), "com.shop.Cart.save"));
    cr_expect_not(allow_matches_frame(only("Cart.save"), "com.shop.Cart.saveAll"));
    cr_expect_not(allow_matches_frame(only("shop"), "com.shop.Cart.save"));
}

Test(allow, a_sites_line_excuses_only_that_site_and_that_test)
{
    struct allow *allow =
        only(json_string_value(keep(allow_line("a.B.c", "a.BTest.sends a mail"))));
    cr_expect_not(allow_matches_frame(allow, "a.B.c"));
    cr_expect_not(allow_matches_site(allow, "a.B.cd", NULL));
    cr_expect_not(allow_matches_site(allow, "a.B.c", "a.BTest.other"));
    cr_expect_eq(json_array_size(keep(allow_unmatched(allow))), 1);
    cr_expect(allow_matches_site(allow, "a.B.c", "a.BTest.sends a mail"));
    cr_expect_eq(json_array_size(keep(allow_unmatched(allow))), 0);
    cr_expect(allow_matches_site(only("site:a.B.c(B.java:3)"), "a.B.c", "a.BTest.other"));
}
