/* An HTTP client on libcurl, which runs several requests at a time on one thread. */
#pragma once

#include "base/json.h"
#include "lib/address.h"

/* A feed that is silent for this long has missed several heartbeats. */
enum { HTTP_SILENCE_SECONDS = 15 };

typedef struct Http Http;
typedef struct HttpCall HttpCall;

/* Borrows `address`. */
Http *http_create(const Address *address);
/* Also abandons and frees every call. */
void http_destroy(Http *http);

/* Starts a request for a route such as "api/state". `query` (parameters beyond the address's) and
 * `body` may be NULL. */
HttpCall *http_begin(Http *http, const char *method, const char *route, const char *query,
                     const cJSON *body);
/* Waits up to `ms` for activity on any call or on `descriptor`, and then lets every call make
 * progress. `descriptor` may be -1, and `events` is POLLIN, or 0 to watch only for a hang-up or an
 * error. Returns whether poll() reports anything for `descriptor`. */
bool http_wait(Http *http, int ms, int descriptor, short events);

/* Returns whether any part of the request has been sent. */
bool http_is_sent(const HttpCall *call);
bool http_is_done(const HttpCall *call);
/* Returns the response's status, or 0 until there is one. */
int http_status(const HttpCall *call);
/* Returns whether bytes have arrived since this function was last called. */
bool http_has_grown(HttpCall *call);
/* Returns whether the status is a success. The body may still be arriving. */
bool http_is_accepted(const HttpCall *call);
/* Returns the next complete line of an accepted call without its newline, or NULL. The line is
 * valid until the next use of the call or of http_wait(). */
const char *http_next_line(HttpCall *call);

/* Returns the JSON body of a finished call, which the caller deletes. On failure it returns NULL,
 * and `error` holds the server's refusal or the network's error. A refusal that a later attempt may
 * not get is ERROR_BUSY. */
cJSON *http_result(const HttpCall *call, Error *error);

/* Makes one request and returns http_result(). A GET times out if the server does not answer. Other
 * methods do not, because the server may have queued them. */
cJSON *http_request(const Address *address, const char *method, const char *route,
                    const char *query, const cJSON *body, Error *error);
