/* The floor: one ready-made frame, and a send() for each subscriber. It is just enough of a
 * WebSocket server for bench-audience, and ends when a subscriber leaves.
 * Usage: bench-bare BYTES HZ SUBSCRIBERS */
#include <netinet/tcp.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "sockets.h"

static int listen_anywhere(void) {
    struct sockaddr_in address = loopback_address(0);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    require(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0, "bind");
    require(listen(fd, SOMAXCONN) == 0, "listen");
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    printf("%d\n", ntohs(address.sin_port));
    fflush(stdout);
    return fd;
}

static int admit(int listener) {
    char request[1024];
    int fd = accept(listener, NULL, NULL);
    require(fd >= 0 && recv(fd, request, sizeof request, 0) > 0, "accept");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    dprintf(fd, "HTTP/1.1 101 Switching Protocols\r\n\r\n");
    return fd;
}

static bool send_to_all(const int *sockets, size_t count, const void *frame, size_t size) {
    for (size_t i = 0; i < count; i++) {
        if (send(sockets[i], frame, size, MSG_NOSIGNAL) < 0) return false;
    }
    return true;
}

int main(int argc, char **argv) {
    require(argc == 4, "usage: bench-bare BYTES HZ SUBSCRIBERS");
    size_t size = (size_t)argument(argv[1]), count = (size_t)argument(argv[3]);
    uint64_t period_ns = (uint64_t)(NS_PER_S / argument(argv[2]));
    require(size >= 126 && size <= UINT16_MAX, "BYTES must be from 126 to 65535");
    unsigned char frame[4 + UINT16_MAX] = {0x81, 126, (unsigned char)(size >> 8),
                                           (unsigned char)size};
    memset(frame + 4, 'x', size);

    allow_many_sockets();
    int listener = listen_anywhere(), *sockets = memory_resize(NULL, count, sizeof *sockets);
    for (size_t i = 0; i < count; i++) sockets[i] = admit(listener);
    for (uint64_t due_ns = clock_now_ns(); send_to_all(sockets, count, frame, 4 + size);) {
        due_ns += period_ns;
        uint64_t now_ns = clock_now_ns();
        if (due_ns > now_ns) usleep((useconds_t)((due_ns - now_ns) / 1000));
    }
    free(sockets);
    return 0;
}
