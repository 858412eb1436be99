#include "server/net/body.h"

#include <ctype.h>

Body body_of_length(uint64_t length) {
    return (Body){.stage = length > 0 ? BODY_DATA : BODY_ENDED, .remaining = length};
}

Body body_in_chunks(void) { return (Body){.stage = BODY_CHUNK_SIZE, .chunked = true}; }

static bool read_chunk_size(Body *body, unsigned char c) {
    if (c == '\n') {
        if (!body->has_size) return false;
        body->stage = body->remaining > 0 ? BODY_DATA : BODY_TRAILER;
        body->has_size = body->past_size = false;
    } else if (!body->past_size && isxdigit(c)) {
        body->has_size = true;
        body->remaining = body->remaining * 16 + (isdigit(c) ? c - '0' : tolower(c) - 'a' + 10);
    } else {
        if (!body->past_size && c != ';' && c != '\r' && c != ' ') return false;
        body->past_size = true;
    }
    return body->remaining < UINT64_C(1) << 48;
}

static bool read_chunk_framing(Body *body, unsigned char c) {
    if (body->stage == BODY_CHUNK_SIZE) return read_chunk_size(body, c);
    if (c == '\r') return true;
    if (body->stage == BODY_CHUNK_END) {
        body->stage = BODY_CHUNK_SIZE;
        return c == '\n';
    }
    if (c == '\n' && body->remaining == 0) body->stage = BODY_ENDED;
    body->remaining = c != '\n';
    return true;
}

bool body_read(Body *body, const char *bytes, size_t size, Buffer *out) {
    for (size_t at = 0; at < size && body_is_open(body);) {
        if (body->stage == BODY_DATA) {
            size_t taken = size - at < body->remaining ? size - at : body->remaining;
            buffer_add(out, bytes + at, taken);
            at += taken;
            body->remaining -= taken;
            if (body->remaining == 0) body->stage = body->chunked ? BODY_CHUNK_END : BODY_ENDED;
        } else if (!read_chunk_framing(body, (unsigned char)bytes[at++])) {
            body->stage = BODY_ENDED;
            return false;
        }
    }
    return true;
}
