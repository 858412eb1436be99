/* A command on its way to a table, and its answer on the way back. One thread has it at a time. */
#pragma once

#include "journal/entry.h"
#include "server/runtime/budget.h"
#include "server/runtime/log.h"
#include "server/runtime/mailbox.h"

typedef struct {
    Callback callback; /* Posted once it is answered. */
    Link link;         /* In the table's queue. */
    void *sender;
    char peer[SENDER_SIZE]; /* Its address, for the journal. */

    Buffer text; /* Freed by request_parse(). */
    size_t size;
    Claim memory; /* Given back when it is destroyed. */
    bool parsed;
    bool may_cancel; /* As far as was known when it was submitted. */
    Command command;
    char id[COMMAND_ID_SIZE];

    Error error;        /* ERROR_NONE unless it is refused. */
    Buffer more;        /* Further members of its reply. */
    TableStatus status; /* Otherwise, the table after it. */
} Request;

/* Takes the bytes of `text`. */
Request *request_create(Buffer *text, void *sender, void (*on_answer)(Callback *callback));
void request_destroy(Request *request);

/* Reads the command, unless that is done or it is already refused. Says whether it stands. */
bool request_parse(Request *request);
/* Logs that it changed the table of that name. */
void request_log(const Request *request, Log *log, const char *table);
/* Adds the reply message to `out`. */
void request_write_reply(const Request *request, Buffer *out);
