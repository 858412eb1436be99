/* Who may do what. */
#pragma once

#include "base/token.h"
#include "server/runtime/config.h"

/* Each includes those before it. */
typedef enum { ROLE_NONE, ROLE_WATCH, ROLE_CONTROL } Role;

typedef struct {
    Token control, watch;
    char control_path[4096]; /* Where the control token is kept, or "" if there is none. */
    const char *watch_path;
    bool generated; /* We keep that file, since the user named none. */
} Access;

/* Reads the tokens. Where a control token is needed and none is given, it makes one, in a file that
 * only its owner can read, or takes the one made before. */
bool access_open(Access *access, const Config *config, bool loopback, Error *error);
/* Fails where access_open() would, but makes and changes no file. */
bool access_check(const Config *config, bool loopback, Error *error);
/* Reads them again. On failure nothing changes. */
bool access_reload(Access *access, Error *error);

/* `token` may be NULL. `local` is whether the request came from this machine, unforwarded. */
Role access_role(const Access *access, const Token *token, bool local);
/* Fails if tokens are in use and `token` is none of them. */
bool access_check_token(const Access *access, const Token *token, Error *error);
/* Fails, saying what is missing, if `role` is below `needed`. */
bool access_check_role(const Access *access, Role role, Role needed, Error *error);

const char *role_name(Role role);
