#include "links.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

/* An address by which other machines may reach this one. */
static void find_outward_address(char address[PEER_SIZE + 2]) {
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

static const char *scheme(const Config *config) { return config->tls_cert ? "https" : "http"; }

static void add_link(Buffer *out, const Config *config, const Listener *listener,
                     const Token *token) {
    if (config->public_url) {
        buffer_printf(out, "%s%s", config->public_url,
                      text_ends_with(config->public_url, "/") ? "" : "/");
    } else {
        char address[sizeof listener->address];
        memcpy(address, listener->address, sizeof address);
        if (strcmp(address, "0.0.0.0") == 0 || strcmp(address, "[::]") == 0)
            find_outward_address(address);
        buffer_printf(out, "%s://%s:%d/", scheme(config), address, listener->port);
    }
    if (token->text[0]) buffer_add_text(out, "#token=");
    for (const char *at = token->text; *at; at++) {
        buffer_printf(out, isalnum(*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    }
}

void links_announce(const Services *services, const Access *access, const Listener *listener) {
    const Config *config = services->config;
    printf("listening on %s://%s:%d/\n", scheme(config), listener->address, listener->port);
    fflush(stdout);
    if (access->generated) {
        log_event(services->log, LOG_INFO, "token", "the control token is in %s",
                  access->control_path);
    }
    if (!access->control_path[0] || !isatty(STDERR_FILENO)) return;
    if (strcmp(config->log_format, "json") == 0) return;
    Buffer text = {0};
    buffer_add_text(&text, "\n  To watch:   ");
    add_link(&text, config, listener, &access->watch);
    buffer_add_text(&text, "\n  To control: ");
    add_link(&text, config, listener, &access->control);
    fprintf(stderr, "%s\n\n", text.data);
    buffer_free(&text);
}
