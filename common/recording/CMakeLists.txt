add_library(carom_recording STATIC line_head.c reader.c)
target_link_libraries(carom_recording PUBLIC carom_replay PRIVATE PkgConfig::ZSTD)
