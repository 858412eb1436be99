carom_test(address carom_client)
carom_test(backoff carom_client)
carom_test(client_state carom_client)
carom_test(lag_control carom_client)
carom_test(moment carom_client)
target_sources(test_client_moment PRIVATE ${PROJECT_SOURCE_DIR}/clients/cli/moment.c)
carom_test(playback carom_client)
target_compile_definitions(test_client_playback PRIVATE
  PLAYBACK_CASES="${PROJECT_SOURCE_DIR}/tests/samples/playback.json")
carom_test(stream_sync carom_client)
target_compile_definitions(test_client_stream_sync PRIVATE
  STREAM_SYNC_CASES="${PROJECT_SOURCE_DIR}/tests/samples/stream_sync.json")
carom_test(text_input carom_viewer_core)
carom_test(layout carom_viewer_core)
carom_test(clock_text carom_viewer_core)

# The integration tests find it beside the programs. It is not installed.
add_executable(link-probe link_probe.c)
target_link_libraries(link-probe PRIVATE carom_client)
