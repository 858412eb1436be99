/* Something that is going to happen to a ball, and the one order in which such things happen. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What a ball can meet besides another. These rank after every ball's id. */
#define FIRST_FIXTURE (UINT32_MAX - 64) /* The cloth's begin here. */
#define WALL_LEFT (UINT32_MAX - 4)
#define WALL_RIGHT (UINT32_MAX - 3)
#define WALL_BOTTOM (UINT32_MAX - 2)
#define WALL_TOP (UINT32_MAX - 1)
/* No impact: the ball has come as far as it had looked ahead. */
#define NO_CONTACT UINT32_MAX

typedef struct {
    double t; /* From the time origin; infinite for never. */
    uint32_t ball, other;
} Event;

/* An event as it was foreseen. A hit to either ball since then puts it out of date. */
typedef struct {
    Event event;
    uint32_t ball_generation, other_generation; /* The balls' counts of hits when it was made. */
} Prediction;

static inline bool event_is_pair(Event event) { return event.other < FIRST_FIXTURE; }

/* The other ball; or, if there is none, the ball itself. */
static inline uint32_t event_partner(Event event) {
    return event_is_pair(event) ? event.other : event.ball;
}

static inline uint64_t event_rank(Event event) {
    uint64_t a = event.ball, b = event.other;
    return a < b ? a << 32 | b : b << 32 | a;
}

/* By time, then lower id, then higher id. */
static inline bool event_before(Event a, Event b) {
    return a.t < b.t || (a.t == b.t && event_rank(a) < event_rank(b));
}
