add_library(carom_client STATIC
  address.c address_flags.c backoff.c connection.c edge_clock.c follower.c http.c message.c mirror.c
  playback.c server_clock.c session.c table_outline.c trust.c tuner.c)
target_include_directories(carom_client PUBLIC "${PROJECT_SOURCE_DIR}/clients")
target_link_libraries(carom_client PUBLIC carom_json
  PRIVATE PkgConfig::CURL PkgConfig::LWS PkgConfig::OPENSSL Threads::Threads)
