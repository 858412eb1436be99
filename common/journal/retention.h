/* Retention deletes history that is too old, or that does not fit. It deletes from the start of a
 * table's history up to a checkpoint, so a table always keeps its latest checkpoint and all that
 * follows it.
 *
 * The date may be wrong, so ages do not come from the times of entries. The journal has a clock of
 * its own, which advances while a server runs, and by a limited amount across a stop. Retention
 * notes regularly which checkpoint each table has reached by that clock. */
#pragma once

#include "journal/database.h"

/* History that a table has lost since its last report. */
typedef struct {
    const char *table;
    uint64_t first, last; /* Both seqs are included. */
    bool for_age, for_size;
} DroppedHistory;

typedef struct {
    int64_t max_age_ms;
    uint64_t max_bytes;
    /* Reports a table's first loss at once, and its later ones at most once a minute. */
    void (*on_dropped)(void *context, const DroppedHistory *dropped);
    /* Reports that, by the date, the server was stopped for longer than was counted. */
    void (*on_long_stop)(void *context, int64_t stopped_ms, int64_t counted_ms);
    void *context;
} RetentionDef;

/* Only one thread at a time may use it. */
typedef struct Retention Retention;

/* Starts the journal's clock, and deletes nothing. `now_ms` is from a clock that never jumps, and
 * `utc_ms` is the date. */
Retention *retention_create(Journal *journal, const RetentionDef *def, int64_t now_ms,
                            int64_t utc_ms);
/* Makes the reports that are outstanding. */
void retention_destroy(Retention *self);

/* Does a short piece of work, so that commits never wait long, and sets `more` if it should be
 * called again at once. A failure in one part of the work does not prevent the others. */
bool retention_step(Retention *self, int64_t now_ms, int64_t utc_ms, bool *more, Error *error);
/* The size that the journal used at the last step. */
uint64_t retention_bytes(const Retention *self);
