/* The routes that list, make and remove tables. */
#pragma once

#include "server/net/head.h"

#define TABLE_PATH "/api/tables/"

bool table_routes_list(Connection *connection, const Head *head, Error *error);
bool table_routes_create(Connection *connection, const Head *head, Error *error);
bool table_routes_remove(Connection *connection, const Head *head, Error *error);
