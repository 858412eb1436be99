add_library(carom_server_table STATIC
  inbox.c journal_writer.c loaded_recording.c loader.c meter.c
  motion_recorder.c pacer.c player.c playhead.c request.c
  rewind.c runner.c seek_indexer.c ticker.c)
target_link_libraries(carom_server_table PUBLIC carom_server_runtime carom_recording)
