add_library(carom_server_runtime STATIC access.c budget.c catalog.c config.c log.c workers.c)
target_include_directories(carom_server_runtime PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(carom_server_runtime PUBLIC carom_journal PkgConfig::UV Threads::Threads
  PkgConfig::OPENSSL)
