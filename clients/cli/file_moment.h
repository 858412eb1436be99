/* Moments of a series of recordings. The present of a recording is its last state, so -5m is five
 * minutes before its end, and 14:05 is the last such time by then. */
#pragma once

#include "moment.h"

/* Parses `text`, which an error calls `flag`, and gives the seq that it means in the files of
 * `paths`, which ends with NULL. Only a time makes it read the files. A time outside them is
 * refused with the range that they have. If `text` is NULL, `seq` is left unchanged. */
bool file_moment_resolve(const char **paths, const char *text, const char *flag, uint64_t *seq,
                         Error *error);
