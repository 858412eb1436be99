/* Finds a request's body in the bytes that follow its head. libwebsockets does not undo chunking.
 */
#pragma once

#include "base/buffer.h"

/* `Body body = {0}` is one that has ended. */
typedef struct {
    enum { BODY_ENDED, BODY_DATA, BODY_CHUNK_SIZE, BODY_CHUNK_END, BODY_TRAILER } stage;
    bool chunked, has_size, past_size;
    uint64_t remaining; /* Of the data; or what has been read of a size or a trailer's line. */
} Body;

Body body_of_length(uint64_t length);
Body body_in_chunks(void);

static inline bool body_is_open(const Body *body) { return body->stage != BODY_ENDED; }

/* Adds the body's share of `bytes` to `out`. Returns false, and ends it, if the chunks are broken.
 */
bool body_read(Body *body, const char *bytes, size_t size, Buffer *out);
