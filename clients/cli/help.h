/* Help, written from the table of verbs. */
#pragma once

#include "verbs.h"

void help_print_all(FILE *out, const Verbs *verbs);
void help_print_verb(FILE *out, const Verb *verb);
