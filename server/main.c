/* caromd: connects the parts, waits for a signal, and takes them apart again. */
#include <signal.h>
#include <unistd.h>

#include "base/entropy.h"
#include "base/flags.h"
#include "links.h"
#include "net/network.h"
#include "scene/scene_file.h"

static const char USAGE[] =
    "Usage: caromd [FLAG]...\n\n"
    "Runs an exact ball simulation, and serves its page and its feed on one port.\n\n"
    "  caromd                              The classic scene, at http://127.0.0.1:8642/\n"
    "  caromd --scene gas --set n=5000     A larger gas\n";

static Table *open_table(const Config *config, Error *error) {
    Scene scene;
    if (!scene_open(config->scene, config->set, &scene, error)) return NULL;
    Table *table =
        table_create(&scene, entropy_u32(), (uint32_t)config->max_balls, !config->paused, error);
    if (!table) error_prefix(error, "%s: ", config->scene);
    scene_clear(&scene);
    return table;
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

static bool serve_until_signal(Site *site, const Listener *listener, Error *error) {
    Access access = site->access; /* The site is about to become another thread's. */
    Network *network = network_start(site, listener, error);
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
    links_announce(site->services, &access, listener);
    uv_run(&loop, UV_RUN_DEFAULT);

    log_event(site->services->log, LOG_INFO, "stopping", "shutting down");
    network_stop(network);
    uv_walk(&loop, close_handle, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) signal(SIGNALS[i], SIG_IGN);
    return true;
}

static bool serve(const Config *config, Error *error) {
    Listener listener;
    if (!listener_open(&listener, config->host, (int)config->port, error)) return false;
    Site site = {.loopback = listener.loopback};
    bool has_access = access_open(&site.access, config, listener.loopback, error);
    Table *table = has_access ? open_table(config, error) : NULL;
    if (!table) {
        close(listener.socket);
        return false;
    }
    Mailbox mailbox;
    mailbox_init(&mailbox);
    Services services = {config, log_create(stderr, clock_now_ns), pool_create(), &mailbox};
    site.services = site.tables.services = &services;
    tables_add(&site.tables, "main", table);
    bool ok = serve_until_signal(&site, &listener, error);

    tables_close(&site.tables);
    pool_destroy(services.pool);
    mailbox_open_all(&mailbox);
    mailbox_destroy(&mailbox);
    log_destroy(services.log);
    return ok;
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    Config config;
    Error error;
    ConfigResult result = config_read(argv + (argc > 0), &config, &error);
    int status = EXIT_SUCCESS;
    if (result == CONFIG_BAD_FLAGS) {
        fprintf(stderr, "caromd: %s\nTry caromd --help.\n", error.message);
        status = EXIT_USAGE;
    } else if (config.help) {
        puts(USAGE);
        config_print_flags(stdout);
    } else if (config.version) {
        puts("caromd " CAROM_VERSION);
    } else if (result == CONFIG_BAD_FILE || !serve(&config, &error)) {
        fprintf(stderr, "caromd: %s\n", error.message);
        status = EXIT_FAILURE;
    }
    config_free(&config);
    return status;
}
