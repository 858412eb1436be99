#include "server/feed/tables.h"

#include <inttypes.h>
#include <string.h>

static size_t index_of(const Tables *tables, const char *name) {
    size_t i = 0;
    while (i < tables->count && strcmp(tables->channels[i]->record.name, name) != 0) i++;
    return i;
}

static bool check_open(const Tables *tables, Error *error) {
    return !tables->closed || error_set(error, ERROR_UNAVAILABLE, "the server is shutting down");
}

Channel *tables_find(const Tables *tables, const char *name, Error *error) {
    size_t i = index_of(tables, name);
    if (i < tables->count) return tables->channels[i];
    if (check_open(tables, error)) {
        error_invalid(error, "table", "there is no table \"%s\"", name);
        error->code = ERROR_NOT_FOUND;
    }
    return NULL;
}

bool tables_check_room(const Tables *tables, const char *name, Error *error) {
    uint64_t most = tables->services->config->max_tables;
    if (tables->services->config->replay) {
        return error_set(error, ERROR_CONFLICT,
                         "this server plays a recording, and makes no tables");
    }
    if (index_of(tables, name) < tables->count) {
        return error_set(error, ERROR_CONFLICT, "there is already a table \"%s\"", name);
    }
    if (tables->count + tables->reserved >= most) {
        return error_set(error, ERROR_TOO_LARGE,
                         "the limit of %" PRIu64 " tables is reached (max_tables)", most);
    }
    return check_open(tables, error);
}

static Channel *append(Tables *tables, Channel *channel) {
    tables->channels = memory_resize(tables->channels, tables->count + 1, sizeof(Channel *));
    return tables->channels[tables->count++] = channel;
}

Channel *tables_add(Tables *tables, const TableRecord *record, Table *table) {
    return append(tables, channel_create(tables->services, record, table));
}

void tables_add_replay(Tables *tables, Playhead *playhead) {
    append(tables, channel_create_replay(tables->services, playhead));
}

void tables_remove(Tables *tables, Channel *channel) {
    if (channel->closed) return;
    size_t i = index_of(tables, channel->record.name);
    timings_add(&tables->retired, &channel->meter.timings);
    tables->count--;
    memmove(&tables->channels[i], &tables->channels[i + 1],
            (tables->count - i) * sizeof(Channel *));
    channel_close(channel, "the table was removed");
    channel_release(channel);
}

void tables_close(Tables *tables) {
    for (size_t i = 0; i < tables->count; i++) {
        channel_close(tables->channels[i], "the server is shutting down");
        channel_release(tables->channels[i]);
    }
    free(tables->channels);
    *tables = (Tables){.services = tables->services, .closed = true};
}
