#include "lib/resolver.h"

#include <errno.h>
#include <netdb.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"

/* The thread owns this and answers through a socket, so it can outlive the caller's wait. */
typedef struct {
    char *host;
    int socket;
} Lookup;

static void lookup_destroy(Lookup *lookup) {
    close(lookup->socket);
    free(lookup->host);
    free(lookup);
}

static void *look_up(void *argument) {
    Lookup *lookup = argument;
    HostAddresses addresses = {0};
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    if (getaddrinfo(lookup->host, NULL, &hints, &found) == 0) {
        for (const struct addrinfo *at = found; at && addresses.count < MAX_HOST_ADDRESSES;
             at = at->ai_next) {
            if (getnameinfo(at->ai_addr, at->ai_addrlen, addresses.text[addresses.count],
                            HOST_ADDRESS_SIZE, NULL, 0, NI_NUMERICHOST) == 0)
                addresses.count++;
        }
        freeaddrinfo(found);
    }
    send(lookup->socket, &addresses, sizeof addresses, MSG_NOSIGNAL);
    lookup_destroy(lookup);
    return NULL;
}

static bool await_answer(int socket, int stop, HostAddresses *addresses, Error *error) {
    struct pollfd watched[] = {{.fd = stop, .events = POLLIN}, {.fd = socket, .events = POLLIN}};
    while (poll(watched, COUNT_OF(watched), -1) < 0 && errno == EINTR) continue;
    if (watched[0].revents) return error_set(error, ERROR_CANCELLED, "interrupted");
    return (recv(socket, addresses, sizeof *addresses, 0) > 0 && addresses->count > 0) ||
           error_set(error, ERROR_UNAVAILABLE, "the host's name was not found");
}

static bool cannot_start(int cause, Error *error) {
    return error_set(error, ERROR_UNAVAILABLE, "cannot look up the host: %s", strerror(cause));
}

bool resolver_find(const char *host, int stop, HostAddresses *addresses, Error *error) {
    addresses->count = 0;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return cannot_start(errno, error);
    Lookup *lookup = NEW(Lookup);
    *lookup = (Lookup){memory_copy(host, strlen(host)), ends[1]};
    pthread_t thread;
    int fault = pthread_create(&thread, NULL, look_up, lookup);
    if (fault) {
        lookup_destroy(lookup);
    } else {
        pthread_detach(thread);
    }
    bool ok = fault ? cannot_start(fault, error) : await_answer(ends[0], stop, addresses, error);
    close(ends[0]);
    return ok;
}
