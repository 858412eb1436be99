#include "feed/recent.h"

#include <string.h>

enum { KEPT_MS = 1200, MAX_STATES = 4096, MAX_BYTES = 32 << 20 };
/* A subscriber further behind than this skips to the present. */
enum { MAX_LAG_MS = 1000 };

static size_t size_of(const State *state) {
    return state_size(state) + state->changes.count * sizeof(Motion);
}

void recent_add(Recent *recent, State *state, bool keep_earlier) {
    if (recent->count == recent->capacity) {
        recent->capacity = 2 * recent->capacity + 8;
        recent->states = memory_resize(recent->states, recent->capacity, sizeof(State *));
    }
    recent->states[recent->count++] = state;
    recent->bytes += size_of(state);

    size_t dropped = 0;
    while (dropped + 1 < recent->count &&
           (!keep_earlier || recent->count - dropped > MAX_STATES || recent->bytes > MAX_BYTES ||
            recent->states[dropped]->at_ms < state->at_ms - KEPT_MS)) {
        recent->bytes -= size_of(recent->states[dropped]);
        state_release(recent->states[dropped++]);
    }
    recent->count -= dropped;
    if (dropped) memmove(recent->states, recent->states + dropped, recent->count * sizeof(State *));
}

void recent_move(Recent *to, Recent *from, bool keep_earlier) {
    for (size_t i = 0; i < from->count; i++) recent_add(to, from->states[i], keep_earlier);
    from->count = from->bytes = 0;
}

void recent_clear(Recent *recent) {
    for (size_t i = 0; i < recent->count; i++) state_release(recent->states[i]);
    free(recent->states);
    *recent = (Recent){0};
}

static Stretch key_frame(State *const *state) { return (Stretch){state, 1, true}; }

Stretch recent_stretch(const Recent *recent, uint64_t seq) {
    State *const *newest = &recent->states[recent->count - 1], *const *first = newest;
    while (first > recent->states && first[-1]->status.seq > seq) first--;
    if (seq == 0 || (*first)->at_ms < (*newest)->at_ms - MAX_LAG_MS) return key_frame(newest);
    if ((*first)->since_seq != seq) {
        /* Where changes follow on from it, as from the start of a run, no tick need go untold. */
        bool leads_on =
            first < newest && (*first)->status.seq == seq + 1 && first[1]->since_seq == seq + 1;
        return key_frame(leads_on ? first : newest);
    }

    /* What a command did has a message of its own, since it may move a ball while no time passes.
     */
    size_t count = 1, changes = (*first)->changes.count;
    for (; first + count <= newest && first[count - 1]->only_ticked; count++) {
        const State *next = first[count];
        if (next->since_seq != first[count - 1]->status.seq || !next->only_ticked) break;
        changes += next->changes.count;
    }
    if (changes > max_changes(&(*first)->status)) return key_frame(first + count - 1);
    return (Stretch){first, count, false};
}
