/* Checks a recording, a line at a time, by computing it again. */
#pragma once

#include "journal/replay.h"
#include "recording/reader.h"

/* A file whose checkpoint says `events` must list every collision and wall hit. In any other, the
 * lines between two states must list either all of them or none. */
typedef struct {
    Buffer queue; /* The WorldEvents of the latest computation. */
    size_t taken; /* This many bytes of the queue have been dealt with. */
    uint64_t seq; /* The seq whose tick those events are in. */
    bool listed;  /* Each collision and wall hit up to the next state must have a line. */
    uint64_t checked, unlisted; /* How many collisions and wall hits have had a line, or none. */
    uint64_t first_unlisted_seq;
} EventCheck;

/* `Verifier verifier = {0}` is ready for a first file. It must not be moved after that. */
typedef struct {
    Replay replay;
    RecordingLabel label;
    bool file_begun;
    uint64_t due;            /* The seq of the next state. */
    bool optional;           /* The due state is the first checkpoint's own, so it may be absent. */
    uint64_t entry_seq;      /* The seq of the latest command, cut or checkpoint. */
    EntryKind entry_kind;    /* The kind of that entry. */
    uint64_t scene_revision; /* The revision of the latest scene line. */
    double run;              /* The run of the latest checkpoint. */
    uint64_t ticks_allowed;  /* How many more ticks the latest step or advance may make. */
    EventCheck events;
    Buffer expected;
    uint64_t first, last, states, commands; /* What has been checked. */
} Verifier;

/* Call before each further file, which must carry on from the one before. */
void verifier_next_file(Verifier *verifier);
/* Fails at the first fault, after which only verifier_clear() may be called. */
bool verifier_take(Verifier *verifier, const RecordedLine *line, Error *error);
void verifier_clear(Verifier *verifier);
