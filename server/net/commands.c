#include "net/commands.h"

#include <inttypes.h>

/* Longer commands are read on the table's worker, so as not to hold up the network. */
enum { MOST_BYTES_INLINE = 16384 };
/* The commands waiting at a table may hold this many messages of the greatest size. */
enum { PENDING_MESSAGES = 4 };
/* A full queue has this much more room for commands that may cancel what it is waiting for. */
enum { ROOM_TO_CANCEL = 16 };

void commands_receive(Connection *connection, const void *bytes, size_t size) {
    const Config *config = connection->site->services->config;
    connection->oversized |= connection->inbound.size + size > config->max_message_bytes;
    if (connection->oversized) {
        buffer_free(&connection->inbound);
    } else {
        buffer_add(&connection->inbound, bytes, size);
    }
}

static void reply(Connection *connection, Request *request) {
    Buffer text = message_begin();
    request_write_reply(request, &text);
    connection_send(connection, message_finish(&text), request->status.seq);
    request_destroy(request);
}

static void on_answer(Letter *letter) {
    Request *request = OWNER(letter, Request, letter);
    Connection *connection = request->sender;
    connection->channel->pending--;
    connection->channel->pending_bytes -= request->size;
    reply(connection, request);
    connection_release(connection);
}

static bool admit(const Channel *channel, Request *request) {
    const Config *config = channel->services->config;
    bool cancels = request->parsed && command_cancels(request->command.kind);
    if (channel->closed) {
        return error_set(&request->error, ERROR_UNAVAILABLE, "table %s is closing", channel->name);
    }
    if (channel->pending >= config->max_pending + (cancels ? ROOM_TO_CANCEL : 0)) {
        return error_set(&request->error, ERROR_BUSY,
                         "the limit of %" PRIu64 " waiting commands is reached (max_pending)",
                         config->max_pending);
    }
    uint64_t most_bytes = PENDING_MESSAGES * config->max_message_bytes;
    return request->parsed || channel->pending_bytes + request->size <= most_bytes ||
           error_set(&request->error, ERROR_BUSY,
                     "the limit of %" PRIu64 " bytes of waiting commands is reached", most_bytes);
}

void commands_submit(Connection *connection) {
    Channel *channel = connection->channel;
    Request *request = request_create(&connection->inbound, connection, on_answer);
    if (connection->oversized) {
        error_set(&request->error, ERROR_TOO_LARGE,
                  "a message may be at most %" PRIu64 " bytes (max_message_bytes)",
                  channel->services->config->max_message_bytes);
    }
    connection->oversized = false;
    if (request->size <= MOST_BYTES_INLINE) request_parse(request);
    if (!admit(channel, request)) {
        reply(connection, request);
        return;
    }
    /* One that is already refused waits its turn too, so that replies keep their order. */
    channel->pending++;
    channel->pending_bytes += request->size;
    connection_retain(connection);
    runner_submit(channel->runner, request);
}
