/* Waiting for a step or an advance on a server. */
#pragma once

#include "base/json.h"
#include "lib/address.h"

/* Sends `command` and gives its reply, for the caller to delete, or NULL. Meanwhile it shows
 * progress, and SIGINT or SIGTERM cancels the command on the server; a second one ends the program.
 */
cJSON *fast_forward_request(const Address *address, const cJSON *command, Error *error);
