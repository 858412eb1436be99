/* Predictions, earliest first, at a constant cost each.
 *
 * The near future, an era, is cut into buckets of equal length. A prediction is appended to its
 * bucket and never looked for: one whose ball has been hit since is simply passed over in its turn.
 * A bucket is sorted when it is reached, which also shows what is coming, so that memory can be
 * asked for early. Predictions that fall in the bucket already open go into a heap, as does a
 * bucket too full or too bunched to sort.
 *
 * A new era begins when the last is over, when most of what is stored is out of date, or when too
 * much has gone through the heap. That files every prediction again, within one queue_first(). */
#pragma once

#include <stddef.h>

#include "physics/ball.h"
#include "physics/event.h"
#include "physics/scalar.h"

typedef struct Queue Queue;

/* Borrows `disks`, to tell which predictions are out of date. */
Queue *queue_create(const Disk *disks, uint32_t count);
void queue_destroy(Queue *queue);
void queue_clear(Queue *queue);

/* Its time must be finite. The ball must have no other prediction here that still stands, since the
 * buckets are sized for one a ball. It may allocate; nothing is freed before queue_destroy(). */
void queue_add(Queue *queue, Event event, uint32_t ball_generation, uint32_t other_generation);
/* The first by event_before() whose own ball has not been hit since, or NULL. It stays queued, and
 * the pointer holds until the queue is next changed. */
const Prediction *queue_first(Queue *queue);
/* Removes the one that queue_first() last gave. Call it after counting any hit that it foretold. */
void queue_pop(Queue *queue);

enum { QUEUE_LOOKAHEAD = 12 };
/* The next QUEUE_FORESIGHT predictions, for hints only: those in the heap are left out, and some
 * may be out of date. Past the end of the open bucket they have an infinite time and name ball 0.
 */
const Prediction *queue_upcoming(const Queue *queue);
