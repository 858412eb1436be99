# The part that does no input or output is a target of its own, which the fuzzers link alone.
add_library(carom_client_core STATIC
  address.c follower.c message.c mirror.c playback.c server_clock.c table_outline.c tuner.c)
target_include_directories(carom_client_core PUBLIC "${PROJECT_SOURCE_DIR}/clients")
target_link_libraries(carom_client_core PUBLIC carom_json)

add_library(carom_client STATIC
  address_flags.c backoff.c connection.c edge_clock.c http.c session.c trust.c)
target_link_libraries(carom_client PUBLIC carom_client_core
  PRIVATE PkgConfig::CURL PkgConfig::LWS PkgConfig::OPENSSL Threads::Threads)
