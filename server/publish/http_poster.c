#include "server/publish/http_poster.h"

#include <assert.h>
#include <curl/curl.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/memory.h"

enum { TIMER_MS = 100, TIMEOUT_SECONDS = 4 };
/* These connections use file descriptors that the network thread leaves spare. */
enum { MAX_CONNECTIONS = 16 };

struct HttpPoster {
    Mailbox *mailbox;
    CURLM *multi;
    struct curl_slist *headers;
    uv_thread_t thread;
    List in_flight;
    atomic_bool stopping;
    _Atomic(Callback *) timer;

    uv_mutex_t lock;
    List waiting; /* Requests that have not been started. `lock` guards only this list. */
};

static size_t discard(const char *bytes, size_t size, size_t count, void *user) {
    (void)bytes, (void)user;
    return size * count;
}

static void start_transfer(HttpPoster *poster, Post *post) {
    CURL *easy = post->transfer = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, post->url.data);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, post->body.data);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)post->body.size);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, poster->headers);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    /* Without this, libcurl sends even loopback requests through $http_proxy. */
    curl_easy_setopt(easy, CURLOPT_PROXY, "");
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, post);
    curl_multi_add_handle(poster->multi, easy);
    list_append(&poster->in_flight, &post->link);
}

static Post *take_waiting(HttpPoster *poster) {
    uv_mutex_lock(&poster->lock);
    Link *link = list_take(&poster->waiting);
    uv_mutex_unlock(&poster->lock);
    return link ? CONTAINER_OF(link, Post, link) : NULL;
}

static void end_transfer(HttpPoster *poster, Post *post) {
    list_remove(&poster->in_flight, &post->link);
    curl_multi_remove_handle(poster->multi, post->transfer);
    curl_easy_cleanup(post->transfer);
}

static void report_finished(HttpPoster *poster) {
    int left;
    for (const CURLMsg *message; (message = curl_multi_info_read(poster->multi, &left));) {
        char *owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &owner);
        Post *post = (Post *)(void *)owner;
        curl_easy_getinfo(message->easy_handle, CURLINFO_RESPONSE_CODE, &post->status);
        post->failure = curl_easy_strerror(message->data.result);
        end_transfer(poster, post);
        mailbox_post(poster->mailbox, &post->done);
    }
}

static void run(void *argument) {
    HttpPoster *poster = argument;
    uint64_t timer_ns = 0;
    while (!poster->stopping) {
        for (Post *post; (post = take_waiting(poster));) start_transfer(poster, post);
        int running;
        curl_multi_perform(poster->multi, &running);
        report_finished(poster);
        uint64_t now_ns = clock_now_ns();
        if (now_ns >= timer_ns) {
            Callback *callback = atomic_exchange(&poster->timer, NULL);
            if (callback) mailbox_post(poster->mailbox, callback);
            timer_ns = now_ns + TIMER_MS * NS_PER_MS;
        }
        curl_multi_poll(poster->multi, NULL, 0, (int)((timer_ns - now_ns) / NS_PER_MS) + 1, NULL);
    }
}

static void destroy(HttpPoster *poster) {
    LIST_EACH(link, &poster->in_flight) end_transfer(poster, CONTAINER_OF(link, Post, link));
    curl_multi_cleanup(poster->multi);
    curl_slist_free_all(poster->headers);
    curl_global_cleanup();
    uv_mutex_destroy(&poster->lock);
    free(poster);
}

static struct curl_slist *make_headers(const Token *token) {
    char bearer[sizeof "Authorization: Bearer " + TOKEN_SIZE];
    snprintf(bearer, sizeof bearer, "Authorization: Bearer %s", token->text);
    struct curl_slist *headers = curl_slist_append(NULL, bearer);
    headers = curl_slist_append(headers, "Content-Type: application/json");
    return curl_slist_append(headers, "Expect:");
}

HttpPoster *http_poster_start(Mailbox *mailbox, const Token *token, Error *error) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    HttpPoster *poster = NEW(HttpPoster);
    poster->mailbox = mailbox;
    poster->multi = curl_multi_init();
    poster->headers = make_headers(token);
    uv_mutex_init(&poster->lock);
    /* By default, libcurl keeps idle connections only in proportion to its current transfers. */
    curl_multi_setopt(poster->multi, CURLMOPT_MAXCONNECTS, (long)MAX_CONNECTIONS);
    curl_multi_setopt(poster->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS, (long)MAX_CONNECTIONS);
    if (poster->multi && uv_thread_create(&poster->thread, run, poster) == 0) return poster;
    destroy(poster);
    error_set(error, ERROR_UNAVAILABLE, "libcurl could not start");
    return NULL;
}

void http_poster_send(HttpPoster *poster, Post *post) {
    assert(!poster->stopping && post->done.run);
    uv_mutex_lock(&poster->lock);
    list_append(&poster->waiting, &post->link);
    uv_mutex_unlock(&poster->lock);
    curl_multi_wakeup(poster->multi);
}

void http_poster_set_timer(HttpPoster *poster, Callback *callback) { poster->timer = callback; }

void http_poster_stop(HttpPoster *poster) {
    poster->stopping = true;
    curl_multi_wakeup(poster->multi);
    uv_thread_join(&poster->thread);
    destroy(poster);
}
