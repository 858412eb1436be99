/* Tables through their checkpoints, for tests. */
#pragma once

#include "support/tables.h"
#include "table/checkpoint.h"

static inline Buffer saved(const Table *table) {
    Buffer bytes = {0};
    checkpoint_write(&bytes, table);
    return bytes;
}

static inline Table *restored(const Table *table) {
    Buffer bytes = saved(table);
    Error error = {0};
    Table *copy = checkpoint_read(bytes.data, bytes.size, &error);
    assert_string_equal(error.message, "");
    buffer_free(&bytes);
    return copy;
}

static inline void assert_same(const Table *one, const Table *other) {
    assert_int_equal(table_hash(one), table_hash(other));
    assert_exactly(one->status.t, other->status.t);
    assert_string_equal(one->status.reason, other->status.reason);
    Buffer ours = saved(one), theirs = saved(other);
    assert_int_equal(ours.size, theirs.size);
    assert_memory_equal(ours.data, theirs.data, ours.size);
    buffer_free(&ours);
    buffer_free(&theirs);
}
