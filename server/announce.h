/* Telling whoever started the server where it is. */
#pragma once

#include "server/net/listener.h"
#include "server/runtime/access.h"
#include "server/runtime/services.h"

/* Prints the "listening on" line. Links that hold a token go only to a terminal, never to a log. */
void announce_listening(const Services *services, const Access *access, const Listener *listener);
