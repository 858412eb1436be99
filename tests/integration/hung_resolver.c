/* For LD_PRELOAD: a resolver that asks no name server. It never answers for "hung.test", gives two
 * loopback addresses for "twice.test", and otherwise takes only numeric addresses. */
#include <dlfcn.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef int Resolver(const char *, const char *, const struct addrinfo *, struct addrinfo **);

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai) {
    if (name && strcmp(name, "hung.test") == 0) {
        fputs("resolving\n", stderr);
        for (;;) pause();
    }
    Resolver *real;
    *(void **)&real = dlsym(RTLD_NEXT, "getaddrinfo");
    struct addrinfo numeric = req ? *req : (struct addrinfo){0};
    numeric.ai_flags |= AI_NUMERICHOST;
    if (!name || strcmp(name, "twice.test") != 0) return real(name, service, &numeric, pai);
    int result = real("127.0.0.2", service, &numeric, pai);
    return result ? result : real("127.0.0.1", service, &numeric, &(*pai)->ai_next);
}
