/* caromd --check: whether the server could start with these settings. */
#pragma once

#include "server/runtime/config.h"
#include "server/runtime/log.h"

/* Fails with the error that start-up would give. It takes no port and no lock, and writes no file,
 * so it is safe beside a running server. Of a journal it therefore reads only the header. */
bool check_settings(const Config *config, Log *log, Error *error);
