/* Checks a recording, a line at a time, by computing it again. */
#pragma once

#include "journal/replay.h"
#include "recording/reader.h"

/* `Verifier verifier = {0}` is ready for a first file. */
typedef struct {
    Replay replay;
    RecordingLabel label;
    bool file_begun;
    uint64_t due;            /* The seq of the next state. */
    bool optional;           /* The due state is the first checkpoint's own, so it may be absent. */
    uint64_t entry_seq;      /* The seq of the latest command, cut or checkpoint. */
    EntryKind entry_kind;    /* The kind of that entry. */
    uint64_t scene_revision; /* The revision of the latest scene line. */
    uint64_t drops;          /* How many of this run's drops into pockets have been checked. */
    Buffer expected;
    uint64_t first, last, states, commands; /* What has been checked. */
} Verifier;

/* Call before each further file, which must carry on from the one before. */
void verifier_next_file(Verifier *verifier);
/* Fails at the first fault, after which only verifier_clear() may be called. */
bool verifier_take(Verifier *verifier, const RecordedLine *line, Error *error);
void verifier_clear(Verifier *verifier);
