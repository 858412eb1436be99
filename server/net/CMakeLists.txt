add_library(carom_server_net STATIC
  commands.c connection.c http.c http_request.c listener.c
  network.c past_routes.c past_search.c routes.c subscription.c table_routes.c write_queue.c)
carom_embed(carom_server_net API_FILES "${PROJECT_SOURCE_DIR}/config/api" *.json)
carom_embed(carom_server_net WEB_FILES "${PROJECT_SOURCE_DIR}/clients/web" *.html *.js *.css *.svg)
target_link_libraries(carom_server_net PUBLIC carom_server_monitor PkgConfig::LWS PkgConfig::QRENCODE
  PkgConfig::OPENSSL)
