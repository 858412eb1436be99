#include "physics/heap.h"

#include "base/memory.h"
#include "physics/scalar.h"

RARE void heap_add(Heap *heap, Prediction prediction) {
    if (heap->count == heap->capacity) {
        heap->capacity += heap->capacity / 2 + 64;
        heap->items = memory_resize(heap->items, heap->capacity, sizeof prediction);
    }
    size_t hole = heap->count++;
    for (; hole > 0 && event_before(prediction.event, heap->items[(hole - 1) / 2].event);
         hole = (hole - 1) / 2) {
        heap->items[hole] = heap->items[(hole - 1) / 2];
    }
    heap->items[hole] = prediction;
}

RARE void heap_pop(Heap *heap) {
    Prediction *items = heap->items, last = items[--heap->count];
    size_t hole = 0;
    for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
        if (child + 1 < heap->count)
            child += event_before(items[child + 1].event, items[child].event);
        if (!event_before(items[child].event, last.event)) break;
        items[hole] = items[child];
        hole = child;
    }
    items[hole] = last;
}
