#include "core/limits/tally.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

/* When the table is full the lightest group makes way, and the newcomer inherits its weight (the
 * Space-Saving algorithm). So a large group is found however its members are spread. */
static struct tally_group *group_of(struct tally *tally, const struct share *share)
{
    struct tally_group *lightest = tally->groups;
    for (struct tally_group *group = tally->groups; group < tally->groups + TALLY_GROUPS; group++) {
        if (group->count && group->type == share->type && group->key == share->key)
            return group;
        if (group->weight < lightest->weight)
            lightest = group;
    }
    *lightest = (struct tally_group){
        .type = share->type, .key = share->key, .pid = share->pid, .weight = lightest->weight};
    return lightest;
}

/* A majority vote: the group ends up with the name that most of its members have. */
static void vote(struct tally_group *group, const char *name)
{
    size_t length = strlen(name);
    if (length >= sizeof group->name)
        name += length - (sizeof group->name - 1); /* the end of a path says the most */
    if (!group->votes)
        memcpy(group->name, name, strlen(name) + 1);
    if (strcmp(group->name, name) == 0)
        group->votes++;
    else
        group->votes--;
}

void tally_add(struct tally *tally, const struct share *share)
{
    if (!share->amount)
        return;
    tally->totals[share->type].amount += share->amount;
    tally->totals[share->type].count++;
    if (!share->name)
        return;
    struct tally_group *group = group_of(tally, share);
    group->count++;
    group->amount += share->amount;
    group->weight += share->amount;
    vote(group, share->name);
}

static int larger_first(const void *left, const void *right)
{
    const struct tally_group *a = left, *b = right;
    return (a->amount < b->amount) - (a->amount > b->amount);
}

static pb_holder *add_holder(struct tally *tally, pb_budget *budget, uint32_t type, uint64_t amount,
                             uint32_t count)
{
    pb_holder *holder = &tally->holders[budget->n_holder];
    *holder = (pb_holder)PB_INIT(HOLDER);
    holder->type = type;
    holder->amount = amount;
    holder->count = count;
    tally->totals[type].amount -= amount;
    tally->totals[type].count -= count;
    tally->list[budget->n_holder++] = holder;
    return holder;
}

void tally_publish(struct tally *tally, pb_budget *budget)
{
    qsort(tally->groups, TALLY_GROUPS, sizeof *tally->groups, larger_first);
    budget->holder = tally->list;
    budget->n_holder = 0;
    for (size_t i = 0; i < TALLY_NAMED && tally->groups[i].count; i++) {
        struct tally_group *group = &tally->groups[i];
        pb_holder *holder = add_holder(tally, budget, group->type, group->amount, group->count);
        utf8_repair(group->name);
        holder->name = group->name;
        holder->mixed = group->votes != group->count;
        holder->pid = group->pid;
        holder->parent_name = group->parent_name;
    }
    for (uint32_t type = 0; type < HOLDER_TYPES; type++)
        if (tally->totals[type].amount)
            add_holder(tally, budget, type, tally->totals[type].amount, tally->totals[type].count);
}
