#include "server/net/inbound.h"

#include <inttypes.h>

#include "server/runtime/services.h"

enum { WATCHER_MESSAGE_BYTES = 4096, MIN_BYTES_PER_SECOND = 1000 };

bool inbound_check_size(const Config *config, Role role, uint64_t size, Error *error) {
    uint64_t limit = config->max_message_bytes;
    if (role < ROLE_CONTROL && size > WATCHER_MESSAGE_BYTES) {
        return error_set(error, ERROR_TOO_LARGE,
                         "without the control token a message may be at most %d bytes",
                         WATCHER_MESSAGE_BYTES);
    }
    return size <= limit ||
           error_set(error, ERROR_TOO_LARGE,
                     "a message may be at most %" PRIu64 " bytes (max_message_bytes)", limit);
}

uint64_t inbound_extend_deadline(uint64_t deadline_ns, size_t size) {
    uint64_t latest_ns = clock_now_ns() + CLIENT_TIMEOUT_NS;
    uint64_t extended_ns = deadline_ns + size * NS_PER_S / MIN_BYTES_PER_SECOND;
    return extended_ns < latest_ns ? extended_ns : latest_ns;
}

/* Memory is claimed only for the bytes that have arrived, or else a client could take it all just
 * by announcing a long message. A message that could never fit is refused at once, for its whole
 * size. */
static bool claim_memory(Inbound *inbound, size_t added, uint64_t announced, Error *error) {
    size_t size = inbound->text.size;
    if (size <= SHORT_MESSAGE_BYTES) return true;
    inbound->deadline_ns = inbound->memory.bytes > 0
                               ? inbound_extend_deadline(inbound->deadline_ns, added)
                               : clock_now_ns() + CLIENT_TIMEOUT_NS;
    uint64_t whole = footprint_of_message(announced);
    bool can_never_fit = whole > inbound->memory.share->limit;
    return claim_grow(&inbound->memory, can_never_fit ? whole : footprint_of_message(size),
                      "reading the message", error);
}

bool inbound_check(Inbound *inbound, const Config *config, Role role, size_t added,
                   uint64_t remaining, Error *error) {
    uint64_t announced = inbound->text.size + remaining;
    bool ok = true;
    if (!inbound->oversized) {
        ok = inbound_check_size(config, role, announced, error) &&
             claim_memory(inbound, added, announced, error);
        inbound->oversized = !ok;
    }
    if (inbound->oversized) inbound_discard(inbound);
    return ok;
}

Claim inbound_take_memory(Inbound *inbound) {
    Claim claim = inbound->memory;
    inbound->memory.bytes = 0;
    return claim;
}

void inbound_discard(Inbound *inbound) {
    buffer_free(&inbound->text);
    claim_set(&inbound->memory, 0);
}
