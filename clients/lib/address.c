#include "lib/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"
#define TABLE_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyz-_"

enum { HTTP_PORT = 80, HTTPS_PORT = 443, MAX_PORT = 65535 };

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

static bool read_scheme(const char **text, Address *address, Error *error) {
    const char *end = *text + strcspn(*text, ":/");
    if (!text_starts_with(end, "://")) return true;
    address->secure = strncasecmp(*text, "https:", 6) == 0 || strncasecmp(*text, "wss:", 4) == 0;
    if (!address->secure && strncasecmp(*text, "http:", 5) != 0 &&
        strncasecmp(*text, "ws:", 3) != 0)
        return error_invalid(error, "url", "it must start with http://, https://, ws:// or wss://");
    *text = end + 3;
    return true;
}

/* Reads what follows the host: nothing, or ":PORT". */
static bool read_port(const char *text, Address *address, Error *error) {
    address->port = address->secure ? HTTPS_PORT : HTTP_PORT;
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

bool address_set_table(Address *address, const char *name, Error *error) {
    size_t size = strlen(name);
    if (size == 0 || size >= sizeof address->table || strspn(name, TABLE_CHARACTERS) < size) {
        return error_invalid(error, "table", "\"%.*s\" cannot name a table: use 1 to 64 of %s",
                             (int)strcspn(name, "#"), name, "a-z, 0-9, _ and -");
    }
    text_copy(address->table, sizeof address->table, name);
    return true;
}

bool address_add_query(Address *address, const char *parameters, Error *error) {
    size_t used = strlen(address->query);
    if (used + 1 + strlen(parameters) >= sizeof address->query)
        return error_invalid(error, "url", "the query is too long");
    snprintf(address->query + used, sizeof address->query - used, "%s%s", used ? "&" : "",
             parameters);
    return true;
}

static bool read_query_part(const char *part, Address *address, Error *error) {
    if (text_starts_with(part, "token="))
        return error_invalid(error, "url", "a token goes after \"#token=\", not in the query");
    if (text_starts_with(part, "table="))
        return address_set_table(address, part + strlen("table="), error);
    return !*part || address_add_query(address, part, error);
}

static bool read_fragment_part(const char *part, Address *address, Error *error) {
    if (!text_starts_with(part, "token=")) return true;
    Buffer plain = {0};
    for (const char *c = part + strlen("token="); *c; c++) {
        bool escaped = *c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        char byte = (char)(escaped ? strtol((char[]){c[1], c[2], '\0'}, NULL, 16) : *c);
        buffer_add(&plain, &byte, 1);
        if (escaped) c += 2;
    }
    bool ok = token_parse(plain.data ? plain.data : "", &address->token, error);
    buffer_free(&plain);
    return ok;
}

/* Reads each part of "?a&b" or "#a&b", which lies from `text` to `end`. */
static bool read_parts(const char *text, const char *end,
                       bool (*read)(const char *part, Address *address, Error *error),
                       Address *address, Error *error) {
    bool ok = true;
    while (ok && text < end) {
        size_t size = strcspn(++text, "&#");
        char *part = memory_copy(text, size);
        ok = read(part, address, error);
        free(part);
        text += size;
    }
    return ok;
}

static bool read_path(const char *text, size_t size, Address *address, Error *error) {
    if (!copy_part(address->path, sizeof address->path - 1, text, size, error)) return false;
    if (text_ends_with(address->path, "/ws")) address->path[size - strlen("ws")] = '\0';
    if (!text_ends_with(address->path, "/")) address->path[size] = '/';
    return true;
}

static bool read_url(const char *text, Address *address, Error *error) {
    if (!check_characters(text, error) || !read_scheme(&text, address, error)) return false;
    const char *path = text + strcspn(text, "/?#");
    const char *query = text + strcspn(text, "?#");
    const char *fragment = text + strcspn(text, "#");
    return copy_part(address->authority, sizeof address->authority, text, (size_t)(path - text),
                     error) &&
           read_host(address, error) && read_path(path, (size_t)(query - path), address, error) &&
           read_parts(query, fragment, read_query_part, address, error) &&
           read_parts(fragment, text + strlen(text), read_fragment_part, address, error);
}

bool address_parse(const char *url, Address *address, Error *error) {
    *address = (Address){0};
    if (read_url(url, address, error)) return true;
    /* What comes before "@", or after "?" or "#", may be a secret. */
    size_t shown = strcspn(url, "?#@");
    if (url[shown] == '@' || shown > 100) return error_prefix(error, "cannot use the address: ");
    return error_prefix(error, "cannot use the address \"%.*s\": ", (int)shown, url);
}

void address_write_target(const Address *address, const char *route, Buffer *out) {
    buffer_printf(out, "%s%s", address->path, route);
    if (*address->table) buffer_printf(out, "?table=%s", address->table);
    if (*address->query) buffer_printf(out, "%c%s", *address->table ? '&' : '?', address->query);
}
