/* Moments of a served table's history, as the verbs that talk to a server use them. */
#pragma once

#include "command_line.h"
#include "moment.h"

/* Parses `text`, which an error calls `name`, and marks a failure as wrong usage. A time such as
 * -5m counts from the server's clock, or from ours if the server cannot be asked. If `text` is
 * NULL, `moment` is left unchanged. */
bool server_moment_read(CommandLine *args, const char *text, const char *name, Moment *moment,
                        Error *error);

/* Asks the server for the seq of a moment that is a time, and makes `moment` that seq. */
bool server_moment_resolve(const Address *address, Moment *moment, Error *error);
/* Does the same, but leaves a time that is yet to come as it is. */
bool server_moment_resolve_if_past(const Address *address, Moment *moment, Error *error);

/* Adds the member "seq" or "at" to `object`. */
void server_moment_add_member(cJSON *object, Moment moment);
/* Adds `seq_prefix` or `time_prefix`, such as "&to=" or "&to_at=", and then the moment's number. */
void server_moment_add_parameter(Buffer *query, const char *seq_prefix, const char *time_prefix,
                                 Moment moment);
