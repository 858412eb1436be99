/* GET /api/join: the link by which others can watch a table, and its QR code. */
#pragma once

#include "server/net/head.h"

bool get_join(Connection *connection, const Head *head, Error *error);
