/* Finds where a recording ends, whatever a crash has left after that. */
#pragma once

#include "recording/line.h"

/* A writer ends a zstd frame at the first state that takes it past this much text. */
enum { FRAME_BYTES = 1 << 20 };

/* Where a recording ends, and so where a writer continues it. */
typedef struct {
    RecordingLabel label; /* The label of the last checkpoint. `every` is 0 if there is none. */
    uint64_t seq;         /* The seq of the last whole state, or 0 if there is none. */
    Buffer state;         /* That state's line. */
    uint64_t size;        /* The file's size up to that state, or else to the end of its opening. */
    uint64_t opening; /* The seq of the opening checkpoint and scene; 0 if they are not whole. */
    uint64_t after;   /* The file is meant to hold the states after this seq. */
    bool compressed;
} Ending;

/* Reads the whole file to fill `ending`, which must be zeroed. Fails if the file is not a
 * recording, or has more damage than a crash would explain. */
bool ending_find(const char *path, Ending *ending, Error *error);
/* Frees what `ending` holds, and zeroes it. */
void ending_clear(Ending *ending);
