/* A table's encoded messages. A message is encoded only when a reader asks for it, and only once
 * for all who ask. The cache belongs to the network thread. It encodes a small message at once, and
 * defers a large one, which its owner gives to a worker.
 *
 * The table's footprint pays for what is in the cache, except for the extra motion messages that
 * feeds at many rates need, which are kept only while the tables' share of the budget has room. A
 * message that has left the cache, and that someone is still reading, is charged to the readers'
 * share. */
#pragma once

#include "server/feed/message.h"
#include "server/runtime/services.h"
#include "server/table/state_window.h"

/* Changes of motion stay in the cache for this long, for readers that are a little behind. */
enum { RECENT_CHANGES_MS = 400 };

typedef enum {
    FORMAT_ROUNDED,  /* A `state` with rounded numbers. */
    FORMAT_EXACT,    /* A `state` with every digit and a hash. */
    FORMAT_SNAPSHOT, /* A scene file that starts from the state. */
    FORMAT_MOTION    /* A `motion` message. */
} EncodeFormat;

/* Everything but the states that decides a message's text. Readers with equal keys share their
 * messages, so a new option of a feed needs a field here and a term in is_same_key(). */
typedef struct {
    EncodeFormat format;
    bool without_balls;
    double delay_ms; /* For FORMAT_MOTION, as in MotionStyle; else 0. */
} EncodeKey;

typedef struct {
    const Services *services; /* The owner sets this, and leaves the rest zero. */
    List entries;             /* The oldest is first. */
    struct CacheEntry *deferred;
    List waiters;       /* The one that has waited longest is first. */
    Claim extra_memory; /* This pays for the extra motion messages. */
} EncodeCache;

/* A reader whose motion message has to wait for a worker. It is embedded in its owner, which puts
 * it at the end of the cache's `waiters`. */
typedef struct CacheWaiter {
    Link link;
    /* Called for each waiter in order, whenever a worker has finished a motion message. It may
     * look the message up again, and take this waiter off the list. */
    void (*retry)(struct CacheWaiter *waiter);
} CacheWaiter;

typedef struct CacheEntry {
    TableStatus status; /* The status of the last state that it covers. */
    int64_t at_ms;      /* When that state was due. */
    bool ready;         /* Until this is set, the two messages belong to a worker. */
    Message *message;
    Message *scene; /* The state's scene. It is NULL for a snapshot, and for changes of motion. */
    EncodeCache *cache;
    AsyncWork async; /* The owner may use this to run a deferred entry on a worker. */

    /* The rest is private to the cache. */
    Link link;
    unsigned references;
    bool evicted;
    EncodeKey key;
    uint64_t since_seq; /* For changes of motion, the state that they follow; else 0. */
    size_t watching;
    State **states; /* What is to be encoded. They are released once it is ready. */
    size_t count;
} CacheEntry;

/* Returns a ready entry for state `min_seq` or a later one, encoding `newest` if there is none.
 * Returns NULL while that is left to a worker. The entry is borrowed until the next call. */
const CacheEntry *encode_cache_state(EncodeCache *cache, EncodeKey key, State *newest,
                                     uint64_t min_seq);
/* Returns a reference to the `motion` message for `range`, which may not be ready yet. Returns NULL
 * if it is large and the workers are busy with others. */
CacheEntry *encode_cache_motion(EncodeCache *cache, EncodeKey key, StateRange range,
                                size_t watching);
/* Returns a reference to a `motion` message that is in the cache and has the changes that follow
 * state `seq`, or NULL. It may not be ready yet. */
CacheEntry *encode_cache_find_changes(EncodeCache *cache, EncodeKey key, uint64_t seq);
/* Accepts NULL. */
void cache_entry_release(CacheEntry *entry);

/* The owner calls this after each of the two lookups. If it returns an entry, the owner has
 * cache_entry_encode() called on any thread, and then calls cache_entry_finish() on its own. */
CacheEntry *encode_cache_take_deferred(EncodeCache *cache);
void cache_entry_encode(CacheEntry *entry);
void cache_entry_finish(CacheEntry *entry);

/* Evicts the entries of more than `count` balls, for which a shrunken table no longer pays. */
void encode_cache_evict_larger(EncodeCache *cache, uint32_t count);
/* Evicts the extra motion messages, which are of no use once the last motion feed has gone. */
void encode_cache_evict_extra(EncodeCache *cache);
/* Evicts everything. No entry may still be with a worker. */
void encode_cache_clear(EncodeCache *cache);
