/* What must be kept of a table for its states to be computed again. Each seq is an ordinary tick,
 * unless entries say otherwise. */
#pragma once

#include "base/list.h"
#include "table/change.h"

/* Journals store these numbers. The entries of one seq come in this order. */
typedef enum {
    ENTRY_COMMAND = 1,    /* It made the state; or it began the step or advance that did. */
    ENTRY_CUT = 2,        /* The tick ended early. */
    ENTRY_CLOCK = 3,      /* Only says when the state was due. */
    ENTRY_RUN = 4,        /* A checkpoint at the start of a run: nothing before leads to it. */
    ENTRY_CHECKPOINT = 5, /* A checkpoint that only saves time. */
} EntryKind;

enum { SENDER_SIZE = 48 };
#define SENDER_SERVER "server"

typedef struct {
    Link link;
    EntryKind kind;
    uint64_t seq;
    int64_t at_ms;
    char sender[SENDER_SIZE]; /* Of a command: an address, or SENDER_SERVER. */
    Buffer body;              /* A command's JSON, a packed Cut, or a checkpoint. */
} Entry;

/* Each appends a new entry to `entries`. The first has an empty body. */
Entry *entry_add(List *entries, EntryKind kind, uint64_t seq, int64_t at_ms);
/* For a command that is about to be applied to `table` as `change`. */
void entry_add_command(List *entries, const Table *table, const Command *command,
                       const Change *change, const char *sender, int64_t at_ms);
/* These two are of the table's present seq. */
void entry_add_cut(List *entries, const Table *table, int64_t at_ms);
void entry_add_checkpoint(List *entries, EntryKind kind, const Table *table, int64_t at_ms);

void entries_clear(List *entries);
/* NULL if there is none of that kind. */
const Entry *entries_find(const List *entries, EntryKind kind);

bool entry_read_cut(const Entry *entry, Cut *cut, Error *error);

/* Entries as the `command`, `cut` and `checkpoint` messages of the log feed and of recordings. */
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
