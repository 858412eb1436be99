/* Serves the files that are compiled into the server: the page, and the API's description. They
 * need no token. A browser may keep them, but must ask each time whether they have changed. */
#pragma once

#include "server/net/connection.h"

typedef struct StaticFile StaticFile;

/* Returns the list for `Server.files`. */
StaticFile *static_files_create(void);
void static_files_destroy(StaticFile *files);

/* Returns the file at a URL's path, or NULL. */
StaticFile *static_files_find(StaticFile *files, const char *path);
/* Answers a GET or HEAD request for `file`. */
void static_files_serve(Connection *connection, const Head *head, StaticFile *file);
