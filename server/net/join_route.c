#include "server/net/join_route.h"

#include <qrencode.h>
#include <string.h>

#include "server/net/http.h"
#include "server/net/links.h"

enum { URL_SIZE = 1024 };

/* Only the Referer tells of a proxy's scheme and path. A script has none, but has a Host. */
static void find_page_url(const Connection *connection, char url[URL_SIZE]) {
    if (lws_hdr_copy(connection->wsi, url, URL_SIZE, WSI_TOKEN_HTTP_REFERER) > 0) return;
    char host[URL_SIZE / 2];
    url[0] = '\0';
    if (lws_hdr_copy(connection->wsi, host, sizeof host, WSI_TOKEN_HOST) <= 0) return;
    snprintf(url, URL_SIZE, "%s://%s/", lws_is_ssl(connection->wsi) ? "https" : "http", host);
}

/* Returns whether other machines can use it. */
static bool add_join_link(Buffer *link, const Connection *connection) {
    const Server *server = connection->server;
    char page_url[URL_SIZE];
    find_page_url(connection, page_url);
    bool shared = links_add_page(link, server->services->config, server->listener, page_url);
    const char *table = connection->query.table;
    if (strcmp(table, "main") != 0) buffer_printf(link, "?table=%s", table);
    if (strcmp(server->access.watch.text, server->access.control.text) != 0)
        links_add_token(link, &server->access.watch);
    return shared;
}

/* A link that is too long for a code has no rows. */
static void add_qr_rows(Buffer *out, const char *link) {
    QRcode *code = QRcode_encodeString8bit(link, 0, QR_ECLEVEL_M);
    if (!code) return;
    for (int y = 0; y < code->width; y++) {
        buffer_add_text(out, y ? ",\"" : "\"");
        for (int x = 0; x < code->width; x++)
            buffer_add_text(out, code->data[y * code->width + x] & 1 ? "1" : "0");
        buffer_add_text(out, "\"");
    }
    QRcode_free(code);
}

bool get_join(Connection *connection, const Head *head, Error *error) {
    (void)head;
    if (!tables_find(&connection->server->tables, connection->query.table, error)) return false;
    Buffer link = {0};
    bool shared = add_join_link(&link, connection);
    Buffer text = message_begin();
    buffer_add_string(&text, "{\"link\":", link.data);
    buffer_add_bool(&text, ",\"local\":", !shared);
    buffer_add_text(&text, ",\"modules\":[");
    add_qr_rows(&text, link.data);
    buffer_add_text(&text, "]}");
    buffer_free(&link);
    http_respond_json(connection, 200, &text);
    return true;
}
