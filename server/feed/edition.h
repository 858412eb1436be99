/* A table's newest state and its scene, as text in one style. They are encoded only when someone
 * is ready for them, and on a worker when they are large. */
#pragma once

#include "server/feed/message.h"
#include "server/runtime/services.h"
#include "wire/wire.h"

typedef enum {
    EDITION_ROUNDED,
    EDITION_ROUNDED_BARE, /* Without balls. */
    EDITION_EXACT,
    EDITION_EXACT_BARE,
    EDITION_SNAPSHOT, /* Its `state` is a scene that starts from the state; it has no `scene`. */
    EDITIONS
} EditionKind;

typedef struct {
    TableStatus status; /* Of the state encoded; its seq is 0 before the first. */
    Message *scene, *state;

    EditionKind kind;
    Share *readers; /* Pays for text that is still being read when it is replaced. */
    void *owner;
    void (*on_ready)(void *owner); /* Called when a worker has finished. */
    AsyncWork async;
    State *source; /* While it is being encoded. */
    Message *new_scene, *new_state;
} Edition;

/* Encodes `state`, unless a worker is already busy for this edition. Returns true if it has just
 * set a worker going, so that on_ready will be called. */
bool edition_update(Edition *edition, const Services *services, State *state);
void edition_clear(Edition *edition);
