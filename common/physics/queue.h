/* Each ball's next event, earliest first, at a constant cost an event.
 *
 * The near future, an era, is cut into buckets of equal length. An event waits unsorted in its
 * bucket, and enters a small heap when that bucket's turn comes. Events beyond the era are filed
 * when the next begins, with buckets fitted to the rate of events in the last. */
#pragma once

#include "physics/event.h"

typedef struct Queue Queue;

/* For balls 0 to `count` - 1, none of which has an event yet. */
Queue *queue_create(uint32_t count);
void queue_destroy(Queue *queue);
void queue_clear(Queue *queue);

/* Replaces the event of `event.ball`. `note` is the caller's, and is kept with it. */
void queue_set(Queue *queue, Event event, uint32_t note);
uint32_t queue_note(const Queue *queue, uint32_t ball);
/* The first event by event_before(), which stays queued. Its time is infinite if there is none. */
Event queue_first(Queue *queue);
