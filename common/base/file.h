/* Reads whole files, makes folders, and finds the files that are compiled into the program. */
#pragma once

#include "base/buffer.h"

/* Adds the bytes of `path` to `out`. Fails, naming the file, if it cannot be read (ERROR_NOT_FOUND
 * if it is missing) or is longer than `max_size`. */
bool file_read(const char *path, size_t max_size, Buffer *out, Error *error);
/* Fills the empty buffer `out` with the text of a file, as UTF-8 with no byte-order mark and with
 * lines that end in a line feed. It reads UTF-8 and UTF-16, with or without a mark, and UTF-32 with
 * one. Anything else is taken for Windows-1252. It fails if the bytes are not text. */
bool file_decode_text(const char *bytes, size_t size, Buffer *out, Error *error);

/* Makes the folder and any missing parents, with access for their owner alone. */
bool file_make_folders(const char *path, Error *error);
/* Checks, without changing anything, that files could be made in the folder once
 * file_make_folders() had made it. */
bool file_check_folder(const char *path, Error *error);

/* A file that was compiled into the program by carom_embed() in CMake. */
typedef struct {
    const char *name; /* It is NULL in the row that ends a list. */
    const char *data; /* A zero byte follows the data. */
    size_t size;
} Asset;

/* Returns NULL if `assets` has no such file. */
const Asset *asset_find(const Asset *assets, const char *name);
