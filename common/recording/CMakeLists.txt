add_library(carom_recording STATIC compare.c continuity.c ending.c line.c reader.c series.c
  verifier.c writer.c)
target_link_libraries(carom_recording PUBLIC carom_replay PRIVATE PkgConfig::ZSTD)
