add_library(carom_server_table STATIC
  inbox.c journal_writer.c loaded_recording.c meter.c
  motion_recorder.c player.c playhead.c request.c
  rewind.c runner.c state_window.c ticker.c)
target_link_libraries(carom_server_table PUBLIC carom_server_runtime carom_recording)
