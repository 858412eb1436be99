/* Where a table is, and what it takes to be let in. */
#pragma once

#include "base/buffer.h"
#include "base/token.h"

#define ADDRESS_DEFAULT "http://127.0.0.1:8642/"

typedef struct {
    char host[112]; /* A name or a numeric address, without brackets. */
    int port;
    char authority[120]; /* Host and port as written, for the Host header and for people. */
    char path[256];      /* What routes hang from; it starts and ends with "/". */
    char query[256];     /* Parameters other than the table, joined by "&". */
    char table[65];      /* "" for the server's default. */
    bool secure;         /* Over TLS. */
    const char *ca_file; /* Borrowed. Whom to trust in place of the system's list, or NULL. */
    Token token;
} Address;

/* Reads a link that the server prints, which a proxy may have put under a sub-path, or the address
 * of its WebSocket, with any "?table=" and "#token=". "http://" may be left out. */
bool address_parse(const char *url, Address *address, Error *error);

/* Fails, changing nothing, unless `name` could be a table's. */
bool address_set_table(Address *address, const char *name, Error *error);
/* Adds parameters that need no escaping, such as "hz=10&balls=none". */
bool address_add_query(Address *address, const char *parameters, Error *error);

/* Writes the path and query of a route such as "ws" or "api/state". Never holds the token. */
void address_write_target(const Address *address, const char *route, Buffer *out);
