#include "net/routes.h"

#include <string.h>

#include "base/asset.h"
#include "base/text.h"
#include "net/http.h"

extern const Asset WEB_FILES[];

static const char *media_type(const char *name) {
    if (text_ends_with(name, ".js")) return "text/javascript; charset=utf-8";
    if (text_ends_with(name, ".css")) return "text/css; charset=utf-8";
    if (text_ends_with(name, ".svg")) return "image/svg+xml";
    return "text/html; charset=utf-8";
}

static bool serve(Connection *connection, const HttpRequest *request, Error *error) {
    if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0) {
        return error_invalid(error, "", "%s takes GET, not %s", request->path, request->method);
    }
    if (strcmp(request->path, "/ws") == 0) return error_invalid(error, "", "/ws is a WebSocket");
    if (strcmp(request->path, "/api/scenes") == 0) {
        Buffer text = message_begin();
        wire_builtins(&text);
        http_respond(connection, 200, "application/json", message_finish(&text));
        return true;
    }
    const Asset *file = asset_find(WEB_FILES, request->path[1] ? request->path + 1 : "index.html");
    if (!file) return error_set(error, ERROR_NOT_FOUND, "there is nothing at %s", request->path);
    http_respond(connection, 200, media_type(file->name), message_copy(file->data, file->size));
    return true;
}

void routes_serve(Connection *connection) {
    HttpRequest request;
    Error error;
    if (!http_read(connection, &request, &error) || !serve(connection, &request, &error)) {
        http_refuse(connection, &error);
    }
}
