/* The flags and environment variables that give a table's address. Every client shares them. */
#pragma once

#include "lib/address.h"

enum { ADDRESS_URL, ADDRESS_TABLE, ADDRESS_TOKEN_FILE, ADDRESS_CA_FILE, ADDRESS_FLAG_COUNT };

/* These are the first rows of a program's table of flags. The program numbers its own flags from
 * ADDRESS_FLAG_COUNT. */
// clang-format off
#define ADDRESS_FLAGS                                                                              \
    {"--url", "URL", "The server's link (CAROM_URL, else " ADDRESS_DEFAULT ")"},                   \
    {"--table", "NAME", "The table (the link's, else main)"},                                      \
    {"--token-file", "FILE", "Read the access token here (else the link's, or CAROM_TOKEN)"},      \
    {"--ca-file", "FILE", "Trust these certificates in place of the system's"}
// clang-format on

/* Fills `address` from `values`, which holds each flag's value or NULL. A flag overrides the URL,
 * and the command line overrides the environment. It also erases any token in `arguments`, which
 * ends with NULL, so that `ps` does not show it. */
bool address_resolve(const char *const values[ADDRESS_FLAG_COUNT], char **arguments,
                     Address *address, Error *error);
