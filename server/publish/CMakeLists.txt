add_library(carom_server_publish STATIC publisher.c)
target_link_libraries(carom_server_publish PUBLIC carom_server_feed PRIVATE PkgConfig::CURL)
