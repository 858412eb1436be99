/* caromd: connects the parts, waits for a signal, and takes them apart again. */
#include <signal.h>

#include "base/flags.h"
#include "server/net/network.h"
#include "server/notify.h"
#include "server/publish/publisher.h"
#include "server/startup.h"

static const char USAGE[] =
    "Usage: caromd [FLAG]...\n\n"
    "Runs an exact ball simulation, and serves its page and its feed on one port.\n\n"
    "Examples:\n"
    "  caromd                              The classic scene, at http://127.0.0.1:8642/\n"
    "  caromd --scene gas --set n=5000     A larger gas\n"
    "  caromd --replay day.jsonl --loop    Play a recording, again and again\n\n"
    "Flags:";

static void on_signal(uv_signal_t *handle, int signal) {
    if (signal == SIGHUP) {
        network_reload(handle->loop->data);
    } else {
        uv_stop(handle->loop);
    }
}

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    uv_close(handle, NULL);
}

static bool serve_until_signal(Server *server, const Listener *listener, Error *error) {
    Access access = server->access; /* The network thread is about to take over `server`. */
    Network *network = network_start(server, listener, error);
    if (!network) return false;
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    uv_signal_t handles[COUNT_OF(SIGNALS)];
    uv_loop_t loop;
    uv_loop_init(&loop);
    loop.data = network;
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_signal_init(&loop, &handles[i]);
        uv_signal_start(&handles[i], on_signal, SIGNALS[i]);
    }
    notify_listening(server->services, &access, listener);
    Watchdog watchdog;
    notify_ready(&watchdog, server->services, &loop);
    uv_run(&loop, UV_RUN_DEFAULT);

    notify_stopping(&watchdog);
    log_event(server->services->log, LOG_INFO, "stopping", "shutting down");
    network_stop(network);
    uv_walk(&loop, close_handle, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) signal(SIGNALS[i], SIG_IGN);
    return true;
}

static bool serve_tables(Services services, Startup *startup, const Listener *listener,
                         Error *error) {
    Server server = {.services = &services,
                     .listener = listener,
                     .loopback = listener->loopback,
                     .tables = {.services = &services}};
    if (!access_open(&server.access, services.config, listener->loopback, error)) return false;
    Mailbox mailbox;
    Usage usage = {0};
    Budget budget;
    budget_init(&budget, services.config->max_memory_bytes);
    services.budget = &budget;
    mailbox_init(&mailbox);
    services.mailbox = &mailbox;
    services.usage = &usage;
    services.commit_thread = commit_thread_start(services.journal, services.config, services.log);
    services.workers = workers_create();
    services.background = workers_create_background();
    startup_launch(startup, &server.tables);
    Publisher *publisher = NULL;
    bool ok = true;
    if (services.config->publish) {
        publisher = publisher_start(&server.tables, error);
        ok = publisher != NULL;
    }
    if (ok) ok = serve_until_signal(&server, listener, error);

    publisher_stop(publisher);
    tables_close(&server.tables);
    workers_destroy(services.workers);
    workers_destroy(services.background);
    mailbox_run_all(&mailbox);
    mailbox_destroy(&mailbox);
    commit_thread_stop(services.commit_thread);
    return ok;
}

static bool serve(const Config *config, Log *log, Error *error) {
    Listener listener;
    if (!listener_open(&listener, config->host, (int)config->port, error)) return false;
    Journal *journal = journal_open(config->data_dir, error);
    Startup startup = {0};
    Services services = {.config = config, .log = log, .journal = journal};
    bool ok = journal && startup_load(&startup, journal, config, log, error);
    if (ok) ok = serve_tables(services, &startup, &listener, error);
    startup_clear(&startup);
    journal_close(journal);
    return ok;
}

static int report_failure(Log *log, const Error *error) {
    log_event(log, LOG_ERROR, "failed", "%s", error->message);
    return EXIT_FAILURE;
}

/* Does what the settings ask for, and returns the exit status. */
static int run(ConfigResult result, const Config *config, Log *log, Error *error) {
    if (result == CONFIG_BAD_FLAGS) {
        log_event(log, LOG_ERROR, "usage", "%s (see caromd --help)", error->message);
        return EXIT_USAGE;
    }
    if (config->help) {
        puts(USAGE);
        config_print_flags(stdout);
    } else if (config->version) {
        puts("caromd " CAROM_VERSION);
    } else if (result == CONFIG_BAD_FILE) {
        return report_failure(log, error);
    } else if (config->check) {
        if (!startup_check(config, log, error)) return report_failure(log, error);
        puts("ok: caromd can start with these settings");
    } else {
        if (!serve(config, log, error)) return report_failure(log, error);
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    /* A write beyond the limit on file size should fail like any other, not end the process. */
    signal(SIGXFSZ, SIG_IGN);
    Config config;
    Error error;
    char **arguments = argv + (argc > 0);
    ConfigResult result = config_read(arguments, &config, &error);
    Log *log = log_create(stderr, config_logs_json(&config, arguments) ? LOG_JSON : LOG_TEXT,
                          clock_now_ns);
    int status = run(result, &config, log, &error);
    log_destroy(log);
    config_free(&config);
    return status;
}
