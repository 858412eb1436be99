/* For integration tests: opens the clients' WebSocket once, and prints the first message, or else
 * why there was none. */
#include "base/flags.h"
#include "base/memory.h"
#include "lib/address.h"
#include "lib/connection.h"

typedef struct {
    Connection *connection;
    bool ended, greeted;
} Probe;

static void end(Probe *probe, FILE *out, const char *text) {
    if (probe->ended) return;
    fprintf(out, "%s\n", text);
    probe->ended = true;
    probe->greeted = out == stdout;
    connection_stop(probe->connection);
}

static void on_message(void *user, const char *text, size_t size) {
    (void)size;
    end(user, stdout, text);
}

static void on_lost(void *user, const Error *reason) { end(user, stderr, reason->message); }

static bool read_address(char **arguments, Address *address, Error *error) {
    static const Flag FLAGS[] = {ADDRESS_FLAGS};
    FlagReader reader = {.flags = FLAGS, .count = COUNT_OF(FLAGS), .rest = arguments};
    const char *values[ADDRESS_FLAG_COUNT] = {0}, *value;
    for (int flag; (flag = flags_next(&reader, &value, error)) != FLAG_END;) {
        if (flag < 0) return error_invalid(error, "", "only the address's flags are taken");
        values[flag] = value;
    }
    return address_resolve(values, arguments, address, error);
}

int main(int argc, char **argv) {
    Probe probe = {0};
    ConnectionDef def = {
        .silence_ms = 30000, .on_message = on_message, .on_lost = on_lost, .user = &probe};
    Error error;
    if (read_address(argv + (argc > 0), &def.address, &error))
        probe.connection = connection_create(&def, &error);
    if (!probe.connection) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_USAGE;
    }
    connection_run(probe.connection);
    connection_destroy(probe.connection);
    return probe.greeted ? EXIT_SUCCESS : EXIT_FAILURE;
}
