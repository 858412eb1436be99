#include "server/feed/message.h"

#include <assert.h>

/* The bytes that a message takes beyond its text, including its place in a connection's queue. */
enum { OVERHEAD = 384 };

Buffer message_begin(void) {
    static const char HEADROOM[MESSAGE_HEADROOM];
    Buffer buffer = {0};
    buffer_reserve(&buffer, 256);
    buffer_add(&buffer, HEADROOM, sizeof HEADROOM);
    return buffer;
}

Message *message_finish_as(Buffer *buffer, MessageType type) {
    assert(buffer->size >= MESSAGE_HEADROOM);
    buffer_reserve(buffer, MESSAGE_TAILROOM);
    Message *message = NEW(Message);
    *message = (Message){.references = 1,
                         .type = type,
                         .size = buffer->size - MESSAGE_HEADROOM,
                         .text = buffer->data + MESSAGE_HEADROOM};
    *buffer = (Buffer){0};
    return message;
}

Message *message_finish(Buffer *buffer) { return message_finish_as(buffer, TYPE_OTHER); }

Message *message_copy(const char *text, size_t size) {
    Buffer buffer = message_begin();
    buffer_add(&buffer, text, size);
    return message_finish(&buffer);
}

Message *message_refusal(const Error *error) {
    Buffer text = message_begin();
    wire_refusal(&text, "", error);
    return message_finish_as(&text, TYPE_REPLY);
}

void message_charge(Message *message, Share *share) {
    if (!message) return;
    message->memory.share = share;
    claim_set(&message->memory, message->size + OVERHEAD);
}

Message *message_retain(Message *message) {
    if (message) message->references++;
    return message;
}

void message_release(Message *message) {
    if (!message) return;
    assert(message->references > 0);
    if (--message->references > 0) return;
    claim_set(&message->memory, 0);
    free(message->text - MESSAGE_HEADROOM);
    free(message);
}
