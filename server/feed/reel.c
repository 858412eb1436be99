#include "server/feed/reel.h"

#include <string.h>

#include "wire/wire.h"

/* Up to here, encoding takes less time than handing the work to another thread and back. */
enum { MAX_ROWS_INLINE = 2000 };

static void encode(AsyncWork *async) {
    Clip *clip = CONTAINER_OF(async, Clip, async);
    Buffer text = message_begin();
    if (clip->since_seq) {
        wire_motion(&text, clip->states, clip->count, clip->style);
    } else {
        wire_key_frame(&text, clip->states[0], clip->style);
    }
    clip->motion = message_finish_as(&text, TYPE_MOTION);
    if (clip->since_seq || clip->scene) return;
    text = message_begin();
    wire_scene(&text, clip->states[0], (WireStyle){.without_balls = clip->style.without_balls});
    clip->scene = message_finish_as(&text, TYPE_SCENE);
}

static void finish(Clip *clip) {
    for (size_t i = 0; i < clip->count; i++) state_release(clip->states[i]);
    free(clip->states);
    clip->ready = true;
    /* A scene that it took over from a clip on its way out is the table's again. */
    if (clip->scene && !clip->retired) claim_set(&clip->scene->memory, 0);
}

static bool is_scene_in_use(const Clip *clip) {
    for (size_t i = 0; i < REEL_CLIPS; i++) {
        const Clip *other = clip->reel->clips[i];
        if (other && other != clip && other->ready && other->scene == clip->scene) return true;
    }
    return false;
}

/* Once a clip has left the reel, only readers keep it. */
static void charge(const Clip *clip) {
    if (!clip->ready || !clip->retired) return;
    if (!is_scene_in_use(clip)) message_charge(clip->scene, &clip->reel->services->budget->readers);
    message_charge(clip->motion, &clip->reel->services->budget->readers);
}

static void retire(Clip *clip) {
    if (!clip) return;
    clip->retired = true;
    charge(clip);
    clip_release(clip);
}

static void encoded(AsyncWork *async) {
    Clip *clip = CONTAINER_OF(async, Clip, async);
    Reel *reel = clip->reel;
    finish(clip);
    charge(clip);
    clip_release(clip);
    reel->busy = false;
    reel->on_ready(reel->owner);
}

static Clip *retain(Clip *clip) {
    clip->references++;
    return clip;
}

void clip_release(Clip *clip) {
    if (!clip || --clip->references > 0) return;
    message_release(clip->scene);
    message_release(clip->motion);
    free(clip);
}

/* A scene that an earlier key frame has already had encoded, or NULL. */
static Message *find_scene(const Reel *reel, const Clip *wanted) {
    for (size_t i = 0; i < REEL_CLIPS && reel->clips[i]; i++) {
        const Clip *clip = reel->clips[i];
        if (clip->ready && clip->scene &&
            clip->status.scene_revision == wanted->status.scene_revision &&
            clip->style.without_balls == wanted->style.without_balls) {
            return message_retain(clip->scene);
        }
    }
    return NULL;
}

static Clip *find(const Reel *reel, const Clip *wanted) {
    for (size_t i = 0; i < REEL_CLIPS && reel->clips[i]; i++) {
        Clip *clip = reel->clips[i];
        if (clip->status.seq == wanted->status.seq && clip->since_seq == wanted->since_seq &&
            clip->style.without_balls == wanted->style.without_balls &&
            clip->style.delay_ms == wanted->style.delay_ms) {
            return clip;
        }
    }
    return NULL;
}

static size_t count_rows(StateRange range) {
    size_t rows = range.key ? range.states[0]->status.count : 0;
    for (size_t i = 0; !range.key && i < range.count; i++) rows += range.states[i]->changes.count;
    return rows;
}

Clip *reel_clip(Reel *reel, StateRange range, MotionStyle style) {
    Clip wanted = {.references = 1,
                   .status = range.states[range.count - 1]->status,
                   .since_seq = range.key ? 0 : range.states[0]->since_seq,
                   .style = style,
                   .reel = reel,
                   .async = {.work = encode, .done = encoded},
                   .count = range.count};
    Clip *clip = find(reel, &wanted);
    if (clip) return retain(clip);
    bool large = count_rows(range) > MAX_ROWS_INLINE;
    if (large && reel->busy) return NULL;

    clip = memory_copy(&wanted, sizeof wanted);
    clip->states = memory_copy(range.states, range.count * sizeof(State *));
    for (size_t i = 0; i < clip->count; i++) state_retain(clip->states[i]);
    if (range.key) clip->scene = find_scene(reel, clip);
    retire(reel->clips[REEL_CLIPS - 1]);
    memmove(&reel->clips[1], &reel->clips[0], (REEL_CLIPS - 1) * sizeof(Clip *));
    reel->clips[0] = clip;
    if (large) {
        reel->busy = true;
        reel->on_start(reel->owner);
        async_work_start(reel->services->mailbox, reel->services->workers, &retain(clip)->async);
    } else {
        encode(&clip->async);
        finish(clip);
    }
    return retain(clip);
}

void reel_clear(Reel *reel) {
    for (size_t i = 0; i < REEL_CLIPS; i++) {
        retire(reel->clips[i]);
        reel->clips[i] = NULL;
    }
}

void reel_fit(Reel *reel, uint32_t count) {
    for (size_t i = 0; i < REEL_CLIPS && reel->clips[i]; i++) {
        if (reel->clips[i]->status.count > count) reel_clear(reel);
    }
}
