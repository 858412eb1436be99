/* Checkpoints. The input is given its checksum, as a forger would give it, so the table that comes
 * of it need not be lawful: it must only be safe to show, to run, and to save. */
#include "table/checkpoint.h"

#include "base/buffer.h"
#include "laws.h"

enum { TICKS = 3, WORK_PER_TICK = 50 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Buffer bytes = {0};
    buffer_add(&bytes, data, size);
    pack_u64(&bytes, pack_checksum(bytes.data, size));
    Error error = {0};
    Table *table = checkpoint_read(bytes.data, bytes.size, &error);
    if (fuzz_accepted(table, &error)) {
        for (int i = 0; i < TICKS; i++) laws_tick(table, WORK_PER_TICK);
        laws_require_messages(table);
        checkpoint_write(&bytes, table);
    }
    table_destroy(table);
    buffer_free(&bytes);
    return 0;
}
