/* Entries as the `command`, `cut` and `checkpoint` messages of the log feed and of recordings. */
#pragma once

#include "journal/entry.h"

/* What a checkpoint message says of the stream that it is in. */
typedef struct {
    const char *table, *history;
    uint64_t every; /* The stream has the states whose seq this divides. */
} CheckpointLabel;

/* Each adds a line of JSON to `out`. The first takes a command or a cut. */
void entry_write(Buffer *out, const Entry *entry);
void entry_write_checkpoint(Buffer *out, const Table *table, const CheckpointLabel *label,
                            int64_t at_ms);

/* If `message` is of one of those types, appends its entry; a checkpoint becomes an ENTRY_RUN.
 * Fails if it has been altered. */
bool entry_read(const cJSON *message, List *entries, Error *error);
