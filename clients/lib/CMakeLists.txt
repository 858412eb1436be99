# The part that opens no connection is a target of its own, which the fuzzers link alone.
add_library(carom_client_core STATIC
  address.c client_state.c lag_control.c message.c playback.c tls_verify.c)
target_include_directories(carom_client_core PUBLIC "${PROJECT_SOURCE_DIR}/clients")
target_link_libraries(carom_client_core PUBLIC carom_json PRIVATE PkgConfig::CURL PkgConfig::OPENSSL)

add_library(carom_client STATIC connection.c http.c resolver.c session.c)
target_link_libraries(carom_client PUBLIC carom_client_core
  PRIVATE PkgConfig::CURL PkgConfig::LWS PkgConfig::OPENSSL Threads::Threads)
