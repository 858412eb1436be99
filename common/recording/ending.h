/* Where a recording leaves off. */
#pragma once

#include "recording/label.h"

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
