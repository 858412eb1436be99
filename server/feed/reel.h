/* The latest `motion` messages of a table. Subscribers at one rate ask for the same stretches of
 * states, so each is encoded once; on a worker, if it is large. */
#pragma once

#include "server/feed/message.h"
#include "server/runtime/services.h"
#include "server/table/state_window.h"
#include "wire/motion.h"

typedef struct Clip Clip;
enum { REEL_CLIPS = 4 };

typedef struct {
    Clip *clips[REEL_CLIPS]; /* The latest first. */
    const Services *services;
    void *owner;
    void (*on_start)(void *owner), (*on_ready)(void *owner); /* Round a worker's encoding. */
    bool busy;
} Reel;

/* A stretch as text. Only `scene` and `motion` are for others to read, once it is ready. */
struct Clip {
    unsigned references;
    bool ready, retired;
    Message *scene, *motion; /* Only a key frame has a scene. */
    TableStatus status;      /* Of its last state. */
    uint64_t since_seq;      /* 0 for a key frame. */
    MotionStyle style;

    Reel *reel;
    AsyncWork async;
    State **states;
    size_t count;
};

/* A reference to the clip, which may not be ready yet; or NULL while a worker is busy with another.
 * Either way on_ready will follow. */
Clip *reel_clip(Reel *reel, StateRange range, MotionStyle style);
/* Accepts NULL. */
void clip_release(Clip *clip);
void reel_clear(Reel *reel);
/* Clears it if it holds a clip of more balls than `count`. */
void reel_fit(Reel *reel, uint32_t count);
