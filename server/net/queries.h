/* The commands that the server answers itself, for any role. */
#pragma once

#include "server/net/connection.h"

/* Adds the reply's members to `more`, each after a comma. */
bool run_server_command(Connection *connection, const Command *command, Buffer *more, Error *error);
