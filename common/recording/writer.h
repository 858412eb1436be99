/* Adds to a recording, so that whenever it is stopped the file can be carried on. */
#pragma once

#include "base/buffer.h"
#include "recording/reader.h"

/* Where a recording leaves off. */
/* A writer ends a frame at the first state that takes it past this much text. */
enum { FRAME_BYTES = 1 << 20 };

typedef struct {
    Label label;  /* Of the last checkpoint, if there is one; else `every` is 0. */
    uint64_t seq; /* Of the last whole state; 0 if there is none. */
    Buffer state; /* That state's line, for the caller to free. */
    uint64_t
        size; /* Of the file up to there, or else to its opening's end. The rest is unfinished. */
    uint64_t opening; /* The seq of the checkpoint and scene that it opens with; 0 if not whole. */
    uint64_t after;   /* The file is for the states after this seq. */
    bool compressed;
} Ending;

/* Reads the whole file into `ending`, which must be zeroed. Fails on a file that is no recording,
 * or that has more wrong with it than a crash would explain. */
bool ending_find(const char *path, Ending *ending, Error *error);

typedef struct Writer Writer;

/* Opens or makes the file, locks it, and fills the zeroed `ending` from it or, if it has no state
 * yet, from the finished file that it follows on. Changes nothing that is there. A pipe or a device
 * is only written to. Returns NULL on failure. */
Writer *writer_open(const char *path, Ending *ending, Error *error);
/* Loses whatever has not been flushed. */
void writer_close(Writer *writer);

/* Drops what a crash left after the ending. Call it before adding anything. */
bool writer_trim(Writer *writer, Error *error);

/* Takes whole lines, of which the last is a state. */
bool writer_add(Writer *writer, const Buffer *lines, Error *error);
/* Takes the checkpoint and scene that an empty file opens with, and syncs. */
bool writer_add_opening(Writer *writer, const Buffer *lines, Error *error);
/* A failure leaves the file whole, as it was. */
bool writer_flush(Writer *writer, Error *error);
/* Flushes, and waits for the disk. */
bool writer_sync(Writer *writer, Error *error);
/* Does either of those if it is due. Call it a few times a second. */
bool writer_tend(Writer *writer, uint64_t now_ns, Error *error);

bool writer_is_file(const Writer *writer);
bool writer_is_empty(const Writer *writer);
bool writer_has_states(const Writer *writer);
/* Bytes in the file, and bytes of text that wait for it. */
uint64_t writer_size(const Writer *writer);
uint64_t writer_waiting(const Writer *writer);
/* When the file was begun, in UTC. */
int64_t writer_begun_ms(const Writer *writer);

/* Gives the file the next name of its series and begins another. One without a state is only
 * emptied. */
bool writer_rotate(Writer *writer, Error *error);

typedef enum {
    FILE_IN_PLACE,
    FILE_MOVED, /* It is whole, under another name. */
    FILE_LOST,  /* Deleted, or cut short. */
} FilePlace;

/* What others have done to the file. */
FilePlace writer_place(const Writer *writer);
/* Leaves a file that is not in place, and begins another under its name. Fails if something else
 * has been written there. */
bool writer_replace(Writer *writer, Error *error);

/* The names of a recording's finished files: log.000001.jsonl.zst and so on for log.jsonl.zst,
 * which a shell lists in order, and before it. */
/* Replaces the contents of `out`. */
void series_name(const char *path, uint64_t number, Buffer *out);
