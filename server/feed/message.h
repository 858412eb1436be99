/* Text that is encoded once and shared by all who are sent it. Any thread may make one; only the
 * network's thread may share it. */
#pragma once

#include "base/buffer.h"
#include "server/runtime/budget.h"

/* Framing is written into the bytes around the text. */
enum { MESSAGE_HEADROOM = 32, MESSAGE_TAILROOM = 2 };

typedef struct {
    unsigned references;
    size_t size;
    char *text;   /* MESSAGE_HEADROOM bytes into its allocation. */
    Claim memory; /* Empty while a table's or a copy's footprint covers it. */
} Message;

/* A buffer to add the text to, and then give to message_finish(), which takes its bytes. */
Buffer message_begin(void);
Message *message_finish(Buffer *buffer);
Message *message_copy(const char *text, size_t size);

/* Counts it against `share` for the rest of its life, since only readers keep it. Accepts NULL. */
void message_charge(Message *message, Share *share);
/* For the table that it was encoded for, which has no more use for it. Accepts NULL. */
void message_retire(Message *message, Share *share);

/* Both accept NULL. */
Message *message_retain(Message *message);
void message_release(Message *message);
