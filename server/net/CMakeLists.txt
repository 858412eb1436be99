add_library(carom_server_net STATIC
  body.c commands.c connection.c guard.c head.c http.c inbound.c
  join_route.c links.c listener.c monitor_routes.c network.c
  queries.c state_routes.c routes.c shedding.c subscription.c
  table_routes.c tls.c websocket.c)
carom_embed(carom_server_net API_FILES "${PROJECT_SOURCE_DIR}/config/api" *.json)
carom_embed(carom_server_net WEB_FILES "${PROJECT_SOURCE_DIR}/clients/web" *.html *.js *.css *.svg)
target_link_libraries(carom_server_net PUBLIC carom_server_monitor PkgConfig::LWS PkgConfig::QRENCODE
  PkgConfig::OPENSSL)
