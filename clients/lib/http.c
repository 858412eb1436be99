#include "lib/http.h"

#include <assert.h>
#include <curl/curl.h>
#include <poll.h>
#include <string.h>

#include "base/list.h"
#include "lib/tls_verify.h"

enum { CONNECT_SECONDS = 10, READING_SECONDS = 30, MAX_UNREAD_BYTES = 1 << 30 };

struct Http {
    const Address *address;
    CURLM *multi;
    struct curl_slist *headers;
    bool started; /* If libcurl could not start, every call fails. */
    List calls;
};

struct HttpCall {
    Link link;
    const Address *address;
    CURL *easy;
    TlsVerifier verifier;
    Error tls_error;
    Buffer body, received;
    size_t taken;    /* How many bytes of `received` have been returned as lines. */
    size_t searched; /* How many have been searched for a newline. */
    bool done, grown;
    CURLcode outcome;
};

static bool add_header(Http *http, const char *header) {
    struct curl_slist *longer = curl_slist_append(http->headers, header);
    if (longer) http->headers = longer;
    return longer != NULL;
}

Http *http_create(const Address *address) {
    Http *http = NEW(Http);
    http->address = address;
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return http;
    http->multi = curl_multi_init();
    char bearer[sizeof "Authorization: Bearer " + TOKEN_SIZE];
    snprintf(bearer, sizeof bearer, "Authorization: Bearer %s", address->token.text);
    http->started = http->multi && add_header(http, "Content-Type: application/json") &&
                    add_header(http, "Expect:") &&
                    (!address->token.text[0] || add_header(http, bearer));
    return http;
}

void http_destroy(Http *http) {
    if (!http) return;
    LIST_EACH(link, &http->calls) {
        HttpCall *call = CONTAINER_OF(link, HttpCall, link);
        curl_multi_remove_handle(http->multi, call->easy);
        curl_easy_cleanup(call->easy);
        buffer_free(&call->body);
        buffer_free(&call->received);
        free(call);
    }
    curl_multi_cleanup(http->multi);
    curl_slist_free_all(http->headers);
    free(http);
    curl_global_cleanup();
}

static size_t on_bytes(const char *bytes, size_t size, size_t count, void *user) {
    HttpCall *call = user;
    if (call->received.size > MAX_UNREAD_BYTES) return 0;
    buffer_add(&call->received, bytes, size * count);
    call->grown = true;
    return size * count;
}

static CURLcode on_tls(CURL *easy, void *context, void *user) {
    (void)easy;
    TlsVerifier *verifier = user;
    return tls_verify_setup(verifier, context, verifier->refusal) ? CURLE_OK
                                                                  : CURLE_SSL_CACERT_BADFILE;
}

/* A call keeps its first outcome. */
static void finish(HttpCall *call, CURLcode outcome) {
    if (call->done) return;
    call->done = true;
    call->outcome = outcome;
}

/* A request that lacks an option would be a different request, so the call fails instead. */
#define SET_OPTION(call, option, value)                                                            \
    check_option(call, curl_easy_setopt((call)->easy, option, value))

static void check_option(HttpCall *call, CURLcode result) {
    if (result != CURLE_OK) finish(call, result);
}

static void set_url(HttpCall *call, const char *route, const char *query) {
    const Address *address = call->address;
    Buffer url = {0};
    buffer_printf(&url, "%s://%s", address->secure ? "https" : "http", address->authority);
    address_write_target(address, route, &url);
    if (query && *query) buffer_printf(&url, "%c%s", strchr(url.data, '?') ? '&' : '?', query);
    SET_OPTION(call, CURLOPT_URL, url.data);
    buffer_free(&url);
}

static void set_tls(HttpCall *call) {
    call->verifier = (TlsVerifier){call->address->host, call->address->ca_file, &call->tls_error};
    SET_OPTION(call, CURLOPT_CAINFO, NULL);
    SET_OPTION(call, CURLOPT_CAPATH, NULL);
    SET_OPTION(call, CURLOPT_SSL_CTX_FUNCTION, on_tls);
    SET_OPTION(call, CURLOPT_SSL_CTX_DATA, &call->verifier);
}

HttpCall *http_begin(Http *http, const char *method, const char *route, const char *query,
                     const cJSON *body) {
    HttpCall *call = NEW(HttpCall);
    call->address = http->address;
    list_append(&http->calls, &call->link);
    call->easy = http->started ? curl_easy_init() : NULL;
    if (!call->easy) {
        finish(call, CURLE_FAILED_INIT);
        return call;
    }
    set_url(call, route, query);
    if (call->address->secure) set_tls(call);
    if (body) {
        json_write(&call->body, body);
        SET_OPTION(call, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)call->body.size);
        SET_OPTION(call, CURLOPT_POSTFIELDS, call->body.data);
    }
    SET_OPTION(call, CURLOPT_CUSTOMREQUEST, method);
    SET_OPTION(call, CURLOPT_HTTPHEADER, http->headers);
    SET_OPTION(call, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    /* Without this, even loopback goes through $http_proxy. */
    SET_OPTION(call, CURLOPT_PROXY, "");
    /* libcurl may send a request twice on a reused connection, and a command must run only once. */
    SET_OPTION(call, CURLOPT_FORBID_REUSE, (long)(strcmp(method, "GET") != 0));
    SET_OPTION(call, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    SET_OPTION(call, CURLOPT_TCP_KEEPALIVE, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* Without this, abandoning a call waits until its host's name has been resolved. */
    SET_OPTION(call, CURLOPT_QUICK_EXIT, 1L);
#endif
    SET_OPTION(call, CURLOPT_WRITEFUNCTION, on_bytes);
    SET_OPTION(call, CURLOPT_WRITEDATA, call);
    if (!call->done && curl_multi_add_handle(http->multi, call->easy) != CURLM_OK)
        finish(call, CURLE_FAILED_INIT);
    return call;
}

bool http_wait(Http *http, int ms, int descriptor, short events) {
    struct curl_waitfd other = {.fd = descriptor, .events = events ? CURL_WAIT_POLLIN : 0};
    int count;
    CURLMcode result = curl_multi_poll(http->multi, &other, descriptor >= 0, ms, NULL);
    if (result == CURLM_OK) result = curl_multi_perform(http->multi, &count);
    for (const CURLMsg *ended; (ended = curl_multi_info_read(http->multi, &count));) {
        LIST_EACH(link, &http->calls) {
            HttpCall *call = CONTAINER_OF(link, HttpCall, link);
            if (call->easy == ended->easy_handle) finish(call, ended->data.result);
        }
    }
    if (result != CURLM_OK) {
        CURLcode outcome = result == CURLM_OUT_OF_MEMORY ? CURLE_OUT_OF_MEMORY : CURLE_FAILED_INIT;
        LIST_EACH(link, &http->calls) finish(CONTAINER_OF(link, HttpCall, link), outcome);
    }
    /* libcurl wakes up for a hang-up on `descriptor`, but does not report it. */
    return poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, 0) > 0;
}

static long get_info(const HttpCall *call, CURLINFO what) {
    long number = 0;
    return curl_easy_getinfo(call->easy, what, &number) == CURLE_OK ? number : 0;
}

bool http_is_sent(const HttpCall *call) { return get_info(call, CURLINFO_REQUEST_SIZE) > 0; }

bool http_is_done(const HttpCall *call) { return call->done; }

int http_status(const HttpCall *call) { return (int)get_info(call, CURLINFO_RESPONSE_CODE); }

bool http_has_grown(HttpCall *call) {
    bool grown = call->grown;
    call->grown = false;
    return grown;
}

bool http_is_accepted(const HttpCall *call) { return http_status(call) / 100 == 2; }

const char *http_next_line(HttpCall *call) {
    Buffer *received = &call->received;
    assert(call->taken <= call->searched && call->searched <= received->size);
    if (!received->data || !http_is_accepted(call)) return NULL;
    char *end = memchr(received->data + call->searched, '\n', received->size - call->searched);
    if (!end) {
        if (call->taken > 0) buffer_consume(received, call->taken);
        call->taken = 0;
        call->searched = received->size;
        return NULL;
    }
    const char *line = received->data + call->taken;
    *end = '\0';
    call->taken = call->searched = (size_t)(end + 1 - received->data);
    return line;
}

static const char *failure_reason(const HttpCall *call) {
    switch (call->outcome) {
    case CURLE_COULDNT_CONNECT: return "no server answers; is caromd running there?";
    case CURLE_COULDNT_RESOLVE_HOST: return "the host's name was not found";
    case CURLE_OPERATION_TIMEDOUT: return "no server answers in time";
    case CURLE_SSL_CONNECT_ERROR: return "TLS failed; does the server use plain http://?";
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        return call->address->secure
                   ? "the connection closed with no answer"
                   : "the connection closed with no answer; the server stopped, or uses https://";
    default: return curl_easy_strerror(call->outcome);
    }
}

static void explain_failure(const HttpCall *call, const cJSON *json, Error *error) {
    const Address *address = call->address;
    const char *refusal = json_get_string(json_get(json, "error"), "message", NULL);
    int status = http_status(call);
    char *location = NULL;
    if (curl_easy_getinfo(call->easy, CURLINFO_REDIRECT_URL, &location) == CURLE_OK && location) {
        error_set(
            error, ERROR_UNAVAILABLE,
            "%s: the answer (HTTP status %d) redirects to %.300s, and redirects are not followed",
            address->authority, status, location);
    } else if (refusal) {
        bool hint = status == 401 && !address->token.text[0];
        bool busy = status == 429 || status == 503;
        error_set(error, busy ? ERROR_BUSY : ERROR_INVALID, "%s%s", refusal,
                  hint ? "; use --token-file or CAROM_TOKEN" : "");
    } else if (call->outcome != CURLE_OK) {
        error_set(error, ERROR_UNAVAILABLE, "%s: %s", address->authority,
                  call->tls_error.code ? call->tls_error.message : failure_reason(call));
    } else if (status == 502 || status == 504) {
        error_set(error, ERROR_UNAVAILABLE,
                  "%s: the proxy gets no answer from the server (HTTP status %d)",
                  address->authority, status);
    } else {
        error_set(error, ERROR_UNAVAILABLE,
                  "%s: the answer (HTTP status %d) is not a Carom server's", address->authority,
                  status);
    }
}

cJSON *http_result(const HttpCall *call, Error *error) {
    const Buffer *body = &call->received;
    Error fault = {0};
    cJSON *json = body->size > 0 ? json_parse(body->data, body->size, &fault) : NULL;
    if (cJSON_IsObject(json) && call->outcome == CURLE_OK && http_is_accepted(call)) return json;
    if (fault.code == ERROR_UNAVAILABLE) {
        *error = fault;
        return NULL;
    }
    explain_failure(call, json, error);
    cJSON_Delete(json);
    return NULL;
}

cJSON *http_request(const Address *address, const char *method, const char *route,
                    const char *query, const cJSON *body, Error *error) {
    Http *http = http_create(address);
    HttpCall *call = http_begin(http, method, route, query, body);
    if (strcmp(method, "GET") == 0) {
        SET_OPTION(call, CURLOPT_LOW_SPEED_LIMIT, 1L);
        SET_OPTION(call, CURLOPT_LOW_SPEED_TIME, (long)READING_SECONDS);
    }
    while (!call->done) http_wait(http, 1000, -1, 0);
    cJSON *json = http_result(call, error);
    http_destroy(http);
    return json;
}
