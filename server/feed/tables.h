/* The server's tables, by name. */
#pragma once

#include "server/feed/channel.h"

typedef struct {
    const Services *services;
    Channel **channels; /* In the order made, so "main" is first. */
    size_t count;
    size_t reserved; /* Places promised to tables that are being built. */
    Timings retired; /* Of the tables that have been removed. */
    bool closed;
} Tables;

/* Borrowed; NULL if there is none. */
Channel *tables_find(const Tables *tables, const char *name, Error *error);
/* Fails if the name is taken or there is no place. */
bool tables_check_room(const Tables *tables, const char *name, Error *error);
/* Takes `table` and sets it going. */
Channel *tables_add(Tables *tables, const TableRecord *record, Table *table);
/* Likewise for a recording: see channel_create_replay(). */
void tables_add_replay(Tables *tables, Playhead *playhead);
/* Stops the table and lets go of it, unless that is done. */
void tables_remove(Tables *tables, Channel *channel);
/* Stops every table and lets go of it, for good. */
void tables_close(Tables *tables);
