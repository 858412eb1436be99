#include "links.h"

#include <ctype.h>
#include <qrencode.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"

/* The light border that a scanner needs, in modules. */
enum { QUIET_ZONE = 4 };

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

/* Where the host starts, or NULL if this is no URL of a page. */
static const char *host_of(const char *url) {
    for (const char *at = url; *at; at++) {
        if (!isgraph((unsigned char)*at)) return NULL;
    }
    if (text_starts_with(url, "http://")) return url + strlen("http://");
    return text_starts_with(url, "https://") ? url + strlen("https://") : NULL;
}

/* Whether the URL would lead each machine to itself. */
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
    while (end > root && url[--end] != '/') continue;
    buffer_printf(out, "%.*s/", (int)end, url);
}

bool links_add_page(Buffer *out, const Config *config, const Listener *listener,
                    const char *reached) {
    size_t start = out->size;
    if (config->public_url) {
        buffer_printf(out, "%s%s", config->public_url,
                      text_ends_with(config->public_url, "/") ? "" : "/");
    } else if (host_of(reached) && (listener->loopback || !is_local(reached))) {
        add_folder(out, reached);
    } else {
        char address[sizeof listener->address];
        memcpy(address, listener->address, sizeof address);
        if (strcmp(address, "0.0.0.0") == 0 || strcmp(address, "[::]") == 0)
            find_outward_address(address);
        buffer_printf(out, "%s://%s:%d/", scheme(config), address, listener->port);
    }
    return !is_local(out->data + start);
}

void links_add_token(Buffer *out, const Token *token) {
    if (token->text[0]) buffer_add_text(out, "#token=");
    for (const char *at = token->text; *at; at++) {
        buffer_printf(out, isalnum(*at) || strchr("-._~", *at) ? "%c" : "%%%02X", *at);
    }
}

static bool is_dark(const QRcode *code, int x, int y) {
    return x >= 0 && y >= 0 && x < code->width && y < code->width &&
           (code->data[y * code->width + x] & 1);
}

/* Two rows of modules to a line, in black on white whatever the terminal's own colours. */
static void print_code(const char *link) {
    static const char *const BLOCKS[] = {" ", "▀", "▄", "█"};
    QRcode *code = QRcode_encodeString8bit(link, 0, QR_ECLEVEL_L);
    if (!code) return; /* It is too long for a code, and stands there in words. */
    Buffer text = {0};
    for (int y = -QUIET_ZONE; y < code->width + QUIET_ZONE; y += 2) {
        buffer_add_text(&text, "  \033[38;5;16;48;5;231m");
        for (int x = -QUIET_ZONE; x < code->width + QUIET_ZONE; x++)
            buffer_add_text(&text, BLOCKS[is_dark(code, x, y) + 2 * is_dark(code, x, y + 1)]);
        buffer_add_text(&text, "\033[0m\n");
    }
    fprintf(stderr, "\n%s", text.data);
    buffer_free(&text);
    QRcode_free(code);
}

static void print_link(const char *label, const char *page, const Token *token, bool with_code) {
    Buffer link = {0};
    buffer_add_text(&link, page);
    links_add_token(&link, token);
    if (with_code) print_code(link.data);
    fprintf(stderr, "\n  %-12s%s", label, link.data);
    buffer_free(&link);
}

static void print_links(const char *page, const Access *access, bool shared, bool loopback) {
    if (shared || access->control_path[0]) print_link("To watch:", page, &access->watch, shared);
    if (access->control_path[0]) print_link("To control:", page, &access->control, false);
    if (!shared && loopback)
        fputs("\n  Only this machine can join. To let others in, add --host 0.0.0.0", stderr);
    fputs("\n\n", stderr);
}

void links_announce(const Services *services, const Access *access, const Listener *listener) {
    const Config *config = services->config;
    printf("listening on %s://%s:%d/\n", scheme(config), listener->address, listener->port);
    fflush(stdout);
    if (access->generated) {
        log_event(services->log, LOG_INFO, "token", "the control token is in %s",
                  access->control_path);
    }
    Buffer page = {0};
    bool shared = links_add_page(&page, config, listener, "");
    if (isatty(STDERR_FILENO) && strcmp(config->log_format, "json") != 0) {
        print_links(page.data, access, shared, listener->loopback);
    } else if (shared) {
        log_event(services->log, LOG_INFO, "join", "others can join at %s", page.data);
    }
    buffer_free(&page);
}
