add_library(carom_recording STATIC reader.c verifier.c writer.c)
target_link_libraries(carom_recording PUBLIC carom_replay PRIVATE PkgConfig::ZSTD)
