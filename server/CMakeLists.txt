# core/ runs tables on threads and knows no socket. feed/ turns their states into messages.
# replay/ plays recordings in place of a table. publish/ posts feeds to a cluster's hub.
# monitor/ reports on the tables. net/ carries messages and commands over libwebsockets.
add_library(carom_server_core STATIC
  core/access.c core/archive.c core/budget.c core/footprint.c core/machine.c core/scribe.c
  core/config.c core/log.c core/mailbox.c core/pool.c core/request.c core/runner.c
  core/inbox.c core/meter.c core/pacer.c core/rewind.c core/services.c core/ticker.c
  core/tracker.c)
target_include_directories(carom_server_core PUBLIC .)
target_link_libraries(carom_server_core PUBLIC carom_journal PkgConfig::UV Threads::Threads)

add_library(carom_server_replay STATIC
  replay/loader.c replay/player.c replay/playhead.c replay/scout.c replay/tape.c)
target_link_libraries(carom_server_replay PUBLIC carom_server_core carom_recording)

add_library(carom_server_feed STATIC
  feed/channel.c feed/edition.c feed/feed.c feed/message.c feed/query.c feed/state_feed.c
  feed/log_feed.c feed/motion_feed.c feed/recent.c feed/reel.c feed/tables.c feed/transcript.c)
target_link_libraries(carom_server_feed PUBLIC carom_server_replay)

add_library(carom_server_monitor STATIC monitor/health.c monitor/metrics.c)
target_link_libraries(carom_server_monitor PUBLIC carom_server_feed)

add_library(carom_server_publish STATIC publish/broadcast.c publish/courier.c publish/publisher.c)
target_link_libraries(carom_server_publish PUBLIC carom_server_feed PRIVATE PkgConfig::CURL)

add_library(carom_server_net STATIC
  net/body.c net/commands.c net/connection.c net/guard.c net/head.c net/http.c net/inbound.c
  net/join_route.c net/links.c net/listener.c net/monitor_routes.c net/network.c
  net/queries.c net/readings.c net/routes.c net/shedding.c net/subscription.c
  net/table_routes.c net/tls.c net/websocket.c)
carom_embed(carom_server_net API_FILES "${PROJECT_SOURCE_DIR}/config/api" *.json)
carom_embed(carom_server_net WEB_FILES "${PROJECT_SOURCE_DIR}/clients/web" *.html *.js *.css *.svg)
target_link_libraries(carom_server_net PUBLIC carom_server_monitor PkgConfig::LWS PkgConfig::QRENCODE
  PkgConfig::OPENSSL)

add_executable(caromd announce.c check.c main.c startup.c supervisor.c)
target_link_libraries(caromd PRIVATE carom_server_net carom_server_publish PkgConfig::SYSTEMD)
