#include "server/net/guard.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

enum { NAME_SIZE = 256 };

/* "[::1]:80" gives "::1", and "localhost.:80" gives "localhost". */
static void host_name(const char *host, char name[NAME_SIZE]) {
    bool bracketed = host[0] == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    if (length > 0 && host[bracketed + length - 1] == '.') length--;
    snprintf(name, NAME_SIZE, "%.*s", (int)length, host + bracketed);
}

/* The "host:port" of a URL, without the port that its scheme implies. */
static void authority_of(const char *url, char authority[NAME_SIZE]) {
    const char *start = strstr(url, "://");
    start = start ? start + 3 : "";
    snprintf(authority, NAME_SIZE, "%.*s", (int)strcspn(start, "/"), start);
    const char *implied = strncasecmp(url, "https:", 6) == 0 ? ":443" : ":80";
    if (text_ends_with(authority, implied)) *strrchr(authority, ':') = '\0';
}

static bool is_loopback_name(const char *name) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, name, &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, name, &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(name, "localhost") == 0 || text_ends_with(name, ".localhost");
}

static bool is_listed_host(const Config *config, const char *name) {
    if (config->public_url) {
        char authority[NAME_SIZE], public_name[NAME_SIZE];
        authority_of(config->public_url, authority);
        host_name(authority, public_name);
        if (strcasecmp(public_name, name) == 0) return true;
    }
    const cJSON *item;
    cJSON_ArrayForEach(item, config->allow_host) {
        char listed[NAME_SIZE];
        host_name(item->valuestring, listed);
        if (strcasecmp(listed, name) == 0) return true;
    }
    return strcasecmp(config->host, name) == 0;
}

bool origin_check_host(const Config *config, bool loopback, const char *host, Error *error) {
    char name[NAME_SIZE];
    host_name(host, name);
    if (!loopback || !host[0] || is_loopback_name(name) || is_listed_host(config, name))
        return true;
    return error_set(error, ERROR_FORBIDDEN,
                     "the Host \"%.100s\" is not this server's; --allow-host would let it in",
                     host);
}

static bool same_origin(const char *a, const char *b) {
    char a_authority[NAME_SIZE], b_authority[NAME_SIZE];
    authority_of(a, a_authority);
    authority_of(b, b_authority);
    return strncasecmp(a, b, strcspn(a, ":") + 1) == 0 && strcasecmp(a_authority, b_authority) == 0;
}

bool origin_check(const Config *config, const char *origin, const char *host, Error *error) {
    if (!origin[0]) return true; /* Not a page. */
    char own[NAME_SIZE];
    /* The scheme is the origin's, since a proxy may have taken TLS off on the way. */
    snprintf(own, sizeof own, "%.*s://%s", (int)strcspn(origin, ":"), origin, host);
    if (host[0] && same_origin(origin, own)) return true;
    if (config->public_url && same_origin(origin, config->public_url)) return true;
    const cJSON *item;
    cJSON_ArrayForEach(item, config->allow_origin) {
        if (same_origin(origin, item->valuestring)) return true;
    }
    return error_set(error, ERROR_FORBIDDEN,
                     "the Origin \"%.100s\" is foreign; --allow-origin would let it in", origin);
}
