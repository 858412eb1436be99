#include "server/table/request.h"

#include "wire/wire.h"

Request *request_create(Buffer *text, void *sender, void (*on_answer)(Callback *callback)) {
    Request *request = NEW(Request);
    request->callback.run = on_answer;
    request->sender = sender;
    request->text = *text;
    request->size = text->size;
    *text = (Buffer){0};
    return request;
}

void request_destroy(Request *request) {
    buffer_free(&request->text);
    buffer_free(&request->more);
    command_clear(&request->command);
    claim_set(&request->memory, 0);
    free(request);
}

bool request_parse(Request *request) {
    if (!request->parsed && request->error.code == ERROR_NONE) {
        command_parse(request->text.data, request->text.size, &request->command, request->id,
                      &request->error);
    }
    request->parsed = true;
    buffer_free(&request->text);
    return request->error.code == ERROR_NONE;
}

void request_log(const Request *request, Log *log, const char *table) {
    Buffer text = {0};
    command_write(&text, &request->command);
    log_event(log, LOG_INFO, "command", "%s changed table %s: %s", request->peer, table, text.data);
    buffer_free(&text);
}

void request_write_reply(const Request *request, Buffer *out) {
    if (request->error.code == ERROR_NONE) {
        wire_reply(out, request->id, &request->status, request->more.data);
    } else {
        wire_refusal(out, request->id, &request->error);
    }
}
