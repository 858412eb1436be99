carom_test(address carom_client)
carom_test(backoff carom_client)
carom_test(mirror carom_client)
carom_test(follower carom_client)
carom_test(playback carom_client)
target_compile_definitions(test_client_playback PRIVATE
  PLAYBACK_CASES="${PROJECT_SOURCE_DIR}/tests/samples/playback.json")
carom_test(tuner carom_client)
target_compile_definitions(test_client_tuner PRIVATE
  TUNER_CASES="${PROJECT_SOURCE_DIR}/tests/samples/tuner.json")
carom_test(field carom_viewer_core)
carom_test(layout carom_viewer_core)

# The integration tests find it beside the programs. It is not installed.
add_executable(link-probe link_probe.c)
target_link_libraries(link-probe PRIVATE carom_client)
