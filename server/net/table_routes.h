/* The HTTP routes that list, create, remove and read tables. */
#pragma once

#include "server/net/http.h"

#define TABLE_PATH "/api/tables/"

bool table_routes_list(Connection *connection, const Head *head, Error *error);
bool table_routes_create(Connection *connection, const Head *head, Error *error);
bool table_routes_remove(Connection *connection, const Head *head, Error *error);

/* These three answer with the newest state or a later one, so a read that follows a command's reply
 * shows the effect of that command. */
bool table_routes_state(Connection *connection, const Head *head, Error *error);
bool table_routes_scene(Connection *connection, const Head *head, Error *error);
bool table_routes_snapshot(Connection *connection, const Head *head, Error *error);
/* Answers with the range of seqs that can be regenerated. */
bool table_routes_history(Connection *connection, const Head *head, Error *error);
