#include "server/feed/tables.h"

#include <assert.h>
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
    uint64_t limit = tables->services->config->max_tables;
    if (!channel_require_live(tables->services, "makes no tables", error)) return false;
    if (index_of(tables, name) < tables->count) {
        return error_set(error, ERROR_CONFLICT, "there is already a table \"%s\"", name);
    }
    if (tables->count + tables->reserved >= limit) {
        return error_set(error, ERROR_TOO_LARGE,
                         "the limit of %" PRIu64 " tables is reached (max_tables)", limit);
    }
    return check_open(tables, error);
}

Channel *tables_add(Tables *tables, Source *source) {
    assert(!tables->closed);
    Channel *channel = channel_create(tables->services, source);
    tables->channels = memory_resize(tables->channels, tables->count + 1, sizeof(Channel *));
    tables->channels[tables->count++] = channel;
    return channel;
}

void tables_remove(Tables *tables, Channel *channel) {
    if (channel->closed) return;
    size_t i = index_of(tables, channel->record.name);
    assert(i < tables->count);
    timings_add(&tables->retired, &channel->driver.meter.timings);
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
