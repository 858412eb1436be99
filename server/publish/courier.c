#include "publish/courier.h"

#include <curl/curl.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/memory.h"

enum { REMINDER_MS = 100, PATIENCE_SECONDS = 4 };
/* They come out of the descriptors that the network leaves spare. */
enum { COURIER_CONNECTIONS = 16 };

struct Courier {
    Mailbox *mailbox;
    CURLM *multi;
    struct curl_slist *headers;
    uv_thread_t thread;
    List travelling;
    atomic_bool stopping;
    _Atomic(Letter *) reminder;

    uv_mutex_t lock;
    List waiting;
};

static size_t discard(const char *bytes, size_t size, size_t count, void *user) {
    (void)bytes, (void)user;
    return size * count;
}

static void dispatch(Courier *courier, Parcel *parcel) {
    CURL *easy = parcel->transfer = curl_easy_init();
    curl_easy_setopt(easy, CURLOPT_URL, parcel->url.data);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, parcel->body.data);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)parcel->body.size);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, courier->headers);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_PROXY, ""); /* Else even loopback goes through $http_proxy. */
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, parcel);
    curl_multi_add_handle(courier->multi, easy);
    list_append(&courier->travelling, &parcel->link);
}

static Parcel *take_waiting(Courier *courier) {
    uv_mutex_lock(&courier->lock);
    Link *link = list_take(&courier->waiting);
    uv_mutex_unlock(&courier->lock);
    return link ? CONTAINER_OF(link, Parcel, link) : NULL;
}

static void recall(Courier *courier, Parcel *parcel) {
    list_remove(&courier->travelling, &parcel->link);
    curl_multi_remove_handle(courier->multi, parcel->transfer);
    curl_easy_cleanup(parcel->transfer);
}

static void return_finished(Courier *courier) {
    int left;
    for (const CURLMsg *news; (news = curl_multi_info_read(courier->multi, &left));) {
        char *owner;
        curl_easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &owner);
        Parcel *parcel = (Parcel *)(void *)owner;
        curl_easy_getinfo(news->easy_handle, CURLINFO_RESPONSE_CODE, &parcel->status);
        parcel->fault = curl_easy_strerror(news->data.result);
        recall(courier, parcel);
        mailbox_post(courier->mailbox, &parcel->returned);
    }
}

static void run(void *argument) {
    Courier *courier = argument;
    uint64_t remind_ns = 0;
    while (!courier->stopping) {
        for (Parcel *parcel; (parcel = take_waiting(courier));) dispatch(courier, parcel);
        int running;
        curl_multi_perform(courier->multi, &running);
        return_finished(courier);
        uint64_t now_ns = clock_now_ns();
        if (now_ns >= remind_ns) {
            Letter *letter = atomic_exchange(&courier->reminder, NULL);
            if (letter) mailbox_post(courier->mailbox, letter);
            remind_ns = now_ns + REMINDER_MS * NS_PER_MS;
        }
        curl_multi_poll(courier->multi, NULL, 0, (int)((remind_ns - now_ns) / NS_PER_MS) + 1, NULL);
    }
}

static void destroy(Courier *courier) {
    LIST_EACH(link, &courier->travelling) recall(courier, CONTAINER_OF(link, Parcel, link));
    curl_multi_cleanup(courier->multi);
    curl_slist_free_all(courier->headers);
    curl_global_cleanup();
    uv_mutex_destroy(&courier->lock);
    free(courier);
}

static struct curl_slist *make_headers(const Token *token) {
    char bearer[sizeof "Authorization: Bearer " + TOKEN_SIZE];
    snprintf(bearer, sizeof bearer, "Authorization: Bearer %s", token->text);
    struct curl_slist *headers = curl_slist_append(NULL, bearer);
    headers = curl_slist_append(headers, "Content-Type: application/json");
    return curl_slist_append(headers, "Expect:");
}

Courier *courier_start(Mailbox *mailbox, const Token *token, Error *error) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    Courier *courier = NEW(Courier);
    courier->mailbox = mailbox;
    courier->multi = curl_multi_init();
    courier->headers = make_headers(token);
    uv_mutex_init(&courier->lock);
    /* By default it keeps idle connections only in proportion to the transfers of the moment. */
    if (curl_multi_setopt(courier->multi, CURLMOPT_MAXCONNECTS, (long)COURIER_CONNECTIONS) == 0 &&
        curl_multi_setopt(courier->multi, CURLMOPT_MAX_TOTAL_CONNECTIONS,
                          (long)COURIER_CONNECTIONS) == 0 &&
        uv_thread_create(&courier->thread, run, courier) == 0) {
        return courier;
    }
    destroy(courier);
    error_set(error, ERROR_UNAVAILABLE, "libcurl could not start");
    return NULL;
}

void courier_send(Courier *courier, Parcel *parcel) {
    uv_mutex_lock(&courier->lock);
    list_append(&courier->waiting, &parcel->link);
    uv_mutex_unlock(&courier->lock);
    curl_multi_wakeup(courier->multi);
}

void courier_remind(Courier *courier, Letter *letter) { courier->reminder = letter; }

void courier_stop(Courier *courier) {
    courier->stopping = true;
    curl_multi_wakeup(courier->multi);
    uv_thread_join(&courier->thread);
    destroy(courier);
}
