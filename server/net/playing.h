/* What players do: the limits on their commands, and the cues that they aim. */
#pragma once

#include "server/net/connection.h"

/* Fails if the command, whose kind a player may send, would reach beyond a game. */
bool playing_check_command(const Channel *channel, const Command *command, Error *error);

/* Carries out an `aim`. The connection must have found its table. */
bool playing_aim(Connection *connection, const Command *command, Error *error);
