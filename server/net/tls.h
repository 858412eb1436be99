/* Checks the server's certificate and key (in listener.c). libwebsockets would start without a file
 * that it cannot find, and does not say what is wrong with a file that it refuses. */
#pragma once

#include "server/runtime/config.h"

/* Fails unless the certificate and the key can be read and belong together, or none is set. */
bool tls_check(const Config *config, Error *error);
