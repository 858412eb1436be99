#include "server/net/static_files.h"

#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "server/net/http.h"

extern const Asset WEB_FILES[], API_FILES[];

#define GZIP_ENDING ".gz"
enum { PATH_SIZE = 128, TAG_SIZE = 24 };

/* A file's bytes in one encoding. */
typedef struct {
    const Asset *asset;
    Message *body; /* It is made at the first request, and all responses share it. */
    char tag[TAG_SIZE];
} Representation;

struct StaticFile {
    char path[PATH_SIZE]; /* It is "" in the row that ends a list. */
    Representation plain, gzip;
};

static size_t count_assets(const Asset *assets) {
    size_t count = 0;
    while (assets[count].name) count++;
    return count;
}

/* Fills a row for each asset, from `file` on, and returns the row after them. An asset named
 * NAME.gz is the compressed form of NAME, and gets no row of its own. */
static StaticFile *add_assets(StaticFile *file, const char *folder, const Asset *assets) {
    for (const Asset *asset = assets; asset->name; asset++) {
        if (text_ends_with(asset->name, GZIP_ENDING)) continue;
        char gzip_name[PATH_SIZE];
        snprintf(gzip_name, sizeof gzip_name, "%s" GZIP_ENDING, asset->name);
        snprintf(file->path, sizeof file->path, "%s%s", folder, asset->name);
        file->plain.asset = asset;
        file->gzip.asset = asset_find(assets, gzip_name);
        file++;
    }
    return file;
}

StaticFile *static_files_create(void) {
    size_t rows = count_assets(WEB_FILES) + count_assets(API_FILES) + 1;
    StaticFile *files = memory_zeroed(rows, sizeof *files);
    add_assets(add_assets(files, "/", WEB_FILES), "/api/", API_FILES);
    return files;
}

void static_files_destroy(StaticFile *files) {
    for (StaticFile *file = files; file && file->path[0]; file++) {
        message_release(file->plain.body);
        message_release(file->gzip.body);
    }
    free(files);
}

StaticFile *static_files_find(StaticFile *files, const char *path) {
    if (strcmp(path, "/") == 0) path = "/index.html";
    for (StaticFile *file = files; file->path[0]; file++) {
        if (strcmp(file->path, path) == 0) return file;
    }
    return NULL;
}

static const char *media_type(const char *path) {
    if (text_ends_with(path, ".js")) return "text/javascript; charset=utf-8";
    if (text_ends_with(path, ".css")) return "text/css; charset=utf-8";
    if (text_ends_with(path, ".svg")) return "image/svg+xml";
    if (text_ends_with(path, ".json")) return JSON_TYPE;
    return "text/html; charset=utf-8";
}

/* Adds " SCHEME://HOST" to a policy, unless a policy cannot name that host. This leaves out an
 * empty host, an IPv6 address, and anything that a browser would read as a wildcard or as more of
 * the policy. A path after the host is dropped. */
static void add_source(Buffer *policy, const char *scheme, size_t scheme_length, const char *host) {
    size_t length = strcspn(host, "/");
    const char *allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.:";
    if (length == 0 || strspn(host, allowed) < length) return;
    buffer_printf(policy, " %.*s://%.*s", (int)scheme_length, scheme, (int)length, host);
}

static void add_security_policy(Buffer *headers, const Config *config, const char *host) {
    buffer_add_text(headers, "Content-Security-Policy: default-src 'self'; img-src 'self' data:; "
                             "connect-src 'self'");
    /* Safari 15 does not count the page's own WebSocket as 'self'. */
    add_source(headers, "ws", strlen("ws"), host);
    add_source(headers, "wss", strlen("wss"), host);
    buffer_add_text(headers, "; frame-ancestors 'self'");
    const cJSON *item;
    cJSON_ArrayForEach(item, config->allow_origin) {
        const char *origin = item->valuestring, *separator = strstr(origin, "://");
        if (separator) add_source(headers, origin, (size_t)(separator - origin), separator + 3);
    }
    buffer_add_text(headers, "\r\n");
}

void static_files_serve(Connection *connection, const Head *head, StaticFile *file) {
    bool gzip = file->gzip.asset && head->accepts_gzip;
    Representation *chosen = gzip ? &file->gzip : &file->plain;
    if (!chosen->body) {
        const Asset *asset = chosen->asset;
        chosen->body = message_copy(asset->data, asset->size);
        snprintf(chosen->tag, sizeof chosen->tag, "\"%016" PRIx64 "\"",
                 pack_checksum(asset->data, asset->size));
    }
    Buffer headers = {0};
    buffer_printf(&headers, "Cache-Control: no-cache\r\nETag: %s\r\n", chosen->tag);
    if (file->gzip.asset) buffer_add_text(&headers, "Vary: Accept-Encoding\r\n");
    if (gzip) buffer_add_text(&headers, "Content-Encoding: gzip\r\n");
    /* A 304 has the policy too, since --allow-origin may have changed while the file has not. */
    add_security_policy(&headers, connection->server->services->config, head->host);
    bool unchanged = strstr(head->if_none_match, chosen->tag) != NULL;
    http_respond_file(connection, unchanged ? 304 : 200, media_type(file->path), headers.data,
                      message_retain(chosen->body));
    buffer_free(&headers);
}
