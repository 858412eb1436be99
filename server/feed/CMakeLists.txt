add_library(carom_server_feed STATIC
  channel.c edition.c feed.c message.c query.c state_feed.c
  log_feed.c motion_feed.c reel.c tables.c)
target_link_libraries(carom_server_feed PUBLIC carom_server_table)
