#include "lib/address.h"

#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "lib/tls_verify.h"

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"
#define TABLE_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyz-_"

static bool copy_part(char *out, size_t capacity, const char *text, size_t size, Error *error) {
    if (size >= capacity) return error_invalid(error, "url", "it is too long");
    memcpy(out, text, size);
    out[size] = '\0';
    return true;
}

/* The URL's parts are copied into a request's header lines without escaping. */
static bool check_characters(const char *url, Error *error) {
    for (const unsigned char *c = (const unsigned char *)url; *c; c++) {
        if (*c > ' ' && *c <= '~') continue;
        return error_invalid(error, "url", "it may hold only ASCII characters, and no spaces");
    }
    return true;
}

/* Moves `text` past its scheme, if it has one. libcurl cannot do this, since it would read "host:"
 * as a scheme, and may have been built without "ws" and "wss". */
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

/* Has libcurl parse the first `size` bytes of `text`, a URL without its scheme. */
static bool parse(CURLU *url, const Address *address, const char *text, size_t size) {
    Buffer whole = {0};
    buffer_printf(&whole, "%s://%.*s", address->secure ? "https" : "http", (int)size, text);
    CURLUcode result = curl_url_set(url, CURLUPART_URL, whole.data, CURLU_PATH_AS_IS);
    buffer_free(&whole);
    return result == CURLUE_OK;
}

/* The host is kept as it was written. It is checked apart from the rest, so that the error can name
 * the cause, and more strictly than libcurl would: user names and IPv6 zones are refused. */
static bool read_host(CURLU *url, Address *address, Error *error) {
    const char *host = address->authority;
    if (*host == '[') {
        size_t size = strcspn(host + 1, "]");
        if (!copy_part(address->host, sizeof address->host, host + 1, size, error)) return false;
        return (!strpbrk(address->host, "%@") && parse(url, address, host, size + 2)) ||
               error_invalid(error, "url", "brackets must hold an IPv6 address, as in [::1]");
    }
    if (strchr(host, '@')) return error_invalid(error, "url", "it cannot hold a user name");
    if (strchr(host, ':') != strrchr(host, ':'))
        return error_invalid(error, "url", "an IPv6 address needs brackets, as in [::1]");
    size_t size = strcspn(host, ":");
    if (size == 0 || strspn(host, NAME_CHARACTERS) < size)
        return error_invalid(error, "url", "it needs a host, as in " ADDRESS_DEFAULT);
    return copy_part(address->host, sizeof address->host, host, size, error);
}

/* Parses all of `text`. Its host has been checked, so only the port can be at fault. libcurl would
 * accept "h:", "h:+80" and "[::1]@80", so only a colon and digits may follow the host. */
static bool read_port(CURLU *url, const char *text, Address *address, Error *error) {
    const char *after = address->authority + strlen(address->host) + (*text == '[' ? 2 : 0);
    bool well_formed =
        !*after || (*after == ':' && after[1] && !after[1 + strspn(after + 1, DIGITS)]);
    char *port = NULL;
    bool found = well_formed && parse(url, address, text, strlen(text)) &&
                 curl_url_get(url, CURLUPART_PORT, &port, CURLU_DEFAULT_PORT) == CURLUE_OK;
    address->port = found ? (int)strtol(port, NULL, 10) : 0;
    curl_free(port);
    return address->port > 0 || error_invalid(error, "url", "the port must be from 1 to 65535");
}

const char *address_table(const Address *address) {
    return *address->table ? address->table : "main";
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

static bool read_path(const char *path, Address *address, Error *error) {
    size_t size = strlen(path);
    if (!copy_part(address->path, sizeof address->path - 1, path, size, error)) return false;
    if (text_ends_with(address->path, "/ws")) address->path[size - strlen("ws")] = '\0';
    if (!text_ends_with(address->path, "/")) address->path[size] = '/';
    return true;
}

static bool read_query_parameter(const char *parameter, Address *address, Error *error) {
    if (text_starts_with(parameter, "token="))
        return error_invalid(error, "url", "a token goes after \"#token=\", not in the query");
    if (text_starts_with(parameter, "table="))
        return address_set_table(address, parameter + strlen("table="), error);
    return address_add_query(address, parameter, error);
}

static bool read_fragment_parameter(const char *parameter, Address *address, Error *error) {
    if (!text_starts_with(parameter, "token=")) return true;
    char *token = curl_easy_unescape(NULL, parameter + strlen("token="), 0, NULL);
    if (!token) return error_set(error, ERROR_UNAVAILABLE, "out of memory");
    bool ok = token_parse(token, &address->token, error);
    curl_free(token);
    return ok;
}

/* Calls `read` with each piece of one part of the URL, cut at `separators`. */
static bool read_part(CURLU *url, CURLUPart part, const char *separators,
                      bool (*read)(const char *piece, Address *address, Error *error),
                      Address *address, Error *error) {
    char *text = NULL, *rest;
    CURLUcode result = curl_url_get(url, part, &text, 0);
    if (result == CURLUE_NO_QUERY || result == CURLUE_NO_FRAGMENT) return true;
    if (result != CURLUE_OK) return error_invalid(error, "url", "libcurl cannot read it");
    const char *piece = strtok_r(text, separators, &rest);
    while (piece && read(piece, address, error)) piece = strtok_r(NULL, separators, &rest);
    bool ok = !piece;
    curl_free(text);
    return ok;
}

static bool read_url(const char *text, Address *address, Error *error) {
    if (!check_characters(text, error) || !read_scheme(&text, address, error)) return false;
    size_t size = strcspn(text, "/?#");
    CURLU *url = curl_url();
    if (!url) return error_set(error, ERROR_UNAVAILABLE, "out of memory");
    bool ok = copy_part(address->authority, sizeof address->authority, text, size, error) &&
              read_host(url, address, error) && read_port(url, text, address, error) &&
              read_part(url, CURLUPART_PATH, "", read_path, address, error) &&
              read_part(url, CURLUPART_QUERY, "&", read_query_parameter, address, error) &&
              read_part(url, CURLUPART_FRAGMENT, "&#", read_fragment_parameter, address, error);
    curl_url_cleanup(url);
    return ok;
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

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool read_link(const char *flag, Address *address, Error *error) {
    const char *url = variable("CAROM_URL");
    if (flag || !url) return address_parse(flag ? flag : ADDRESS_DEFAULT, address, error);
    return address_parse(url, address, error) || error_prefix(error, "CAROM_URL: ");
}

static bool read_token(const char *const *values, Address *address, Error *error) {
    address->token_file = values[ADDRESS_TOKEN_FILE];
    if (address->token_file) return token_read_file(address->token_file, &address->token, error);
    const char *token = variable("CAROM_TOKEN");
    if (!token || (values[ADDRESS_URL] && address->token.text[0])) return true;
    return token_parse(token, &address->token, error) || error_prefix(error, "CAROM_TOKEN: ");
}

void address_reload_token(Address *address) {
    /* A pipe has already been read to its end, and opening it again could block for ever. */
    struct stat file;
    if (address->token_file && stat(address->token_file, &file) == 0 && S_ISREG(file.st_mode))
        token_read_file(address->token_file, &address->token, &(Error){0});
}

static void hide_tokens(char **arguments) {
    for (; *arguments; arguments++) {
        char *fragment = strchr(*arguments, '#');
        if (fragment && strstr(fragment, "token=")) memset(fragment, 0, strlen(fragment));
    }
}

bool address_resolve(const char *const values[ADDRESS_FLAG_COUNT], char **arguments,
                     Address *address, Error *error) {
    const char *table = values[ADDRESS_TABLE], *ca_file = values[ADDRESS_CA_FILE];
    bool ok = read_link(values[ADDRESS_URL], address, error);
    hide_tokens(arguments);
    address->ca_file = ca_file;
    return ok && read_token(values, address, error) &&
           (!table || address_set_table(address, table, error)) &&
           (!ca_file || tls_check_ca_file(ca_file, error));
}
