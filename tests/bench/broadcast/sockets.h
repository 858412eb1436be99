/* What the two ends of the broadcast benchmark share. */
#pragma once

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "base/number.h"

static inline void require(bool ok, const char *what) {
    if (ok) return;
    perror(what);
    exit(1);
}

static inline double argument(const char *text) {
    double value;
    require(number_parse(text, &value), text);
    return value;
}

static inline struct sockaddr_in loopback_address(int port) {
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static inline void allow_many_sockets(void) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}
