/* How a command line and the environment say where a table is; the same for every client. */
#pragma once

#include "lib/address.h"

enum { ADDRESS_URL, ADDRESS_TABLE, ADDRESS_TOKEN_FILE, ADDRESS_CA_FILE, ADDRESS_FLAG_COUNT };

/* The first rows of a program's table of Flags. Its own are numbered from ADDRESS_FLAG_COUNT. */
// clang-format off
#define ADDRESS_FLAGS                                                                              \
    {"--url", "URL", "The server's link (CAROM_URL, else " ADDRESS_DEFAULT ")"},                   \
    {"--table", "NAME", "The table (the link's, else main)"},                                      \
    {"--token-file", "FILE", "Read the access token here (else the link's, or CAROM_TOKEN)"},      \
    {"--ca-file", "FILE", "Trust these certificates in place of the system's"}
// clang-format on

/* `values` holds each flag's value, or NULL. A flag wins over a link, and whatever is on the
 * command line wins over the environment. Then any token in `arguments`, which ends with NULL, is
 * overwritten, so that `ps` does not show it. */
bool address_resolve(const char *const values[ADDRESS_FLAG_COUNT], char **arguments,
                     Address *address, Error *error);
