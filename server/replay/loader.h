/* Reads recordings onto a tape. */
#pragma once

#include "core/log.h"
#include "replay/tape.h"

/* `paths` is a list of one or more strings, in any order. NULL unless all of them are recordings of
 * one history. */
Tape *loader_read(const cJSON *paths, Log *log, Error *error);
