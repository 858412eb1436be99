/* Where a server is. */
#pragma once

#include "base/error.h"

#define ADDRESS_DEFAULT "http://127.0.0.1:8642/"

typedef struct {
    char host[112]; /* A name or a numeric address, without brackets. */
    int port;
    char authority[120]; /* Host and port as written, for the Host header and for people. */
    char target[512];    /* The WebSocket's path and query, such as "/ws". */
} Address;

/* Reads the address that the server prints, which a proxy may have put under a sub-path, or the
 * ws:// address of its WebSocket. "http://" may be left out. A query is kept, a fragment is not. */
bool address_parse(const char *url, Address *address, Error *error);
