#include "record/sweeper.h"

#include "record/tickets.h"

/* Unless a table is filling, sweeps are at least this far apart. */
#define GAP_NS (100 * NS_PER_MS)

static void keep(void *context, enum id_table table, uint32_t *id)
{
    struct sweeper *sweeper = context;
    sweeper->kept[table][*id / 8] |= (uint8_t)(1U << *id % 8);
}

static bool stays(const struct sweeper *sweeper, struct intake *intake, enum id_table table,
                  uint32_t id)
{
    bool needed = sweeper->kept[table][id / 8] >> id % 8 & 1;
    return table == ID_ORIGIN ? origins_sweep(&intake->origins, intake->journal->model, id, needed)
                              : tickets_sweep(table, id, needed);
}

static void sweep(struct sweeper *sweeper, struct intake *intake)
{
    const struct model *model = intake->journal->model;
    memset(sweeper->kept, 0, sizeof sweeper->kept);
    tickets_use_roots();
    model_for_each_thread (model, thread)
        references_each(&thread->is, keep, sweeper);
    references_each(model->failure, keep, sweeper);
    for (size_t i = 0; i < RECENT_ENDS; i++)
        keep(sweeper, ID_ORIGIN, &intake->recent_ends[i].origin);

    /* Downwards, as a definition refers only to earlier tables and to a lower origin. */
    ProtobufCBinaryData bitmaps[ID_TABLES];
    for (enum id_table table = ID_TABLES; table-- > 0;) {
        bitmaps[table] = (ProtobufCBinaryData){id_limits[table] / 8, sweeper->kept[table]};
        for (uint32_t id = id_limits[table] - 1; id; id--) {
            if (!stays(sweeper, intake, table, id))
                continue;
            keep(sweeper, table, &id);
            if (table != ID_TEXT)
                references_each(model_definition(model, table, id), keep, sweeper);
        }
    }
    pb_sweep event = PB_INIT(SWEEP);
    event.generation = model->generation + 1;
    event.n_kept = ID_TABLES;
    event.kept = bitmaps;
    journal_event(intake->journal, &event, 0);
}

/* `gauge` is a table, or ID_TABLES for the content bytes. */
static uint64_t use_of(const struct intake *intake, enum id_table gauge)
{
    if (gauge == ID_TABLES)
        return tickets_content_bytes();
    return gauge == ID_ORIGIN ? intake->origins.ids.count : tickets_count(gauge);
}

void sweeper_run_if_due(struct sweeper *sweeper, struct intake *intake, uint64_t unnamed)
{
    struct journal *journal = intake->journal;
    /* Each checkpoint repeats all definitions, so dead ones must not fill a small segment. */
    bool bulky = journal->rotate_at_bytes && journal->defined_bytes > journal->rotate_at_bytes / 4;
    bool due = (bulky || unnamed > sweeper->unnamed || journal->model->out_of_room) &&
               clock_now_ns() > sweeper->swept_ns + GAP_NS;
    /* It takes two sweeps to give up an entry, so each waits for only a quarter of the room left.
     */
    for (enum id_table gauge = 0; gauge <= ID_TABLES; gauge++) {
        uint64_t limit = gauge == ID_TABLES ? MAX_CONTENT_BYTES : id_limits[gauge];
        uint64_t used = use_of(intake, gauge);
        uint64_t left = sweeper->left[gauge];
        due |= used > limit / 2 && used > left + saturating_sub(limit, left) / 4;
    }
    if (unnamed < sweeper->unnamed) /* a new run */
        sweeper->unnamed = unnamed;
    if (!due)
        return;
    sweep(sweeper, intake);
    for (enum id_table gauge = 0; gauge <= ID_TABLES; gauge++)
        sweeper->left[gauge] = use_of(intake, gauge);
    sweeper->swept_ns = clock_now_ns();
    sweeper->unnamed = unnamed;
    journal->defined_bytes = 0;
}
