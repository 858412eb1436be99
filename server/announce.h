/* Telling whoever started the server where it is. */
#pragma once

#include "core/access.h"
#include "core/services.h"
#include "net/listener.h"

/* Prints the "listening on" line. Links that hold a token go only to a terminal, never to a log. */
void announce_listening(const Services *services, const Access *access, const Listener *listener);
