#include "server/net/links.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

/* Finds an address by which other machines may reach this one, or falls back to loopback. */
static void find_lan_address(char address[PEER_SIZE + 2]) {
    text_copy(address, PEER_SIZE, "127.0.0.1");
    uv_interface_address_t *interfaces;
    int count;
    if (uv_interface_addresses(&interfaces, &count) != 0) return;
    for (int i = count - 1; i >= 0; i--) {
        const struct sockaddr_in *v4 = &interfaces[i].address.address4;
        if (!interfaces[i].is_internal && v4->sin_family == AF_INET)
            uv_ip4_name(v4, address, PEER_SIZE);
    }
    uv_free_interface_addresses(interfaces, count);
}

const char *links_scheme(const Config *config) { return config->tls_cert ? "https" : "http"; }

/* Returns where the host begins in `url`, or NULL if it is not an HTTP or HTTPS URL. */
static const char *host_of(const char *url) {
    for (const char *at = url; *at; at++) {
        if (!isgraph((unsigned char)*at)) return NULL;
    }
    if (text_starts_with(url, "http://")) return url + strlen("http://");
    return text_starts_with(url, "https://") ? url + strlen("https://") : NULL;
}

/* Returns whether the URL would lead any machine that opens it to that same machine. */
static bool is_local(const char *url) {
    const char *host = host_of(url);
    if (!host) return false;
    if (text_starts_with(host, "[::1]") || text_starts_with(host, "[::]")) return true;
    char name[256];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(host, ":/"), host);
    if (strspn(name, "0123456789.") == strlen(name))
        return text_starts_with(name, "127.") || strcmp(name, "0.0.0.0") == 0;
    return strcasecmp(name, "localhost") == 0 || text_ends_with(name, ".localhost");
}

/* Adds `url` without its file name, query and fragment. */
static void add_folder(Buffer *out, const char *url) {
    size_t root = (size_t)(host_of(url) - url) + strcspn(host_of(url), "/?#");
    size_t end = strcspn(url, "?#");
    while (end > root && url[end] != '/') end--;
    buffer_printf(out, "%.*s/", (int)end, url);
}

bool links_add_page(Buffer *out, const Config *config, const Listener *listener,
                    const char *page_url) {
    size_t start = out->size;
    if (config->public_url) {
        buffer_printf(out, "%s%s", config->public_url,
                      text_ends_with(config->public_url, "/") ? "" : "/");
    } else if (host_of(page_url) && (listener->loopback || !is_local(page_url))) {
        add_folder(out, page_url);
    } else {
        char address[sizeof listener->address];
        memcpy(address, listener->address, sizeof address);
        if (strcmp(address, "0.0.0.0") == 0 || strcmp(address, "[::]") == 0)
            find_lan_address(address);
        buffer_printf(out, "%s://%s:%d/", links_scheme(config), address, listener->port);
    }
    return !is_local(out->data + start);
}

void links_add_token(Buffer *out, const Token *token) {
    if (token->text[0]) buffer_add_text(out, "#token=");
    for (const char *at = token->text; *at; at++) {
        buffer_printf(out, isalnum(*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    }
}
