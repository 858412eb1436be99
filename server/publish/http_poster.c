#include "server/publish/http_poster.h"

#include <curl/curl.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/memory.h"

enum { REMINDER_MS = 100, PATIENCE_SECONDS = 4 };
/* They come out of the descriptors that the network leaves spare. */
enum { COURIER_CONNECTIONS = 16 };

struct HttpPoster {
    Mailbox *mailbox;
    CURLM *multi;
    struct curl_slist *headers;
    uv_thread_t thread;
    List travelling;
    atomic_bool stopping;
    _Atomic(Callback *) reminder;

    uv_mutex_t lock;
    List waiting;
};

static size_t discard(const char *bytes, size_t size, size_t count, void *user) {
    (void)bytes, (void)user;
    return size * count;
}

static void dispatch(HttpPoster *poster, Post *post) {
    CURL *easy = post->transfer = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, post->url.data);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, post->body.data);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)post->body.size);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, poster->headers);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_PROXY, ""); /* Else even loopback goes through $http_proxy. */
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, post);
    curl_multi_add_handle(poster->multi, easy);
    list_append(&poster->travelling, &post->link);
}

static Post *take_waiting(HttpPoster *poster) {
    uv_mutex_lock(&poster->lock);
    Link *link = list_take(&poster->waiting);
    uv_mutex_unlock(&poster->lock);
    return link ? CONTAINER_OF(link, Post, link) : NULL;
}

static void recall(HttpPoster *poster, Post *post) {
    list_remove(&poster->travelling, &post->link);
    curl_multi_remove_handle(poster->multi, post->transfer);
    curl_easy_cleanup(post->transfer);
}

static void return_finished(HttpPoster *poster) {
    int left;
    for (const CURLMsg *news; (news = curl_multi_info_read(poster->multi, &left));) {
        char *owner;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &owner);
        Post *post = (Post *)(void *)owner;
        curl_easy_getinfo(news->easy_handle, CURLINFO_RESPONSE_CODE, &post->status);
        post->fault = curl_easy_strerror(news->data.result);
        recall(poster, post);
        mailbox_post(poster->mailbox, &post->returned);
    }
}

static void run(void *argument) {
    HttpPoster *poster = argument;
    uint64_t remind_ns = 0;
    while (!poster->stopping) {
        for (Post *post; (post = take_waiting(poster));) dispatch(poster, post);
        int running;
        curl_multi_perform(poster->multi, &running);
        return_finished(poster);
        uint64_t now_ns = clock_now_ns();
        if (now_ns >= remind_ns) {
            Callback *callback = atomic_exchange(&poster->reminder, NULL);
            if (callback) mailbox_post(poster->mailbox, callback);
            remind_ns = now_ns + REMINDER_MS * NS_PER_MS;
        }
        curl_multi_poll(poster->multi, NULL, 0, (int)((remind_ns - now_ns) / NS_PER_MS) + 1, NULL);
    }
}

static void destroy(HttpPoster *poster) {
    LIST_EACH(link, &poster->travelling) recall(poster, CONTAINER_OF(link, Post, link));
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
    /* By default it keeps idle connections only in proportion to the transfers of the moment. */
    if (curl_multi_setopt(poster->multi, CURLMOPT_MAXCONNECTS, (long)COURIER_CONNECTIONS) == 0 &&
        curl_multi_setopt(poster->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS,
                          (long)COURIER_CONNECTIONS) == 0 &&
        uv_thread_create(&poster->thread, run, poster) == 0) {
        return poster;
    }
    destroy(poster);
    error_set(error, ERROR_UNAVAILABLE, "libcurl could not start");
    return NULL;
}

void http_poster_send(HttpPoster *poster, Post *post) {
    uv_mutex_lock(&poster->lock);
    list_append(&poster->waiting, &post->link);
    uv_mutex_unlock(&poster->lock);
    curl_multi_wakeup(poster->multi);
}

void http_poster_remind(HttpPoster *poster, Callback *callback) { poster->reminder = callback; }

void http_poster_stop(HttpPoster *poster) {
    poster->stopping = true;
    curl_multi_wakeup(poster->multi);
    uv_thread_join(&poster->thread);
    destroy(poster);
}
