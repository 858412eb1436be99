/* Plays a tape on the pool, under a table's commands. It stands in for a runner, and keeps the
 * same contract. */
#pragma once

#include "server/table/inbox.h"
#include "server/table/playhead.h"
#include "server/table/runner.h"

typedef struct Player Player;

/* Takes over what `playhead` holds, and leaves it empty. */
Player *player_start(const Services *services, Playhead *playhead, RunnerHooks hooks);
/* For submitting requests, and for stopping it. */
Inbox *player_inbox(Player *player);
void player_destroy(Player *player);
