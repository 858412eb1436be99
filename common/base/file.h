/* Whole files. */
#pragma once

#include "base/buffer.h"

/* Adds the bytes of `path` to `out`. Fails, naming the file, if it cannot be read (ERROR_NOT_FOUND
 * if it is missing) or is longer than `max_size`. */
bool file_read(const char *path, size_t max_size, Buffer *out, Error *error);

/* Makes the folder and any that lead to it, for their owner alone. */
bool file_make_folders(const char *path, Error *error);
/* Fails unless files could be made in the folder, after file_make_folders() if need be. */
bool file_check_folder(const char *path, Error *error);
