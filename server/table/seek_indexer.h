/* Goes through a tape once, in the background, and leaves checkpoints that make seeking quick. */
#pragma once

#include "server/runtime/workers.h"
#include "server/table/loaded_recording.h"

typedef struct SeekIndexer SeekIndexer;

/* The tape must outlast the pool. */
SeekIndexer *seek_indexer_start(const LoadedRecording *recording, Workers *workers);
/* Ends its work, if any is left. It frees itself. */
void seek_indexer_dismiss(SeekIndexer *indexer);
