add_library(carom_client STATIC
  address.c backoff.c connection.c entropy.c message.c mirror.c playback.c session.c)
target_include_directories(carom_client PUBLIC "${PROJECT_SOURCE_DIR}/clients")
target_link_libraries(carom_client PUBLIC carom_json PRIVATE PkgConfig::LWS Threads::Threads)
