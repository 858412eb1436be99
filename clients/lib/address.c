#include "lib/address.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"

enum { HTTP_PORT = 80, MAX_PORT = 65535 };

static bool copy_part(char *out, size_t capacity, const char *text, size_t size, Error *error) {
    if (size >= capacity) return error_invalid(error, "url", "it is too long");
    memcpy(out, text, size);
    out[size] = '\0';
    return true;
}

/* The parts go into a request's header lines as they are. */
static bool check_characters(const char *url, Error *error) {
    for (const unsigned char *c = (const unsigned char *)url; *c; c++) {
        if (*c > ' ' && *c <= '~') continue;
        return error_invalid(error, "url", "it may hold only ASCII characters, and no spaces");
    }
    return true;
}

static bool skip_scheme(const char **text, Error *error) {
    const char *end = *text + strcspn(*text, ":/");
    if (!text_starts_with(end, "://")) return true;
    if (strncasecmp(*text, "http:", 5) != 0 && strncasecmp(*text, "ws:", 3) != 0)
        return error_invalid(error, "url", "it must start with http:// or ws://");
    *text = end + 3;
    return true;
}

/* Reads what follows the host: nothing, or ":PORT". */
static bool read_port(const char *text, Address *address, Error *error) {
    address->port = HTTP_PORT;
    if (!*text) return true;
    bool is_number = *text == ':' && text[1 + strspn(text + 1, DIGITS)] == '\0';
    long port = is_number ? strtol(text + 1, NULL, 10) : 0;
    if (port < 1 || port > MAX_PORT)
        return error_invalid(error, "url", "the port must be from 1 to %d", MAX_PORT);
    address->port = (int)port;
    return true;
}

static bool read_ipv6(Address *address, Error *error) {
    const char *host = address->authority + 1;
    size_t size = strcspn(host, "]");
    struct in6_addr bits;
    if (!copy_part(address->host, sizeof address->host, host, size, error)) return false;
    if (!host[size] || inet_pton(AF_INET6, address->host, &bits) != 1)
        return error_invalid(error, "url", "brackets must hold an IPv6 address, as in [::1]");
    return read_port(host + size + 1, address, error);
}

static bool read_host(Address *address, Error *error) {
    const char *host = address->authority;
    if (*host == '[') return read_ipv6(address, error);
    if (strchr(host, '@')) return error_invalid(error, "url", "it cannot hold a user name");
    if (strchr(host, ':') != strrchr(host, ':'))
        return error_invalid(error, "url", "an IPv6 address needs brackets, as in [::1]");
    size_t size = strcspn(host, ":");
    if (size == 0 || strspn(host, NAME_CHARACTERS) < size)
        return error_invalid(error, "url", "it needs a host, as in " ADDRESS_DEFAULT);
    return copy_part(address->host, sizeof address->host, host, size, error) &&
           read_port(host + size, address, error);
}

static bool read_target(const char *text, Address *address, Error *error) {
    size_t path_size = strcspn(text, "?#");
    Buffer target = {0};
    buffer_add(&target, text, path_size);
    if (!text_ends_with(target.data, "/ws"))
        buffer_add_text(&target, text_ends_with(target.data, "/") ? "ws" : "/ws");
    buffer_add(&target, text + path_size, strcspn(text + path_size, "#"));
    bool fits = copy_part(address->target, sizeof address->target, target.data, target.size, error);
    buffer_free(&target);
    return fits;
}

static bool read_url(const char *text, Address *address, Error *error) {
    if (!check_characters(text, error) || !skip_scheme(&text, error)) return false;
    size_t size = strcspn(text, "/?#");
    return copy_part(address->authority, sizeof address->authority, text, size, error) &&
           read_host(address, error) && read_target(text + size, address, error);
}

bool address_parse(const char *url, Address *address, Error *error) {
    *address = (Address){0};
    return read_url(url, address, error) ||
           error_prefix(error, "cannot use the address \"%.100s\": ", url);
}
