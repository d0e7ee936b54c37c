/* How `diff` pairs the sites of one method. */
#include "gate/changes.h"
#include "support/harness.h"

#include <stdlib.h>

/* Each word is LINE:NAME:LIVE. */
static json_t *sites_of(args_t words)
{
    json_t *sites = keep(json_array());
    for (; *words; words++) {
        const char *name = strchr(*words, ':') + 1;
        json_array_append_new(sites,
                              json_pack("{ss ss ss% sI}", "label",
                                        format("a.B.c(B.java:%ld)", strtol(*words, NULL, 10)),
                                        "kind", "java", "name", name, strcspn(name, ":"), "live",
                                        (json_int_t)strtol(strchr(name, ':') + 1, NULL, 10)));
    }
    return sites;
}

static const char *changes(args_t before, args_t after, bool by_name)
{
    json_t *list = keep(changes_between(sites_of(before), sites_of(after), by_name));
    const char *text = "";
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *site = json_array_get(list, i);
        text = format("%s%s %lld>%lld;", text, json_text_at(site, "change"),
                      json_int_at(site, "before"), json_int_at(site, "after"));
    }
    return text;
}

Test(changes, a_site_is_not_confused_with_the_one_that_moved_onto_its_line)
{
    cr_expect_str_eq(changes(ARGS("10:p-1:3", "12:p-2:50"), ARGS("12:p-1:3", "14:p-2:60"), false),
                     "changed 50>60;moved 3>3;");
}

Test(changes, a_site_that_is_added_or_removed_leaves_the_others_paired)
{
    args_t two = ARGS("10:p-1:3", "12:p-2:5");
    cr_expect_str_eq(changes(two, ARGS("10:p-1:3", "11:p-3:9", "13:p-2:5"), false),
                     "new 0>9;moved 5>5;");
    cr_expect_str_eq(changes(two, ARGS("12:p-2:5"), false), "gone 3>0;");
    cr_expect_str_eq(changes(ARGS("10:mail:3"), ARGS("11:bill:4"), false), "new 0>4;gone 3>0;");
    cr_expect_str_eq(changes(two, two, false), "");
}

Test(changes, by_name_the_sites_that_share_a_name_are_added_up)
{
    cr_expect_str_eq(
        changes(ARGS("0:p-*:4", "0:q:1"), ARGS("10:p-1:3", "12:p-2:5", "14:q:1"), true),
        "changed 4>8;");
}
