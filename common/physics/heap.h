/* A binary heap of predictions, for those that the queue cannot put in a bucket. */
#pragma once

#include <stddef.h>

#include "physics/event.h"

/* `Heap heap = {0}` is an empty one. The first by event_before() is items[0]. It grows as
 * needed, and its owner frees `items`. */
typedef struct {
    Prediction *items;
    size_t count, capacity;
} Heap;

void heap_add(Heap *heap, Prediction prediction);
/* Removes the first, which must exist. */
void heap_pop(Heap *heap);
