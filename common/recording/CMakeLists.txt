add_library(carom_recording STATIC clip.c compare.c continuity.c ending.c line.c reader.c
  recomputer.c series.c verifier.c writer.c)
target_link_libraries(carom_recording PUBLIC carom_replay PRIVATE PkgConfig::ZSTD)
