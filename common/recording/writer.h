/* Appends to a recording in such a way that it can be continued wherever the writer was stopped. It
 * also finds where a recording ends, and rotates its files. */
#pragma once

#include "base/buffer.h"
#include "recording/reader.h"

/* A writer ends a zstd frame at the first state that takes it past this much text. */
enum { FRAME_BYTES = 1 << 20 };

/* Where a recording ends, and so where a writer continues it. */
typedef struct {
    RecordingLabel label; /* The label of the last checkpoint. `every` is 0 if there is none. */
    uint64_t seq;         /* The seq of the last whole state, or 0 if there is none. */
    Buffer state;         /* That state's line, which the caller frees. */
    uint64_t size;        /* The file's size up to that state, or else to the end of its opening. */
    uint64_t opening; /* The seq of the opening checkpoint and scene; 0 if they are not whole. */
    uint64_t after;   /* The file is meant to hold the states after this seq. */
    bool compressed;
} Ending;

/* Reads the whole file to fill `ending`, which must be zeroed. Fails if the file is not a
 * recording, or has more damage than a crash would explain. */
bool ending_find(const char *path, Ending *ending, Error *error);

typedef struct Writer Writer;

/* Opens or creates the file, locks it, and fills `ending`, which must be zeroed. If the file has no
 * state yet, `ending` comes from the rotated file that it continues. Existing contents are not
 * changed, and a pipe or a device is not read. Returns NULL on failure. */
Writer *writer_open(const char *path, Ending *ending, Error *error);
/* Discards anything that has not been flushed. Accepts NULL. */
void writer_close(Writer *writer);

/* Truncates whatever a crash left after the ending. Call it before adding anything. */
bool writer_trim(Writer *writer, Error *error);

/* Adds whole lines, the last of which must be a state. */
bool writer_add(Writer *writer, const Buffer *lines, Error *error);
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
FilePlace writer_place(const Writer *writer);
/* Abandons a file that was moved or lost, and begins a new one at its path. Fails if something else
 * has written there. */
bool writer_replace(Writer *writer, Error *error);

/* Sets `out` to the name of a rotated file, such as log.000001.jsonl.zst for log.jsonl.zst. A shell
 * lists these names in order, and before the name of the live file. */
void series_name(const char *path, uint64_t number, Buffer *out);
