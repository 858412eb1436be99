/* Writes the states and events that a Recomputer gives as a recording that stands alone. */
#pragma once

#include "recording/recomputer.h"

/* The owner sets the first two members, and zeroes the rest. */
typedef struct {
    uint64_t every; /* The clip has the states whose seq is a multiple of this. */
    bool events;    /* It has every collision and wall hit. */

    uint64_t seq;         /* The seq of the latest state that was given, or 0. */
    uint64_t entries_seq; /* The entries up to this seq have been written. */
    uint64_t scene_revision;
} Clip;

/* Both add lines to `out`, and take the arguments of a RangeObserver. `source` is the label of the
 * recording that the clip is cut from. */
void clip_add_state(Clip *clip, Buffer *out, const RecordingLabel *source, const Replay *replay,
                    bool follows);
void clip_add_event(Clip *clip, Buffer *out, const Replay *replay, const WorldEvent *event);
