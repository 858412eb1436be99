/* A command on its way to a table, and its answer on the way back. One thread has it at a time. */
#pragma once

#include "journal/entry.h"
#include "server/runtime/budget.h"
#include "server/runtime/log.h"
#include "server/runtime/mailbox.h"

typedef struct {
    Callback callback; /* The driver posts this once the request has been answered. */
    Link link;         /* Its place in the driver's queue. */
    void *sender;
    char peer[SENDER_SIZE]; /* The sender's address, for the journal. */

    Buffer text;  /* The command as it was sent. request_parse() frees it. */
    size_t size;  /* The size that the text had. */
    Claim memory; /* This is given back when the request is destroyed. */
    bool parsed;
    bool may_cancel; /* It was known, when submitted, as a command that can cancel a long one. */
    Command command;
    char id[COMMAND_ID_SIZE];

    Error error;        /* ERROR_NONE unless it is refused. */
    Buffer more;        /* Further members of its reply. */
    TableStatus status; /* The table's status after a command that was accepted. */
} Request;

/* Takes the bytes of `text`. */
Request *request_create(Buffer *text, void *sender, void (*on_answer)(Callback *callback));
void request_destroy(Request *request);

/* Parses the command, unless that has been done. Returns false if the request has been refused. */
bool request_parse(Request *request);
/* Logs that the request changed the table named `table`. */
void request_log(const Request *request, Log *log, const char *table);
/* Adds the reply message to `out`. */
void request_write_reply(const Request *request, Buffer *out);
