/* Appends to a recording in such a way that it can be continued wherever the writer was stopped. It
 * also rotates its files, and notices when another program has done so. */
#pragma once

#include "recording/ending.h"

typedef struct Writer Writer;

/* Opens or creates the file, locks it, and fills `ending`, which must be zeroed. If the file has no
 * state yet, `ending` comes from the rotated file that it continues. Existing contents are not
 * changed, and a pipe or a device is not read. Returns NULL on failure. */
Writer *writer_open(const char *path, Ending *ending, Error *error);
/* Discards anything that has not been flushed. Accepts NULL. */
void writer_close(Writer *writer);

/* Truncates whatever a crash left after the ending. Call it before adding anything. */
bool writer_trim(Writer *writer, Error *error);

/* Adds whole lines, the last of which must be the state of `seq`. */
bool writer_add(Writer *writer, const Buffer *lines, uint64_t seq, Error *error);
/* Adds the checkpoint and scene that open an empty file, and syncs them. */
bool writer_add_opening(Writer *writer, const Buffer *lines, Error *error);
/* Writes the waiting lines. A failure leaves the file as it was. */
bool writer_flush(Writer *writer, Error *error);
/* Flushes, and waits for the disk. */
bool writer_sync(Writer *writer, Error *error);
/* Flushes or syncs if either is due. Call it a few times a second. */
bool writer_flush_if_due(Writer *writer, uint64_t now_ns, Error *error);

bool writer_is_file(const Writer *writer);
bool writer_is_empty(const Writer *writer);
bool writer_has_states(const Writer *writer);
/* These give the bytes in the file, and the bytes of text that have not been flushed yet. */
uint64_t writer_size(const Writer *writer);
uint64_t writer_waiting(const Writer *writer);
/* When the file was begun, in UTC. */
int64_t writer_begun_ms(const Writer *writer);

/* Renames the file to the next name of its series, and begins a new one. A file without a state is
 * only emptied. */
bool writer_rotate(Writer *writer, Error *error);

typedef enum {
    FILE_IN_PLACE,
    FILE_MOVED, /* The file is whole, but has another name. */
    FILE_LOST,  /* The file was deleted or truncated. */
} FilePlace;

/* Finds out whether another program has moved, deleted or truncated the file. */
FilePlace writer_place(Writer *writer);
/* Returns the seq of the last state that has reached the file, or 0. */
uint64_t writer_written_seq(const Writer *writer);
/* Says whether a file with one of logrotate's names has appeared since the file was last seen in
 * place. */
bool writer_was_logrotated(const Writer *writer);
/* Looks in the folder for a copy of a file that was lost, as logrotate's copytruncate makes. If
 * there is one, fills `ending`, which must be zeroed, and trims whatever the copy has after that.
 */
bool writer_find_copy(const Writer *writer, Ending *ending);
/* Abandons a file that was moved or lost, with the lines that wait for it, and begins a new one at
 * its path. Fails if something else has written there. */
bool writer_replace(Writer *writer, Error *error);
