/* Posts each table's motion feed to the hub that --publish names, with one request in flight for
 * each table. The hub's viewers cannot reply, so the messages are numbered to show any gap, and the
 * feed restarts every two seconds with hello, the scene and a key frame for new viewers. As with
 * any feed, messages are pulled and there is no backlog. The publisher runs on the thread that
 * reads the mailbox, and never blocks it. */
#pragma once

#include "server/feed/channel.h"

typedef struct Publisher Publisher;

/* Publishing begins once the mailbox is being read, and follows tables as they come and go. */
Publisher *publisher_start(Tables *tables, Error *error);
/* Call this only after every other thread has stopped reading the mailbox. Accepts NULL. */
void publisher_stop(Publisher *publisher);
