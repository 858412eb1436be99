#include "server/check.h"

#include "server/net/listener.h"
#include "server/net/tls.h"
#include "server/runtime/access.h"
#include "server/startup.h"

/* Builds the scene, or reads the recordings, as a first start does. */
static bool check_tables(const Config *config, Log *log, Error *error) {
    Journal *journal = journal_open(NULL, error);
    Startup startup = {0};
    bool ok = journal && startup_load(&startup, journal, config, log, error);
    startup_clear(&startup);
    journal_close(journal);
    return ok;
}

static bool check_publishing(const Config *config, Error *error) {
    Token token;
    return !config->publish || token_read_file(config->publish_token_file, &token, error);
}

bool check_settings(const Config *config, Log *log, Error *error) {
    bool loopback = false;
    return listener_check(config->host, (int)config->port, &loopback, error) &&
           (!config->data_dir || journal_check(config->data_dir, error)) &&
           check_tables(config, log, error) && access_check(config, loopback, error) &&
           tls_check(config, error) && check_publishing(config, error);
}
