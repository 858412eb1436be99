/* libFuzzer changes bytes, which nearly always breaks a number or the JSON around it. So half of
 * the time we put another number in one's place instead, or repeat a line. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "fuzz.h"
#include "physics/random.h"

size_t mutate_bytes(uint8_t *data, size_t size, size_t most) __asm__("LLVMFuzzerMutate");
size_t mutate(uint8_t *data, size_t size, size_t most,
              unsigned seed) __asm__("LLVMFuzzerCustomMutator");

static double other_number(Random *random, double old) {
    static const double EDGES[] = {0,     1,      -1,    2,      0.5,    1e-9,
                                   1e-30, 5e-324, 1e6,   1e12,   -1e12,  1e18,
                                   1e30,  1e69,   1e308, -1e308, 0x1p32, 0x1p53 - 1};
    static const double FACTORS[] = {-1, 2, 0.5, 1 + 1e-9, 10, 0.1, 1e6, 1e-6};
    double scaled = old * FACTORS[random_below(random, COUNT_OF(FACTORS))];
    return random_below(random, 2) && isfinite(scaled)
               ? scaled
               : EDGES[random_below(random, COUNT_OF(EDGES))];
}

static bool starts_number(const char *text, size_t at) {
    return (isdigit((unsigned char)text[at]) || text[at] == '-') &&
           (at == 0 || strchr(":,;[= \t\n", text[at - 1]));
}

/* Each of these leaves `out` empty if the text has nothing of the kind. */
static void change_number(const char *text, size_t size, Random *random, Buffer *out) {
    size_t start = size;
    for (uint32_t at = 0, seen = 0; at < size; at++) {
        if (starts_number(text, at) && random_below(random, ++seen) == 0) start = at;
    }
    if (start == size) return;
    char *end;
    double old = strtod(text + start, &end);
    buffer_add(out, text, start);
    buffer_add_text(out, number_text(other_number(random, old)).text);
    buffer_add(out, end, size - (size_t)(end - text));
}

static size_t any_line(const char *text, size_t size, Random *random) {
    const char *end = memrchr(text, '\n', 1 + random_below(random, (uint32_t)size));
    return end ? (size_t)(end - text) + 1 : 0;
}

static void repeat_line(const char *text, size_t size, Random *random, Buffer *out) {
    size_t from = any_line(text, size, random), to = any_line(text, size, random);
    const char *end = strchr(text + from, '\n');
    if (!end) return;
    buffer_add(out, text, to);
    buffer_add(out, text + from, (size_t)(end - text) + 1 - from);
    buffer_add(out, text + to, size - to);
}

/* In binary data the doubles are at multiples of four bytes from the end, or near enough. */
static void change_double(const char *bytes, size_t size, Random *random, Buffer *out) {
    double value;
    size_t at = size - sizeof value - 4 * (size_t)random_below(random, (uint32_t)size / 4 - 1);
    memcpy(&value, bytes + at, sizeof value);
    value = other_number(random, value);
    buffer_add(out, bytes, size);
    memcpy(out->data + at, &value, sizeof value);
}

size_t mutate(uint8_t *data, size_t size, size_t most, unsigned seed) {
    Random random = random_seeded(seed);
    if (size < sizeof(double) || random_below(&random, 2)) return mutate_bytes(data, size, most);
    char *text = memory_copy(data, size);
    Buffer out = {0};
    uint32_t way = random_below(&random, 6);
    if (way > 1 && strlen(text) < size)
        change_double(text, size, &random, &out);
    else
        (way > 0 ? change_number : repeat_line)(text, size, &random, &out);
    bool fits = out.size > 0 && out.size <= most;
    if (fits) memcpy(data, out.data, size = out.size);
    buffer_free(&out);
    free(text);
    return fits ? size : mutate_bytes(data, size, most);
}
