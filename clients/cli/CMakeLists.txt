add_executable(carom
  help.c invocation.c main.c output.c progress.c scene_argument.c fast_forward.c verbs.c
  verbs_command.c verbs_local.c verbs_reading.c verbs_table.c verbs_watch.c
  verbs_recording.c export.c log_feed.c record.c run.c)
target_link_libraries(carom PRIVATE carom_client carom_recording)
