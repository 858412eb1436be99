#include "physics/queue.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "physics/scalar.h"

enum { EVENTS_PER_BUCKET = 6, SPARE_BUCKETS = 64 };
/* Buckets to a unit of time. The first era is this fine: it ends at once, and the next one fits. */
static const double FINEST = 1e300;

#define NONE UINT32_MAX
/* An entry's `place` is one of these, or else its bucket. */
#define UNFILED UINT32_MAX
#define IN_HEAP (UINT32_MAX - 1)

typedef struct {
    Event event;
    uint32_t note, place;
    uint32_t next;
    union {
        uint32_t previous; /* In a bucket. */
        uint32_t index;    /* In the heap. */
    };
} Entry;

struct Queue {
    Entry *entries; /* By ball. */
    uint32_t count;
    uint32_t pending; /* Entries with a finite time. */

    Event *heap;
    uint32_t heap_size;

    uint32_t *buckets; /* The first ball of each. */
    uint32_t bucket_count;
    uint32_t opened; /* Buckets before this one have gone into the heap. */
    double start, buckets_per_time;
    uint64_t served; /* Events that left the heap in this era. */
};

Queue *queue_create(uint32_t count) {
    Queue *queue = NEW(Queue);
    queue->count = count;
    queue->entries = memory_zeroed(count, sizeof(Entry));
    queue->heap = memory_zeroed(count, sizeof(Event));
    queue->bucket_count = count / 2 + SPARE_BUCKETS;
    queue->buckets = memory_zeroed(queue->bucket_count, sizeof(uint32_t));
    queue_clear(queue);
    return queue;
}

void queue_destroy(Queue *queue) {
    if (!queue) return;
    free(queue->entries);
    free(queue->heap);
    free(queue->buckets);
    free(queue);
}

void queue_clear(Queue *queue) {
    for (uint32_t ball = 0; ball < queue->count; ball++) {
        queue->entries[ball] = (Entry){.event = {INFINITY, ball, NOTHING}, .place = UNFILED};
    }
    queue->pending = queue->heap_size = 0;
    queue->served = 0;
    /* An era that is over, and before every event. */
    queue->opened = queue->bucket_count;
    queue->start = -1;
    queue->buckets_per_time = FINEST;
}

static void heap_put(Queue *queue, uint32_t index, Event event) {
    queue->heap[index] = event;
    queue->entries[event.ball].index = index;
}

/* Fills the hole at `index` with `event`, which rises or sinks to where it belongs. */
static void heap_settle(Queue *queue, uint32_t index, Event event) {
    const Event *heap = queue->heap;
    for (; index > 0 && event_before(event, heap[(index - 1) / 2]); index = (index - 1) / 2) {
        heap_put(queue, index, heap[(index - 1) / 2]);
    }
    for (uint32_t child = 2 * index + 1; child < queue->heap_size; child = 2 * index + 1) {
        if (child + 1 < queue->heap_size) child += event_before(heap[child + 1], heap[child]);
        if (!event_before(heap[child], event)) break;
        heap_put(queue, index, heap[child]);
        index = child;
    }
    heap_put(queue, index, event);
}

static void heap_add(Queue *queue, Entry *entry) {
    entry->place = IN_HEAP;
    heap_settle(queue, queue->heap_size++, entry->event);
}

static void file(Queue *queue, Entry *entry) {
    double bucket = (entry->event.t - queue->start) * queue->buckets_per_time;
    if (bucket < queue->opened) {
        heap_add(queue, entry);
    } else if (bucket < queue->bucket_count) {
        entry->place = (uint32_t)bucket;
        entry->previous = NONE;
        entry->next = queue->buckets[entry->place];
        if (entry->next != NONE) queue->entries[entry->next].previous = entry->event.ball;
        queue->buckets[entry->place] = entry->event.ball;
    } else {
        entry->place = UNFILED;
    }
}

static void unfile(Queue *queue, const Entry *entry) {
    if (entry->place == IN_HEAP) {
        queue->served++;
        Event last = queue->heap[--queue->heap_size];
        if (entry->index < queue->heap_size) heap_settle(queue, entry->index, last);
    } else if (entry->place != UNFILED) {
        if (entry->next != NONE) queue->entries[entry->next].previous = entry->previous;
        if (entry->previous != NONE) {
            queue->entries[entry->previous].next = entry->next;
        } else {
            queue->buckets[entry->place] = entry->next;
        }
    }
}

void queue_set(Queue *queue, Event event, uint32_t note) {
    Entry *entry = &queue->entries[event.ball];
    unfile(queue, entry);
    queue->pending += (event.t < INFINITY) - (entry->event.t < INFINITY);
    entry->event = event;
    entry->note = note;
    file(queue, entry);
}

uint32_t queue_note(const Queue *queue, uint32_t ball) { return queue->entries[ball].note; }

/* This visits every ball. An era too short to pay for that makes the next many times longer. */
static void begin_era(Queue *queue) {
    double start = INFINITY;
    for (uint32_t ball = 0; ball < queue->count; ball++) {
        start = lesser(start, queue->entries[ball].event.t);
    }
    if (queue->served > 0 && start > queue->start) {
        double rate = (double)queue->served / (start - queue->start);
        queue->buckets_per_time = lesser(rate / EVENTS_PER_BUCKET, FINEST);
    }
    queue->start = start;
    queue->served = 0;
    queue->opened = queue->heap_size = 0;
    memset(queue->buckets, 0xff, queue->bucket_count * sizeof(uint32_t));
    for (uint32_t ball = 0; ball < queue->count; ball++) file(queue, &queue->entries[ball]);
}

static void open_bucket(Queue *queue) {
    uint32_t ball = queue->buckets[queue->opened++];
    for (; ball != NONE; ball = queue->entries[ball].next) heap_add(queue, &queue->entries[ball]);
}

Event queue_first(Queue *queue) {
    if (queue->pending == 0) return (Event){INFINITY, NOTHING, NOTHING};
    /* Events are coming far faster than the buckets were cut for. */
    if (queue->served > (uint64_t)queue->bucket_count * EVENTS_PER_BUCKET * 2) begin_era(queue);
    while (queue->heap_size == 0) {
        if (queue->opened == queue->bucket_count) begin_era(queue);
        open_bucket(queue);
    }
    return queue->heap[0];
}
