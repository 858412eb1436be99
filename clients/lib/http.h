/* Requests to a server, several at a time on one thread. */
#pragma once

#include "base/json.h"
#include "lib/address.h"

/* A feed that is silent for this long has missed several heartbeats. */
enum { HTTP_SILENCE_SECONDS = 15 };

typedef struct Http Http;
typedef struct HttpCall HttpCall;

/* Borrows `address`. */
Http *http_create(const Address *address);
/* Abandons and frees its calls too. */
void http_destroy(Http *http);

/* Starts a request for a route such as "api/state". `query` (parameters beyond the address's) and
 * `body` may be NULL. */
HttpCall *http_begin(Http *http, const char *method, const char *route, const char *query,
                     const char *body);
/* Moves every call along, first waiting up to `ms` for news, or for `events` (as poll() takes them:
 * POLLIN or 0) on `descriptor`, which may be -1. Says whether that descriptor has anything to tell.
 */
bool http_wait(Http *http, int ms, int descriptor, short events);

/* Whether any of the request has left. */
bool http_is_sent(const HttpCall *call);
bool http_is_done(const HttpCall *call);
/* 0 until there is an answer. */
int http_status(const HttpCall *call);
/* Whether bytes have come since this was last asked. */
bool http_has_grown(HttpCall *call);
/* Whether the server has answered with success, though more may be on its way. */
bool http_is_accepted(const HttpCall *call);
/* The next whole line of an accepted call, without its end, or NULL. It lasts until the next use of
 * the call or of http_wait(). */
const char *http_next_line(HttpCall *call);

/* The JSON that a finished call brought, for the caller to delete. Else NULL, with the server's
 * refusal or what went wrong on the way. */
cJSON *http_result(const HttpCall *call, Error *error);

/* One whole request. A GET that the server leaves unanswered is given up; others may be queued. */
cJSON *http_request(const Address *address, const char *method, const char *route,
                    const char *query, const char *body, Error *error);
