/* Journal entries, which are all that must be stored to compute a table's states again, and their
 * text in the log feed and in recordings. A seq is an ordinary tick unless an entry says
 * otherwise. */
#pragma once

#include "base/list.h"
#include "table/command.h"

/* Journals store these numbers. The entries of one seq come in this order. */
typedef enum {
    ENTRY_COMMAND = 1,    /* A command made this state, or began the step or advance that did. */
    ENTRY_CUT = 2,        /* The tick ended early. */
    ENTRY_CLOCK = 3,      /* Records only when the state was due. */
    ENTRY_RUN = 4,        /* A checkpoint that starts a run, and follows from no earlier state. */
    ENTRY_CHECKPOINT = 5, /* A checkpoint that only makes a replay shorter. */
} EntryKind;

enum { SENDER_SIZE = 48 };
#define SENDER_SERVER "server"

typedef struct {
    Link link;
    EntryKind kind;
    uint64_t seq;
    int64_t at_ms;
    char sender[SENDER_SIZE]; /* An address, "player" and an address, or SENDER_SERVER. */
    Buffer body;              /* A command's JSON, a packed Cut, or a checkpoint. */
} Entry;

/* Appends an entry with an empty body to `entries`, and returns it. */
Entry *entry_add(List *entries, EntryKind kind, uint64_t seq, int64_t at_ms);
/* Appends the entries for a command that is about to be applied to `table` as `change`. */
void entry_add_command(List *entries, const Table *table, const Command *command,
                       const Change *change, const char *sender, int64_t at_ms);
/* These two append an entry for the table's current seq. */
void entry_add_cut(List *entries, const Table *table, int64_t at_ms);
void entry_add_checkpoint(List *entries, EntryKind kind, const Table *table, int64_t at_ms);

void entries_clear(List *entries);
/* Returns the first entry of that kind, or NULL. */
const Entry *entries_find(const List *entries, EntryKind kind);

bool entry_read_cut(const Entry *entry, Cut *cut, Error *error);

/* The fields of a `checkpoint` message that identify the stream that it is in. */
typedef struct {
    const char *table, *history;
    uint64_t every; /* The stream has the states whose seq is a multiple of this. */
    bool events;    /* The stream has every collision and wall hit. */
} CheckpointLabel;

/* These two append a line of JSON to `out`. entry_write() takes a command or a cut. */
void entry_write(Buffer *out, const Entry *entry);
void entry_write_checkpoint(Buffer *out, const Table *table, const CheckpointLabel *label,
                            int64_t at_ms);

/* If `message` is a `command`, `cut` or `checkpoint`, appends its entry; a checkpoint becomes an
 * ENTRY_RUN. Other types are ignored. Fails if the message has been altered. */
bool entry_read(const cJSON *message, List *entries, Error *error);
