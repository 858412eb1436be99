#include "feed/message.h"

#include "base/memory.h"

Buffer message_begin(void) {
    static const char HEADROOM[MESSAGE_HEADROOM];
    Buffer buffer = {0};
    buffer_reserve(&buffer, 256);
    buffer_add(&buffer, HEADROOM, sizeof HEADROOM);
    return buffer;
}

Message *message_finish(Buffer *buffer) {
    buffer_reserve(buffer, MESSAGE_TAILROOM);
    Message *message = NEW(Message);
    *message = (Message){1, buffer->size - MESSAGE_HEADROOM, buffer->data + MESSAGE_HEADROOM};
    *buffer = (Buffer){0};
    return message;
}

Message *message_copy(const char *text, size_t size) {
    Buffer buffer = message_begin();
    buffer_add(&buffer, text, size);
    return message_finish(&buffer);
}

Message *message_retain(Message *message) {
    if (message) message->references++;
    return message;
}

void message_release(Message *message) {
    if (!message || --message->references > 0) return;
    free(message->text - MESSAGE_HEADROOM);
    free(message);
}
