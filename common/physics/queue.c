#include "physics/queue.h"

#include <string.h>

#include "base/memory.h"
#include "physics/cache.h"
#include "physics/scalar.h"

NOINLINE void heap_add(Heap *heap, Prediction prediction) {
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

NOINLINE void heap_pop(Heap *heap) {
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

/* A bucket is meant for a 24th of the predictions, within these bounds; an era, for so many times
 * all of them. */
enum { MIN_PER_BUCKET = 8, MAX_PER_BUCKET = 1024, BUCKETS_PER_ROUND = 24, ROUNDS_PER_ERA = 5 };
/* A bucket with more than this, or with so many at nearly one time, goes into the heap instead. */
enum { MAX_SORTED = 3 * MAX_PER_BUCKET, MAX_TIED = 24 };
_Static_assert(2 * MAX_SORTED <= UINT16_MAX, "sort() numbers its bins in 16 bits");
/* A chunk of so many, with its link, is eight cache lines. */
enum { CHUNK_ITEMS = 21 };
enum { SAMPLES = 64, MAX_FRESH = 64 };
/* Buckets to a unit of time, when many predictions share the first moment. */
#define FINEST 1e300

typedef struct Chunk {
    struct Chunk *next;
    Prediction items[CHUNK_ITEMS];
} Chunk;

/* An allocation of many chunks. */
typedef struct Slab {
    void *block;
    struct Slab *next;
} Slab;

/* Only its first chunk has `room`, and that is filled from its end. */
typedef struct {
    Chunk *chunks;
    uint32_t room, count;
} Bucket;

struct Queue {
    const Disk *disks;
    Prediction *next, *end; /* What is left of the open bucket, in `sorted`. */
    Heap heap;
    bool first_in_heap;

    Bucket *buckets; /* Those of the era, then one for all that is later. */
    uint32_t bucket_count, opened;
    double start, buckets_per_time, open_end, era_end; /* The ends are as place_of() gives them. */
    size_t stored, max_stored; /* Beyond that, it is time to drop those out of date. */
    /* How many more may come from the heap before the buckets are judged too long for the rate. */
    size_t patience;

    /* New predictions wait here, to be filed many at a time. Filed at once, each would hold up all
     * later work until its time was known. */
    Prediction fresh[MAX_FRESH];
    uint32_t fresh_count;

    Chunk *spare;
    Slab *slabs;
    size_t slab_chunks;
    uint32_t max_sorted;
    Prediction sorted[]; /* And QUEUE_FORESIGHT more. */
};

static uint32_t per_bucket(size_t count) {
    return (uint32_t)min_d(max_d((double)count / BUCKETS_PER_ROUND, MIN_PER_BUCKET),
                           MAX_PER_BUCKET);
}

static uint32_t buckets_for(size_t count) {
    return (uint32_t)(ROUNDS_PER_ERA * count / per_bucket(count)) + 1;
}

Queue *queue_create(const Disk *disks, uint32_t count) {
    uint32_t max_sorted = (uint32_t)min_d(MAX_SORTED, 2.0 * count + CHUNK_ITEMS);
    Queue *queue =
        memory_zeroed(1, sizeof *queue + (max_sorted + QUEUE_LOOKAHEAD) * sizeof(Prediction));
    queue->max_sorted = max_sorted;
    queue->disks = disks;
    queue->slab_chunks = count / CHUNK_ITEMS / 4 + 16;
    /* By rounding, fewer predictions than `count` may ask for a few more buckets. */
    queue->buckets =
        memory_zeroed(buckets_for(count) + ROUNDS_PER_ERA * BUCKETS_PER_ROUND, sizeof(Bucket));
    queue_clear(queue);
    return queue;
}

void queue_destroy(Queue *queue) {
    if (!queue) return;
    for (Slab *slab = queue->slabs, *next; slab; slab = next) {
        next = slab->next;
        free(slab->block);
        free(slab);
    }
    free(queue->heap.items);
    free(queue->buckets);
    free(queue);
}

static void give_back(Queue *queue, Chunk *chunk) {
    chunk->next = queue->spare;
    queue->spare = chunk;
}

static void add_slab(Queue *queue) {
    Slab *slab = NEW(Slab);
    slab->next = queue->slabs;
    queue->slabs = slab;
    Chunk *chunks = aligned_array(queue->slab_chunks, sizeof(Chunk), &slab->block);
    give_back(queue, chunks);
    for (size_t i = 1; i < queue->slab_chunks; i++) give_back(queue, &chunks[i]);
}

NOINLINE static void add_chunk(Queue *queue, Bucket *bucket) {
    if (!queue->spare) add_slab(queue);
    Chunk *chunk = queue->spare;
    queue->spare = chunk->next;
    chunk->next = bucket->chunks;
    bucket->chunks = chunk;
    bucket->room = CHUNK_ITEMS;
}

static inline void append(Queue *queue, Bucket *bucket, Prediction prediction) {
    if (bucket->room == 0) add_chunk(queue, bucket);
    bucket->chunks->items[--bucket->room] = prediction;
    bucket->count++;
}

/* Moves a chunk's worth out of a bucket that is not empty, and says how many. */
static uint32_t take_some(Queue *queue, Bucket *bucket, Prediction out[CHUNK_ITEMS]) {
    Chunk *chunk = bucket->chunks;
    uint32_t count = CHUNK_ITEMS - bucket->room;
    for (size_t offset = 0; chunk->next && offset < sizeof(Chunk); offset += CACHE_LINE) {
        prefetch((const char *)chunk->next + offset);
    }
    memcpy(out, &chunk->items[bucket->room], count * sizeof *out);
    *bucket = (Bucket){chunk->next, 0, bucket->count - count};
    give_back(queue, chunk);
    return count;
}

static void close_sorted(Queue *queue, size_t count) {
    queue->next = queue->sorted;
    queue->end = queue->sorted + count;
    for (int i = 0; i < QUEUE_LOOKAHEAD; i++)
        queue->end[i] = (Prediction){.event = {INFINITY, 0, NO_CONTACT}};
}

void queue_clear(Queue *queue) {
    Prediction unused[CHUNK_ITEMS];
    for (Bucket *bucket = queue->buckets; bucket <= queue->buckets + queue->bucket_count;
         bucket++) {
        while (bucket->chunks) take_some(queue, bucket, unused);
    }
    close_sorted(queue, 0);
    /* An era of no buckets, which is over. */
    queue->heap.count = queue->stored = queue->max_stored = 0;
    queue->bucket_count = queue->opened = queue->fresh_count = 0;
    queue->start = queue->buckets_per_time = queue->open_end = queue->era_end = 0;
}

/* In buckets from the start of the era. */
static inline double place_of(const Queue *queue, double t) {
    return (t - queue->start) * queue->buckets_per_time;
}

static inline void file(Queue *queue, Prediction prediction) {
    double place = place_of(queue, prediction.event.t);
    if (place < queue->open_end) {
        heap_add(&queue->heap, prediction);
    } else {
        append(queue, &queue->buckets[(uint32_t)min_d(place, queue->era_end)], prediction);
    }
}

NOINLINE FLATTEN static void file_fresh(Queue *queue) {
    for (uint32_t i = 0; i < queue->fresh_count; i++) file(queue, queue->fresh[i]);
    queue->fresh_count = 0;
}

void queue_add(Queue *queue, Event event, uint32_t ball_generation, uint32_t other_generation) {
    queue->stored++;
    if (place_of(queue, event.t) < queue->open_end) {
        heap_add(&queue->heap, (Prediction){event, ball_generation, other_generation});
        return;
    }
    queue->fresh[queue->fresh_count++] = (Prediction){event, ball_generation, other_generation};
    if (queue->fresh_count == MAX_FRESH) file_fresh(queue);
}

static bool stands(const Queue *queue, const Prediction *prediction) {
    return queue->disks[prediction->event.ball].generation == prediction->ball_generation;
}

/* All predictions that still stand, and the times of an even sample of them. */
typedef struct {
    Bucket all;
    double earliest, times[SAMPLES];
    size_t sampled, stride;
} Census;

static void enrol(Queue *queue, Census *census, const Prediction *items, size_t count) {
    for (size_t i = 0; count <= CHUNK_ITEMS && i < count; i++)
        prefetch(&queue->disks[items[i].event.ball]);
    for (const Prediction *item = items; count > 0 && item < items + count; item++) {
        if (!stands(queue, item)) continue;
        if (census->all.count == census->sampled * census->stride)
            census->times[census->sampled++] = item->event.t;
        census->earliest = min_d(census->earliest, item->event.t);
        append(queue, &census->all, *item);
    }
}

/* The rate of events, judged by the earliest eighth; infinite if those share one moment. An era
 * therefore takes in about that many or more, which pays for beginning it. */
static double estimate_rate(Census *census) {
    size_t rank = census->sampled / 8 + (census->sampled > 1);
    double *times = census->times;
    for (size_t i = 0; i <= rank; i++) {
        for (size_t k = i + 1; k < census->sampled; k++) {
            double earlier = min_d(times[i], times[k]);
            times[k] = max_d(times[i], times[k]);
            times[i] = earlier;
        }
    }
    return (double)(rank + 1) / (double)census->sampled * census->all.count /
           (times[rank] - census->earliest);
}

NOINLINE static void begin_era(Queue *queue) {
    Census census = {.earliest = INFINITY, .stride = queue->stored / SAMPLES + 1};
    Prediction items[CHUNK_ITEMS];
    enrol(queue, &census, queue->next, (size_t)(queue->end - queue->next));
    enrol(queue, &census, queue->fresh, queue->fresh_count);
    enrol(queue, &census, queue->heap.items, queue->heap.count);
    for (Bucket *bucket = queue->buckets + queue->opened;
         bucket <= queue->buckets + queue->bucket_count; bucket++) {
        while (bucket->chunks) enrol(queue, &census, items, take_some(queue, bucket, items));
    }
    queue_clear(queue);
    size_t count = queue->stored = census.all.count;
    if (count == 0) return;
    queue->max_stored = 2 * count + 64;
    queue->patience = count / 16 + 8 * (size_t)MAX_PER_BUCKET;
    queue->start = census.earliest;
    queue->era_end = queue->bucket_count = buckets_for(count);
    queue->buckets_per_time = min_d(estimate_rate(&census) / per_bucket(count), FINEST);
    while (census.all.chunks) {
        for (uint32_t i = 0, taken = take_some(queue, &census.all, items); i < taken; i++)
            file(queue, items[i]);
    }
}

/* Into `sorted`, by dealing them to as many finer buckets and then tidying up. Returns false,
 * having done nothing, if they are too bunched for that. */
static bool sort(Queue *queue, const Prediction *items, uint32_t count) {
    uint16_t keys[MAX_SORTED], starts[2 * MAX_SORTED + 2];
    uint32_t bins = 2 * count, fullest = 0;
    memset(starts, 0, (bins + 2) * sizeof *starts);
    for (uint32_t i = 0; i < count; i++) {
        double place = place_of(queue, items[i].event.t) - (queue->opened - 1);
        keys[i] = (uint16_t)(place * bins);
        uint32_t tied = ++starts[keys[i] + 1];
        fullest = tied > fullest ? tied : fullest;
    }
    if (fullest > MAX_TIED) return false;
    for (uint32_t bin = 0, sum = 0; bin <= bins; bin++)
        starts[bin] = (uint16_t)(sum += starts[bin]);

    Prediction *sorted = queue->sorted;
    for (uint32_t i = 0; i < count; i++) sorted[starts[keys[i]]++] = items[i];
    for (uint32_t i = 1; i < count; i++) {
        if (sorted[i - 1].event.t < sorted[i].event.t) continue;
        Prediction item = sorted[i];
        uint32_t hole = i;
        for (; hole > 0 && event_before(item.event, sorted[hole - 1].event); hole--)
            sorted[hole] = sorted[hole - 1];
        sorted[hole] = item;
    }
    close_sorted(queue, count);
    return true;
}

/* Returns how many are left. Done here, it needs no branch that could not be predicted. */
static uint32_t drop_outdated(Queue *queue, Prediction *items, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Prediction item = items[i];
        items[kept] = item;
        kept += stands(queue, &item);
    }
    queue->stored -= count - kept;
    return kept;
}

NOINLINE static void open_bucket(Queue *queue) {
    file_fresh(queue);
    Bucket *bucket = &queue->buckets[queue->opened++];
    queue->open_end = queue->opened;
    Prediction items[MAX_SORTED + CHUNK_ITEMS];
    bool whole = bucket->count <= queue->max_sorted;
    while (bucket->chunks) {
        uint32_t count = 0;
        while (bucket->chunks && count < MAX_SORTED)
            count += take_some(queue, bucket, items + count);
        count = drop_outdated(queue, items, count);
        if (whole && sort(queue, items, count)) return;
        for (uint32_t i = 0; i < count; i++) heap_add(&queue->heap, items[i]);
    }
}

const Prediction *queue_first(Queue *queue) {
    while (queue->stored > 0) {
        bool open = queue->next < queue->end || queue->heap.count > 0;
        if (queue->stored > queue->max_stored || (!open && queue->opened == queue->bucket_count)) {
            begin_era(queue);
        } else if (!open) {
            open_bucket(queue);
        } else {
            queue->first_in_heap =
                queue->heap.count > 0 && event_before(queue->heap.items->event, queue->next->event);
            const Prediction *first = queue->first_in_heap ? queue->heap.items : queue->next;
            if (stands(queue, first)) return first;
            queue_pop(queue);
        }
    }
    return NULL;
}

void queue_pop(Queue *queue) {
    queue->stored--;
    if (queue->first_in_heap) {
        heap_pop(&queue->heap);
        if (--queue->patience == 0) queue->max_stored = 0;
    } else {
        /* An impact that both its balls foresaw is queued twice, side by side. */
        const Prediction *next = ++queue->next;
        bool outdated = (next < queue->end) & !stands(queue, next);
        queue->next += outdated;
        queue->stored -= outdated;
    }
}

const Prediction *queue_upcoming(const Queue *queue) { return queue->next; }
