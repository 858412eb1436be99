/* The reserve is a file that only holds disk space. Deleting from a database takes space too, so
 * the journal releases the reserve in order to delete on a full disk, and then takes it back. */
#pragma once

#include <sys/types.h>

#define RESERVE_NAME "journal.reserve"

typedef struct {
    int file;   /* It is -1 until the file has been opened. */
    off_t size; /* The size of the whole reserve. */
} Reserve;

/* Makes the file in `folder` if needed, and takes as much of the reserve as the disk has. Returns 0
 * if the reserve is whole and the disk has a little room besides, or else an errno value. */
int reserve_restore(Reserve *reserve, int folder);
void reserve_release(Reserve *reserve);
void reserve_close(Reserve *reserve);
