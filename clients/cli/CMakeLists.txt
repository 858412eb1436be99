add_executable(carom
  command_line.c commands.c export.c file_moment.c log_feed.c main.c moment.c output.c queries.c record.c run.c
  state_output.c
  server_moment.c verify.c watch.c)
target_link_libraries(carom PRIVATE carom_client carom_library carom_recording)
