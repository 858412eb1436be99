# Replaying needs no database, so that the clients can do without one.
add_library(carom_replay STATIC entry.c replay.c)
target_link_libraries(carom_replay PUBLIC carom_wire)

add_library(carom_journal STATIC
  commit_count.c database.c journal.c journal_file.c reserve.c retention.c)
target_link_libraries(carom_journal PUBLIC carom_replay PkgConfig::SQLITE Threads::Threads)
