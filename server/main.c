/* caromd: loads the tables, connects the parts, waits for a signal, and takes them apart again. */

#include <inttypes.h>
#include <signal.h>

#include "base/entropy.h"
#include "base/flags.h"
#include "journal/cursor.h"
#include "scene/scene_file.h"
#include "server/net/network.h"
#include "server/notify.h"
#include "server/publish/publisher.h"
#include "server/table/journal_writer.h"
#include "server/table/live_source.h"
#include "server/table/recorded_source.h"

static const char USAGE[] =
    "Usage: caromd [FLAG]...\n\n"
    "Runs an exact ball simulation, and serves its page and its feed on one port.\n\n"
    "Examples:\n"
    "  caromd                              The classic scene, at http://127.0.0.1:8642/\n"
    "  caromd --scene gas --set n=5000     A larger gas\n"
    "  caromd --replay day.jsonl --loop    Play a recording, again and again\n\n"
    "Flags:";

/* What the server starts with: a recording, the tables in the journal, or the configured scene. */
typedef struct {
    TableRecord *records;
    Table **tables;
    size_t count;
    /* With --replay, this replaces the tables. It must outlive the workers. */
    LoadedRecording *recording;
    Source *replay; /* It plays `recording`. */
} Startup;

static Table *create_from_scene(const Config *config, Share *memory, Log *log, Error *error) {
    Scene scene;
    if (!scene_open(config->scene, config->set, &scene, error)) return NULL;
    Error warning;
    if (scene_file_warning(config->scene, &scene, &warning)) {
        log_event(log, LOG_WARNING, "scene", "%s", warning.message);
    }
    Table *table = NULL;
    if (footprint_claim_new_table(&(Claim){.share = memory}, &scene, config->max_balls, error)) {
        table = table_create(&scene, entropy_u32(), (uint32_t)config->max_balls, !config->paused,
                             error);
    }
    if (!table) error_prefix(error, "%s: ", config->scene);
    scene_clear(&scene);
    return table;
}

static bool create_main_table(Startup *startup, Journal *journal, const Config *config, Log *log,
                              Error *error) {
    startup->count = 1;
    startup->records = NEW(TableRecord);
    Budget budget;
    budget_init(&budget, config->max_memory_bytes);
    startup->tables[0] = create_from_scene(config, &budget.tables, log, error);
    return startup->tables[0] && journal_accept(journal, error) &&
           journal_add(journal, "main", startup->tables[0], clock_utc_ms(clock_now_ns()),
                       startup->records, error);
}

static bool read_speed(const Config *config, double *tick_hz, Error *error) {
    Scene keys = {0};
    bool ok = !config->set || (scene_read(config->set, &keys, error) &&
                               recorded_source_read_speed(&keys, tick_hz, error));
    scene_clear(&keys);
    return ok || error_prefix(error, "--set: ");
}

static bool load_replay(Startup *startup, const Config *config, Log *log, Error *error) {
    double tick_hz = 0;
    if (!read_speed(config, &tick_hz, error)) return false;
    LoadedRecording *recording = startup->recording =
        loaded_recording_read(config->replay, log, error);
    if (!recording) return false;
    startup->replay = recorded_source_create(recording, !config->paused, tick_hz, error);
    if (!startup->replay) return false;
    log_event(log, LOG_INFO, "replay", "playing seq %" PRIu64 " to %" PRIu64 ", with %zu gap%s",
              loaded_recording_first(recording), loaded_recording_last(recording),
              recording->count - 1, recording->count == 2 ? "" : "s");
    return true;
}

/* This budget only tests that the tables fit. Each makes its real claim when it is launched. */
static bool restore_tables(Startup *startup, Journal *journal, const Config *config, Error *error) {
    Budget budget;
    budget_init(&budget, config->max_memory_bytes);
    for (size_t i = 0; i < startup->count; i++) {
        Claim claim = {.share = &budget.tables};
        Table *table = startup->tables[i] = cursor_recover(
            journal, &startup->records[i], (SceneCheck){footprint_claim_table, &claim}, error);
        if (!table) return false;
        table->max_balls = (uint32_t)config->max_balls;
        claim_set(&claim, footprint_of_table(&table->setup->scene));
    }
    return true;
}

/* If it refuses the journal, it has not written to it. Call startup_clear() whatever the result. */
static bool startup_load(Startup *startup, Journal *journal, const Config *config, Log *log,
                         Error *error) {
    *startup = (Startup){0};
    if (config->replay)
        return load_replay(startup, config, log, error) && journal_accept(journal, error);
    bool listed = journal_list(journal, &startup->records, &startup->count, error);
    startup->tables = memory_zeroed(startup->count, sizeof(Table *));
    if (!listed) return false;
    if (startup->count == 0) return create_main_table(startup, journal, config, log, error);

    if (!restore_tables(startup, journal, config, error)) return false;
    log_event(log, LOG_INFO, "restored",
              "brought back %zu table%s from %s, main at seq %" PRIu64
              "; --scene, --set and --paused do not apply",
              startup->count, startup->count == 1 ? "" : "s", config->data_dir,
              startup->tables[0]->status.seq);
    if (!journal_accept(journal, error)) return false;
    if (!journal_may_be_behind(journal)) return true;
    log_event(log, LOG_WARNING, "restored",
              "the journal had no count of its commits beside it, so it may lack the latest; every "
              "table has a new history id");
    /* The records are listed again to get the new history ids. */
    free(startup->records);
    size_t count;
    return journal_list(journal, &startup->records, &count, error);
}

/* Passes the ownership of the tables to `tables`, which starts them. */
static void startup_launch(Startup *startup, Tables *tables) {
    if (startup->replay) tables_add(tables, startup->replay);
    startup->replay = NULL;
    for (size_t i = 0; i < startup->count; i++)
        tables_add(tables, live_source_create(&startup->records[i], startup->tables[i]));
    startup->count = 0;
}

static void startup_clear(Startup *startup) {
    for (size_t i = 0; i < startup->count; i++) table_destroy(startup->tables[i]);
    if (startup->replay) startup->replay->kind->destroy(startup->replay);
    loaded_recording_destroy(startup->recording);
    free(startup->tables);
    free(startup->records);
    *startup = (Startup){0};
}

/* Builds the scene, or reads the recordings, as a first start does. */
static bool check_tables(const Config *config, Log *log, Error *error) {
    Journal *journal = journal_open(NULL, error);
    Startup startup = {0};
    bool ok = journal && startup_load(&startup, journal, config, log, error);
    startup_clear(&startup);
    journal_close(journal);
    return ok;
}

/* Fails with the error that start-up would give. It takes no port and no lock, and writes no file,
 * so it is safe beside a running server. For that reason it reads only the header of a journal. */
static bool startup_check(const Config *config, Log *log, Error *error) {
    bool loopback = false;
    Token token;
    return listener_check(config->host, (int)config->port, &loopback, error) &&
           (!config->data_dir || journal_check(config->data_dir, error)) &&
           check_tables(config, log, error) && access_check(config, loopback, error) &&
           tls_check(config, error) &&
           (!config->publish || token_read_file(config->publish_token_file, &token, error));
}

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
