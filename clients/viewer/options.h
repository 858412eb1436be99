/* carom-view's command line. */
#pragma once

#include "lib/address.h"
#include "viewer/window.h"

typedef struct {
    Address address;
    WindowDef window;
    Wall wall;
    bool test_pattern, help, version;
} Options;

/* `arguments` is argv + 1. */
bool options_read(char **arguments, Options *options, Error *error);
void options_print_help(void);
