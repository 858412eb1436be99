#include "server/net/head.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "server/net/guard.h"

static const struct {
    enum lws_token_indexes token;
    const char *name;
} METHODS[] = {
    {WSI_TOKEN_GET_URI, "GET"},         {WSI_TOKEN_HEAD_URI, "HEAD"},
    {WSI_TOKEN_POST_URI, "POST"},       {WSI_TOKEN_PUT_URI, "PUT"},
    {WSI_TOKEN_DELETE_URI, "DELETE"},   {WSI_TOKEN_PATCH_URI, "PATCH"},
    {WSI_TOKEN_OPTIONS_URI, "OPTIONS"},
};

static bool has_header(struct lws *wsi, enum lws_token_indexes token) {
    return lws_hdr_total_length(wsi, token) > 0;
}

/* One that is too long reads as a value that nothing accepts. */
static const char *header(struct lws *wsi, enum lws_token_indexes token, char out[HEADER_SIZE]) {
    out[0] = '\0';
    if (lws_hdr_copy(wsi, out, HEADER_SIZE, token) < 0) text_copy(out, HEADER_SIZE, "(too long)");
    return out;
}

/* Even with no value. */
static bool has_header_name(struct lws *wsi, enum lws_token_indexes token) {
    char text[HEADER_SIZE];
    return has_header(wsi, token) || lws_hdr_copy_fragment(wsi, text, sizeof text, token, 0) == 0;
}

static bool is_forwarded(struct lws *wsi) {
    static const char *const OTHERS[] = {
        "forwarded:",          "x-forwarded-host:", "x-forwarded-proto:", "x-forwarded-port:",
        "x-forwarded-server:", "cf-connecting-ip:", "true-client-ip:",    "x-client-ip:"};
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        if (lws_hdr_custom_length(wsi, OTHERS[i], (int)strlen(OTHERS[i])) >= 0) return true;
    }
    return has_header_name(wsi, WSI_TOKEN_X_FORWARDED_FOR) ||
           has_header_name(wsi, WSI_TOKEN_HTTP_X_REAL_IP) ||
           has_header_name(wsi, WSI_TOKEN_HTTP_VIA);
}

/* A proxy on this machine names its client last; what comes before is the client's own word. The
 * address goes to the log and the journal, and has no say in the role. */
static void read_forwarded_peer(struct lws *wsi, Head *head) {
    char text[HEADER_SIZE];
    const char *list = header(wsi, WSI_TOKEN_X_FORWARDED_FOR, text);
    const char *last = list + strlen(list);
    while (last > list && !strchr(", ", last[-1])) last--;
    struct in6_addr bits;
    if (inet_pton(AF_INET, last, &bits) == 1 || inet_pton(AF_INET6, last, &bits) == 1)
        text_copy(head->forwarded_peer, sizeof head->forwarded_peer, last);
}

static void read_framing(struct lws *wsi, Head *head) {
    char text[HEADER_SIZE];
    head->accepts_chunks = strcmp(header(wsi, WSI_TOKEN_HTTP, text), "HTTP/1.1") == 0;
    head->expects_continue = has_header(wsi, WSI_TOKEN_HTTP_EXPECT);
    if (has_header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH)) {
        long long length = strtoll(header(wsi, WSI_TOKEN_HTTP_CONTENT_LENGTH, text), NULL, 10);
        head->body = body_of_length(length > 0 ? (uint64_t)length : 0);
    } else if (head->method[0] == 'P' && has_header(wsi, WSI_TOKEN_HTTP_TRANSFER_ENCODING)) {
        head->body = body_in_chunks();
    }
}

bool head_read(struct lws *wsi, const Config *config, bool loopback, Head *head, Error *error) {
    size_t i = 0;
    while (i < COUNT_OF(METHODS) - 1 && !has_header(wsi, METHODS[i].token)) i++;
    *head = (Head){.method = METHODS[i].name, .forwarded = is_forwarded(wsi)};
    char text[HEADER_SIZE];
    snprintf(head->path, sizeof head->path, "%.255s", header(wsi, METHODS[i].token, text));
    header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, head->authorization);
    read_framing(wsi, head);
    if (loopback) read_forwarded_peer(wsi, head);

    /* libwebsockets takes a %0D in a URL for the end of the line, and a %0A for the end of the
     * whole head, which would hide the Origin, Host and forwarding headers from us. In both cases
     * it loses the HTTP version, so a missing version reveals them. */
    if (!has_header(wsi, WSI_TOKEN_HTTP))
        return error_invalid(error, "",
                             "the URL holds a line break, or no HTTP version follows it");
    const char *host = header(wsi, WSI_TOKEN_HOST, text);
    char origin[HEADER_SIZE];
    header(wsi, WSI_TOKEN_ORIGIN, origin);
    if (!origin_check_host(config, loopback, host, error) ||
        !origin_check(config, origin, host, error))
        return false;
    /* The origin is echoed in the response, where a line break would begin a new header. */
    if (!strpbrk(origin, "\r\n")) memcpy(head->origin, origin, strlen(origin) + 1);
    return true;
}

bool head_read_query(struct lws *wsi, Query *query, Error *error) {
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HTTP_URI_ARGS) >= HEADER_SIZE) {
        return error_invalid(error, "", "the query must be shorter than %d bytes", HEADER_SIZE);
    }
    char text[HEADER_SIZE];
    for (int i = 0; lws_hdr_copy_fragment(wsi, text, sizeof text, WSI_TOKEN_HTTP_URI_ARGS, i) >= 0;
         i++) {
        if (!has_header(wsi, WSI_TOKEN_HTTP_URI_ARGS)) break;
        if (text[0] && !query_read(query, text, error)) return false;
    }
    return true;
}
