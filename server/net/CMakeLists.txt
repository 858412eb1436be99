add_library(carom_server_net STATIC
  commands.c connection.c http.c http_request.c listener.c
  network.c past_routes.c past_search.c playing.c routes.c static_files.c subscription.c
  table_routes.c write_queue.c)
carom_embed(carom_server_net API_FILES "${PROJECT_SOURCE_DIR}/config/api" *.json)
carom_build_page(page_files)
carom_embed_files(carom_server_net WEB_FILES "${PAGE_FOLDER}" ${page_files})
target_link_libraries(carom_server_net PUBLIC carom_server_monitor PkgConfig::LWS PkgConfig::QRENCODE
  PkgConfig::OPENSSL)
