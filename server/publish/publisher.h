/* Posts each table's broadcast to the hub that --publish names, one message of a table at a time.
 * It works on the thread that reads the mailbox, and never waits there. */
#pragma once

#include "server/feed/tables.h"

typedef struct Publisher Publisher;

/* Follows the tables as they come and go, once the mailbox is being read. */
Publisher *publisher_start(Tables *tables, Error *error);
/* When no other thread reads the mailbox any more. Accepts NULL. */
void publisher_stop(Publisher *publisher);
