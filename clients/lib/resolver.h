/* Resolves a host's name in a way that can be interrupted, which getaddrinfo() cannot be. */
#pragma once

#include <stddef.h>

#include "base/error.h"

enum { MAX_HOST_ADDRESSES = 16, HOST_ADDRESS_SIZE = 64 };

/* Numeric addresses, in the order in which they should be tried. */
typedef struct {
    size_t count;
    char text[MAX_HOST_ADDRESSES][HOST_ADDRESS_SIZE];
} HostAddresses;

/* Waits for the addresses of `host`. It fails with ERROR_CANCELLED as soon as the descriptor `stop`
 * is readable. On failure `addresses` is left empty. */
bool resolver_find(const char *host, int stop, HostAddresses *addresses, Error *error);
