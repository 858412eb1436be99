#include "base/flags.h"

#include <ctype.h>
#include <string.h>

#include "base/suggest.h"

static bool is_flag(const char *argument) {
    return argument[0] == '-' && (argument[1] == '-' || isalpha((unsigned char)argument[1]));
}

static bool take_value(FlagReader *reader, const Flag *flag, const char *equals, const char **value,
                       Error *error) {
    *value = equals ? equals + 1 : "";
    if (!flag->value) return !equals || error_invalid(error, "", "%s takes no value", flag->name);
    if (equals) return true;
    if (!*reader->rest || is_flag(*reader->rest)) {
        return error_invalid(error, "", "%s needs a value: %s %s", flag->name, flag->name,
                             flag->value);
    }
    *value = *reader->rest++;
    return true;
}

int flags_next(FlagReader *reader, const char **value, Error *error) {
    if (!reader->only_words && *reader->rest && strcmp(*reader->rest, "--") == 0) {
        reader->only_words = true;
        reader->rest++;
    }
    if (!*reader->rest) return FLAG_END;
    const char *argument = *reader->rest++;
    *value = argument;
    if (reader->only_words || !is_flag(argument)) return FLAG_WORD;
    if (strcmp(argument, "-h") == 0) argument = "--help";

    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument, "="), argument);
    Names names = {reader->flags, reader->count, sizeof(Flag)};
    int index = names_find(names, name);
    bool ok = index < 0
                  ? names_unknown(names, "flag", name, "", error)
                  : take_value(reader, &reader->flags[index], strchr(argument, '='), value, error);
    return ok ? index : FLAG_ERROR;
}

void flags_print(FILE *out, const Flag *flags, size_t count) {
    for (const Flag *flag = flags; flag < flags + count; flag++) {
        char usage[64];
        snprintf(usage, sizeof usage, "%s %s", flag->name, flag->value ? flag->value : "");
        fprintf(out, "  %-26s %s\n", usage, flag->help);
    }
}
