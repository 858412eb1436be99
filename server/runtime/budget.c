#include "server/runtime/budget.h"

#include "server/runtime/machine.h"

void budget_init(Budget *budget, uint64_t bytes) {
    uint64_t sixteenth = (bytes ? bytes : machine_memory() / 4 * 3) / 16;
    *budget = (Budget){.tables = {"tables", 12 * sixteenth, .used = 0},
                       .readers = {"readers", 3 * sixteenth, .used = 0},
                       .commands = {"commands", sixteenth, .used = 0}};
}

static bool refuse(const Share *share, uint64_t bytes, uint64_t others, const char *what,
                   Error *error) {
    uint64_t spare = others < share->limit ? share->limit - others : 0;
    return error_set(error, bytes > share->limit ? ERROR_TOO_LARGE : ERROR_BUSY,
                     "%s needs %.1f MB of memory, and %.1f MB are free of the %.1f MB for %s "
                     "(max_memory_bytes)",
                     what, (double)bytes / 1e6, (double)spare / 1e6, (double)share->limit / 1e6,
                     share->name);
}

bool claim_grow(Claim *claim, uint64_t bytes, const char *what, Error *error) {
    if (bytes <= claim->bytes) return true;
    Share *share = claim->share;
    uint64_t used = share->used, others;
    do {
        others = used - claim->bytes;
        if (others + bytes > share->limit) return refuse(share, bytes, others, what, error);
    } while (!atomic_compare_exchange_weak(&share->used, &used, others + bytes));
    claim->bytes = bytes;
    return true;
}

void claim_set(Claim *claim, uint64_t bytes) {
    if (bytes == claim->bytes) return;
    claim->share->used += bytes - claim->bytes; /* It wraps round to a subtraction. */
    claim->bytes = bytes;
}
