#include "fast_forward.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/clock.h"
#include "lib/http.h"
#include "progress.h"

enum { PAUSE_AGAIN_MS = 500 };

typedef struct {
    Http *http;
    HttpCall *command, *feed, *pause;
    uint64_t next_pause_ns;
    Progress progress;
    int signals; /* -1 once one has come. */
    sigset_t old_mask;
} Wait;

static void catch_signals(Wait *wait) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &set, &wait->old_mask);
    wait->signals = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

static void release_signals(Wait *wait) {
    if (wait->signals < 0) return;
    struct signalfd_siginfo taken;
    while (read(wait->signals, &taken, sizeof taken) > 0) continue;
    close(wait->signals);
    wait->signals = -1;
    pthread_sigmask(SIG_SETMASK, &wait->old_mask, NULL);
}

static void show_progress(Wait *wait) {
    for (const char *line; wait->feed && (line = http_next_line(wait->feed));) {
        Error unused;
        cJSON *state = json_parse(line, strlen(line), &unused);
        if (json_get(state, "tick"))
            progress_show(&wait->progress, json_get_number(state, "tick", 0),
                          json_get_number(state, "t", 0));
        cJSON_Delete(state);
    }
}

/* A pause may overtake the command that it is meant for, so it is repeated until that one ends. */
static bool cancel(Wait *wait, Error *error) {
    if (!http_is_sent(wait->command))
        return error_set(error, ERROR_CANCELLED, "interrupted before anything was sent");
    if (wait->pause && !http_is_done(wait->pause)) return true;
    if (wait->pause && !http_is_accepted(wait->pause)) {
        cJSON_Delete(http_result(wait->pause, error));
        return error_prefix(error, "could not cancel, so the table may go on: ");
    }
    if (clock_now_ns() < wait->next_pause_ns) return true;
    wait->next_pause_ns = clock_now_ns() + PAUSE_AGAIN_MS * NS_PER_MS;
    wait->pause = http_begin(wait->http, "POST", "api/command", NULL, "{\"cmd\":\"pause\"}");
    return true;
}

static cJSON *await_reply(Wait *wait, Error *error) {
    bool interrupted = false;
    while (!http_is_done(wait->command)) {
        if (interrupted && !cancel(wait, error)) return NULL;
        if (http_wait(wait->http, PAUSE_AGAIN_MS, wait->signals, POLLIN)) {
            interrupted = true;
            release_signals(wait);
        }
        show_progress(wait);
    }
    cJSON *reply = http_result(wait->command, error);
    if (!reply || !interrupted) return reply;
    cJSON_Delete(reply);
    error_set(error, ERROR_CANCELLED, "interrupted, but the table had already got there");
    return NULL;
}

cJSON *fast_forward_request(const Address *address, const cJSON *command, Error *error) {
    Wait wait = {0};
    if (progress_is_wanted()) {
        cJSON *state = http_request(address, "GET", "api/state", "balls=none", NULL, error);
        if (!state) return NULL;
        wait.progress = progress_begin(command, json_get_number(state, "tick", 0),
                                       json_get_number(state, "t", 0));
        cJSON_Delete(state);
    }
    catch_signals(&wait);
    wait.http = http_create(address);
    Buffer text = {0};
    json_write(&text, command);
    wait.command = http_begin(wait.http, "POST", "api/command", NULL, text.data);
    buffer_free(&text);
    if (wait.progress.wanted)
        wait.feed = http_begin(wait.http, "GET", "api/feed", "types=state&balls=none&hz=10", NULL);

    cJSON *reply = await_reply(&wait, error);
    progress_wipe(&wait.progress);
    release_signals(&wait);
    http_destroy(wait.http);
    return reply;
}
