/* For LD_PRELOAD: a disk that does not answer while the file $HUNG_DISK exists. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int sync_when_able(long call, int file) {
    const char *sign = getenv("HUNG_DISK");
    while (sign && access(sign, F_OK) == 0) usleep(10000);
    return (int)syscall(call, file);
}

int fsync(int fd) { return sync_when_able(SYS_fsync, fd); }

int fdatasync(int fildes) { return sync_when_able(SYS_fdatasync, fildes); }
