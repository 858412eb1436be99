#include "help.h"

#include <string.h>

enum { USAGE_WIDTH = 26 };

static void print_flags(FILE *out, unsigned flags) {
    fputs("\nFlags:\n", out);
    for (int flag = 0; flag < FLAG_COUNT; flag++) {
        if (flags & TAKES(flag)) flags_print(out, &FLAGS[flag], 1);
    }
}

void help_print_all(FILE *out, const Verbs *verbs) {
    fputs("Usage: carom [FLAG]... COMMAND [ARGUMENT]...\n\n"
          "Watch and control the tables of a Carom server, or run a scene without one.\n\n"
          "Commands:\n",
          out);
    for (const Verb *verb = verbs->rows; verb < verbs->rows + verbs->count; verb++) {
        char usage[96];
        snprintf(usage, sizeof usage, "%s %s", verb->name, verb->arguments);
        bool fits = strlen(usage) <= USAGE_WIDTH;
        if (!fits) fprintf(out, "  %s\n", usage);
        fprintf(out, "  %-*s %s\n", USAGE_WIDTH, fits ? usage : "", verb->summary);
    }
    print_flags(out, TAKES_ADDRESS | TAKES(FLAG_HELP) | TAKES(FLAG_VERSION));
    fputs("\nExamples:\n"
          "  carom set n=20 dt=0.1 && carom step 1000 && carom status\n"
          "  carom watch --hz 2 --balls none | jq .stats.energy\n"
          "  carom --url https://pool.example/ --token-file token --table lab load gas\n"
          "  carom run gas --until 100 --every 10 --format csv > gas.csv\n\n"
          "carom COMMAND --help gives a command's own flags and examples.\n",
          out);
}

void help_print_verb(FILE *out, const Verb *verb) {
    fprintf(out, "Usage: carom %s%s%s [FLAG]...\n\n%s.\n", verb->name, *verb->arguments ? " " : "",
            verb->arguments, verb->summary);
    print_flags(out, verb->flags);
    for (size_t i = 0; i < COUNT_OF(verb->examples) && verb->examples[i]; i++)
        fprintf(out, "%s  carom %s %s\n", i == 0 ? "\nExamples:\n" : "", verb->name,
                verb->examples[i]);
}
