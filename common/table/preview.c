#include "table/preview.h"

#include "table/checkpoint.h"

/* A preview ends after this much time, even if its balls meet nothing. No roll lasts as long. */
#define LOOK_AHEAD 1e6

static Table *copy_table(const Table *table, Error *error) {
    if (table->in_tick) {
        error_set(error, ERROR_BUSY, "the table is in the middle of a long tick");
        return NULL;
    }
    if (table->status.count > PREVIEW_MAX_BALLS) {
        error_set(error, ERROR_TOO_LARGE, "a preview takes a table of at most %d balls",
                  PREVIEW_MAX_BALLS);
        return NULL;
    }
    Buffer bytes = {0};
    checkpoint_write(&bytes, table);
    Table *copy = checkpoint_read(bytes.data, bytes.size, error);
    buffer_free(&bytes);
    return copy;
}

bool preview_shot(const Table *table, const Command *shot, Preview *preview, Error *error) {
    Table *copy = copy_table(table, error);
    Change change = {0};
    bool ok = copy && change_plan_shot(copy, shot->ball, shot->shot, &change, error);
    if (ok) {
        size_t room = 2 * PREVIEW_MAX_EVENTS + 1;
        *preview = (Preview){.log = {memory_resize(NULL, room, sizeof(Motion)), 0, room}};
        world_track(copy->world, &preview->log);
        change_apply(copy, &change);
        uint64_t hits = world_hits(world_stats(copy->world)) + PREVIEW_MAX_EVENTS;
        world_advance(copy->world,
                      (WorldGoal){copy->status.t + LOOK_AHEAD, hits, 100 * PREVIEW_MAX_EVENTS});
        preview->at_rest = world_is_at_rest(copy->world, NULL);
    }
    table_destroy(copy);
    return ok;
}
