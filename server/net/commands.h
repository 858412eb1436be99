/* Commands from a connection to its table, and their replies back. */
#pragma once

#include "net/connection.h"

/* Gathers one piece of a command, within the size limit. */
void commands_receive(Connection *connection, const void *bytes, size_t size);
/* Sends what has been gathered to the table. */
void commands_submit(Connection *connection);
