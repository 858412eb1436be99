#include "journal/reserve.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The reserve has this size, or an eighth of its file system if that is less. */
enum { RESERVE_BYTES = 4 << 20 };
/* This much must be free besides the reserve, so that a few ordinary commits fit. */
enum { HEADROOM_BYTES = 128 << 10 };
/* Space is taken in pieces, because a request that does not fit may get nothing. */
enum { PIECE_BYTES = 32 << 10 };

static off_t size_for(int folder) {
    struct statvfs disk;
    if (fstatvfs(folder, &disk) != 0) return RESERVE_BYTES;
    off_t share = (off_t)(disk.f_blocks / 8 * disk.f_frsize);
    return share > 0 && share < RESERVE_BYTES ? share : RESERVE_BYTES;
}

int reserve_restore(Reserve *reserve, int folder) {
    if (reserve->file < 0) {
        reserve->file = openat(folder, RESERVE_NAME, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
        if (reserve->file < 0) return errno;
        reserve->size = size_for(folder);
    }
    int cause = 0;
    off_t taken = 0;
    while (taken < reserve->size + HEADROOM_BYTES) {
        cause = posix_fallocate(reserve->file, taken, PIECE_BYTES);
        if (cause == 0) taken += PIECE_BYTES;
        if (cause != 0 && cause != EINTR) break;
    }
    if (taken > reserve->size && ftruncate(reserve->file, reserve->size) != 0) return errno;
    return cause;
}

void reserve_release(Reserve *reserve) {
    /* The sync is for file systems that reuse space only once its release is on the disk. */
    if (reserve->file >= 0 && ftruncate(reserve->file, 0) == 0) fsync(reserve->file);
}

void reserve_close(Reserve *reserve) {
    if (reserve->file >= 0) close(reserve->file);
    reserve->file = -1;
}
