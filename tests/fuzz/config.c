/* The server's settings: a line of flags, then a configuration file. */
#include "server/runtime/config.h"

#include <string.h>

#include "fuzz.h"
#include "scene/scene.h"

enum { MAX_FLAGS = 16 };

static void configure(char **arguments) {
    Config config;
    Error error = {0};
    if (fuzz_accepted(config_read(arguments, &config, &error) == CONFIG_OK, &error)) {
        REQUIRE(config.port <= UINT16_MAX && config.host[0] && config.scene[0], "a bad setting");
        Scene scene;
        if (config.set && fuzz_accepted(scene_read(config.set, &scene, &error), &error))
            scene_clear(&scene);
    }
    config_logs_json(&config, arguments);
    config_free(&config);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input = {data, size};
    char *flags = size > 0 && data[0] == '-' ? input_line(&input, NULL) : memory_copy("", 0);
    char *arguments[MAX_FLAGS + 1] = {"--config", (char *)fuzz_file(input.at, input.left)};
    bool names_a_file = strstr(flags, "--config"); /* It could be any on this machine. */
    char *rest = flags;
    for (int i = 2; i < MAX_FLAGS && rest && *rest; i++) arguments[i] = strsep(&rest, " ");
    if (!names_a_file) configure(input.left > 0 ? arguments : arguments + 2);
    free(flags);
    return 0;
}
