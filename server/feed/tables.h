/* The server's tables, by name. */
#pragma once

#include "server/feed/channel.h"

typedef struct {
    const Services *services;
    Channel **channels; /* They are in the order made, so "main" is first. */
    size_t count;
    size_t reserved; /* Places promised to tables that are being built. */
    Timings retired; /* The timings of the tables that have been removed. */
    bool closed;
} Tables;

/* Returns a borrowed channel, or NULL if there is no such table. */
Channel *tables_find(const Tables *tables, const char *name, Error *error);
/* Fails if the name is taken, or if the server cannot have another table. */
bool tables_check_room(const Tables *tables, const char *name, Error *error);
/* Takes `source` and sets its table going. The channel is borrowed. */
Channel *tables_add(Tables *tables, Source *source);
/* Stops the table and releases its channel, unless that has been done. */
void tables_remove(Tables *tables, Channel *channel);
/* Stops every table and releases its channel. No table can be added afterwards. */
void tables_close(Tables *tables);
