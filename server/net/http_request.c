#include "server/net/http_request.h"

#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/clock.h"
#include "base/text.h"

enum { NAME_SIZE = 256 };
/* A client without the control role may send messages of at most this size. */
enum { WATCHER_MESSAGE_BYTES = 4096 };
/* A client that sends a long message more slowly than this eventually times out. */
enum { MIN_BYTES_PER_SECOND = 1000 };

Body body_of_length(uint64_t length) {
    return (Body){.stage = length > 0 ? BODY_DATA : BODY_ENDED, .remaining = length};
}

Body body_in_chunks(void) { return (Body){.stage = BODY_CHUNK_SIZE, .chunked = true}; }

static bool read_chunk_size(Body *body, unsigned char c) {
    if (c == '\n') {
        if (!body->has_size) return false;
        body->stage = body->remaining > 0 ? BODY_DATA : BODY_TRAILER;
        body->has_size = body->past_size = false;
    } else if (!body->past_size && isxdigit(c)) {
        body->has_size = true;
        body->remaining = body->remaining * 16 + (isdigit(c) ? c - '0' : tolower(c) - 'a' + 10);
    } else {
        if (!body->past_size && c != ';' && c != '\r' && c != ' ') return false;
        body->past_size = true;
    }
    return body->remaining < UINT64_C(1) << 48;
}

static bool read_chunk_framing(Body *body, unsigned char c) {
    if (body->stage == BODY_CHUNK_SIZE) return read_chunk_size(body, c);
    if (c == '\r') return true;
    if (body->stage == BODY_CHUNK_END) {
        body->stage = BODY_CHUNK_SIZE;
        return c == '\n';
    }
    if (c == '\n' && body->remaining == 0) body->stage = BODY_ENDED;
    body->remaining = c != '\n';
    return true;
}

bool body_read(Body *body, const char *bytes, size_t size, Buffer *out) {
    for (size_t at = 0; at < size && body_is_open(body);) {
        if (body->stage == BODY_DATA) {
            assert(body->remaining > 0);
            size_t taken = size - at < body->remaining ? size - at : body->remaining;
            buffer_add(out, bytes + at, taken);
            at += taken;
            body->remaining -= taken;
            if (body->remaining == 0) body->stage = body->chunked ? BODY_CHUNK_END : BODY_ENDED;
        } else if (read_chunk_framing(body, (unsigned char)bytes[at])) {
            at++;
        } else {
            body->stage = BODY_ENDED;
            return false;
        }
    }
    return true;
}

/* Extracts the name from a Host: "[::1]:80" gives "::1", and "localhost.:80" gives "localhost". */
static void host_name(const char *host, char name[NAME_SIZE]) {
    bool bracketed = host[0] == '[';
    size_t length = strcspn(host + bracketed, bracketed ? "]" : ":");
    if (length > 0 && host[bracketed + length - 1] == '.') length--;
    snprintf(name, NAME_SIZE, "%.*s", (int)length, host + bracketed);
}

/* Extracts the "host:port" of a URL, and leaves out a port that the scheme implies. */
static void authority_of(const char *url, char authority[NAME_SIZE]) {
    const char *start = strstr(url, "://");
    start = start ? start + 3 : "";
    snprintf(authority, NAME_SIZE, "%.*s", (int)strcspn(start, "/"), start);
    const char *implied = strncasecmp(url, "https:", 6) == 0 ? ":443" : ":80";
    if (text_ends_with(authority, implied)) *strrchr(authority, ':') = '\0';
}

static bool is_loopback_name(const char *name) {
    struct in_addr v4;
    struct in6_addr v6;
    if (inet_pton(AF_INET, name, &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, name, &v6) == 1) return IN6_IS_ADDR_LOOPBACK(&v6);
    return strcasecmp(name, "localhost") == 0 || text_ends_with(name, ".localhost");
}

static bool is_listed_host(const Config *config, const char *name) {
    if (config->public_url) {
        char authority[NAME_SIZE], public_name[NAME_SIZE];
        authority_of(config->public_url, authority);
        host_name(authority, public_name);
        if (strcasecmp(public_name, name) == 0) return true;
    }
    const cJSON *item;
    cJSON_ArrayForEach(item, config->allow_host) {
        char listed[NAME_SIZE];
        host_name(item->valuestring, listed);
        if (strcasecmp(listed, name) == 0) return true;
    }
    return strcasecmp(config->host, name) == 0;
}

bool origin_check_host(const Config *config, bool loopback, const char *host, Error *error) {
    char name[NAME_SIZE];
    host_name(host, name);
    if (!loopback || !host[0] || is_loopback_name(name) || is_listed_host(config, name))
        return true;
    return error_set(error, ERROR_FORBIDDEN,
                     "the Host \"%.100s\" is not this server's; --allow-host would let it in",
                     host);
}

static bool same_origin(const char *a, const char *b) {
    char a_authority[NAME_SIZE], b_authority[NAME_SIZE];
    authority_of(a, a_authority);
    authority_of(b, b_authority);
    return strncasecmp(a, b, strcspn(a, ":") + 1) == 0 && strcasecmp(a_authority, b_authority) == 0;
}

bool origin_check(const Config *config, const char *origin, const char *host, Error *error) {
    if (!origin[0]) return true; /* The request is not from a page. */
    char own[NAME_SIZE];
    /* The server's own origin takes the page's scheme, since a proxy may have terminated TLS. */
    snprintf(own, sizeof own, "%.*s://%s", (int)strcspn(origin, ":"), origin, host);
    if (host[0] && same_origin(origin, own)) return true;
    if (config->public_url && same_origin(origin, config->public_url)) return true;
    const cJSON *item;
    cJSON_ArrayForEach(item, config->allow_origin) {
        if (same_origin(origin, item->valuestring)) return true;
    }
    return error_set(error, ERROR_FORBIDDEN,
                     "the Origin \"%.80s\" is foreign to the Host \"%.80s\"; %s", origin, host,
                     config_is_origin(origin) ? "--allow-origin would let it in"
                                              : "send SCHEME://HOST, or no Origin");
}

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

/* Copies a header into `out`. A header that is too long reads as a value that no check accepts. */
static const char *header(struct lws *wsi, enum lws_token_indexes token, char out[HEADER_SIZE]) {
    out[0] = '\0';
    if (lws_hdr_copy(wsi, out, HEADER_SIZE, token) < 0) text_copy(out, HEADER_SIZE, "(too long)");
    return out;
}

/* Unlike has_header(), this also finds a header whose value is empty. */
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

/* A proxy on this machine appends its client's address to X-Forwarded-For. Earlier entries come
 * from the client and cannot be trusted. The address goes to the log and the journal, and never
 * affects the role. */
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

/* Returns whether an Accept-Encoding names gzip, and does not give it the weight 0. */
static bool lists_gzip(const char *encodings) {
    const char *gzip = strstr(encodings, "gzip");
    if (!gzip) return false;
    const char *weight = gzip + strcspn(gzip, ",=");
    return *weight != '=' || strtod(weight + 1, NULL) > 0;
}

bool head_read(struct lws *wsi, const Config *config, bool loopback, Head *head, Error *error) {
    size_t i = 0;
    while (i < COUNT_OF(METHODS) - 1 && !has_header(wsi, METHODS[i].token)) i++;
    *head = (Head){.method = METHODS[i].name, .forwarded = is_forwarded(wsi)};
    char text[HEADER_SIZE];
    snprintf(head->path, sizeof head->path, "%.255s", header(wsi, METHODS[i].token, text));
    header(wsi, WSI_TOKEN_HTTP_AUTHORIZATION, head->authorization);
    header(wsi, WSI_TOKEN_HTTP_IF_NONE_MATCH, head->if_none_match);
    head->accepts_gzip = lists_gzip(header(wsi, WSI_TOKEN_HTTP_ACCEPT_ENCODING, text));
    read_framing(wsi, head);
    if (loopback) read_forwarded_peer(wsi, head);

    /* libwebsockets takes a %0D in a URL for the end of the line, and a %0A for the end of the
     * whole head, which would hide the Origin, Host and forwarding headers from us. In both cases
     * it loses the HTTP version, so a missing version reveals them. */
    if (!has_header(wsi, WSI_TOKEN_HTTP))
        return error_invalid(error, "",
                             "the URL holds a line break, or no HTTP version follows it");
    const char *host = header(wsi, WSI_TOKEN_HOST, head->host);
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

bool head_has_known_upgrade(struct lws *wsi) {
    char text[HEADER_SIZE];
    header(wsi, WSI_TOKEN_UPGRADE, text);
    return strcasecmp(text, "websocket") == 0 || strcasecmp(text, "h2c") == 0;
}

/* This splits the list as libwebsockets will, and fails where the library would. */
static bool choose_subprotocol(const char *offer, char chosen[SUBPROTOCOL_SIZE]) {
    chosen[0] = '\0';
    if (!offer[0]) return true;
    if (strlen(offer) >= SUBPROTOCOL_LIST_SIZE) return false;
    struct lws_tokenize list;
    lws_tokenize_init(&list, offer,
                      LWS_TOKENIZE_F_COMMA_SEP_LIST | LWS_TOKENIZE_F_MINUS_NONTERM |
                          LWS_TOKENIZE_F_DOT_NONTERM | LWS_TOKENIZE_F_RFC7230_DELIMS);
    list.len = strlen(offer);
    while (strcmp(chosen, OWN_SUBPROTOCOL) != 0) {
        lws_tokenize_elem element = lws_tokenize(&list);
        if (element == LWS_TOKZE_DELIMITER) continue;
        char name[SUBPROTOCOL_SIZE];
        if (element != LWS_TOKZE_TOKEN || lws_tokenize_cstr(&list, name, sizeof name) != 0) break;
        if (!chosen[0] || strcmp(name, OWN_SUBPROTOCOL) == 0)
            text_copy(chosen, SUBPROTOCOL_SIZE, name);
    }
    return chosen[0] != '\0';
}

bool head_read_handshake(struct lws *wsi, char subprotocol[SUBPROTOCOL_SIZE], Error *error) {
    char text[HEADER_SIZE];
    if (!strcasestr(header(wsi, WSI_TOKEN_CONNECTION, text), "upgrade") ||
        !has_header(wsi, WSI_TOKEN_HOST) || !has_header(wsi, WSI_TOKEN_KEY)) {
        return error_invalid(error, "",
                             "a WebSocket handshake needs Host, Sec-WebSocket-Key and "
                             "\"Connection: Upgrade\"");
    }
    bool fits = lws_hdr_copy(wsi, text, sizeof text, WSI_TOKEN_PROTOCOL) >= 0;
    return (fits && choose_subprotocol(text, subprotocol)) ||
           error_invalid(error, "",
                         "Sec-WebSocket-Protocol must be a list of under %d bytes, of names that "
                         "are not numbers and have under %d; it may be left out",
                         SUBPROTOCOL_LIST_SIZE, SUBPROTOCOL_SIZE - 1);
}

/* Unless max_message_bytes is set, a message may have this size apart from its list of balls, and
 * that list has room for any snapshot. */
enum { UNLISTED_MESSAGE_BYTES = 16 << 20 };

uint64_t inbound_max_size(const Config *config) {
    if (config->max_message_bytes > 0) return config->max_message_bytes;
    return UNLISTED_MESSAGE_BYTES + config->max_balls * JSON_LISTED_ITEM_BYTES;
}

bool inbound_check_size(const Config *config, Role role, uint64_t size, Error *error) {
    uint64_t limit = inbound_max_size(config);
    if (role < ROLE_CONTROL && size > WATCHER_MESSAGE_BYTES) {
        return error_set(error, ERROR_TOO_LARGE,
                         "without the control token a message may be at most %d bytes",
                         WATCHER_MESSAGE_BYTES);
    }
    return size <= limit ||
           error_set(error, ERROR_TOO_LARGE,
                     "a message may be at most %" PRIu64 " bytes (max_message_bytes)", limit);
}

uint64_t inbound_extend_deadline(uint64_t deadline_ns, size_t size) {
    uint64_t latest_ns = clock_now_ns() + CLIENT_TIMEOUT_NS;
    uint64_t extended_ns = deadline_ns + size * NS_PER_S / MIN_BYTES_PER_SECOND;
    return extended_ns < latest_ns ? extended_ns : latest_ns;
}

/* Memory is claimed only for the bytes that have arrived, or else a client could take it all just
 * by announcing a long message. A message that could never fit is refused at once, for its whole
 * size. */
static bool claim_memory(Inbound *inbound, size_t added, const JsonMeter *expected, Error *error) {
    inbound->deadline_ns = inbound->memory.bytes > 0
                               ? inbound_extend_deadline(inbound->deadline_ns, added)
                               : clock_now_ns() + CLIENT_TIMEOUT_NS;
    uint64_t whole = footprint_of_message(expected);
    bool can_never_fit = whole > inbound->memory.share->limit;
    return claim_grow(&inbound->memory,
                      can_never_fit ? whole : footprint_of_message(&inbound->meter),
                      "reading the message", error);
}

/* The bytes that are yet to come are expected to be balls if a list of them has begun. */
static bool check_long(Inbound *inbound, const Config *config, size_t added, uint64_t remaining,
                       Error *error) {
    const Buffer *text = &inbound->text;
    JsonMeter *meter = &inbound->meter;
    if (text->size <= SHORT_MESSAGE_BYTES) return true;
    json_meter_add(meter, "balls", text->data + meter->size, text->size - meter->size);
    JsonMeter expected = *meter;
    expected.size += remaining;
    if (meter->items > 0) expected.listed += remaining;
    if (config->max_message_bytes == 0 &&
        expected.size - expected.listed > UNLISTED_MESSAGE_BYTES) {
        return error_set(error, ERROR_TOO_LARGE,
                         "apart from a list of balls, a message may be at most %d bytes "
                         "(max_message_bytes)",
                         UNLISTED_MESSAGE_BYTES);
    }
    return claim_memory(inbound, added, &expected, error);
}

bool inbound_check(Inbound *inbound, const Config *config, Role role, size_t added,
                   uint64_t remaining, Error *error) {
    uint64_t announced = inbound->text.size + remaining;
    bool ok = true;
    if (!inbound->oversized) {
        ok = inbound_check_size(config, role, announced, error) &&
             check_long(inbound, config, added, remaining, error);
        inbound->oversized = !ok;
    }
    if (inbound->oversized) inbound_discard(inbound);
    return ok;
}

Claim inbound_take_memory(Inbound *inbound) {
    Claim claim = inbound->memory;
    inbound->memory.bytes = 0;
    inbound->meter = (JsonMeter){0};
    return claim;
}

void inbound_discard(Inbound *inbound) {
    buffer_free(&inbound->text);
    inbound->meter = (JsonMeter){0};
    claim_set(&inbound->memory, 0);
}
