add_library(fuzz_support STATIC EXCLUDE_FROM_ALL fuzz.c laws.c mutate.c ../unit/physics/geometry.c)
target_include_directories(fuzz_support PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_support PUBLIC carom_wire)
add_custom_target(fuzzers)

# carom_fuzzer(NAME RUNS N LENGTH BYTES [WORDS DICTIONARY] [SEEDS GLOB...] [USES LIBRARY...]) makes
# fuzz_NAME from NAME.c, and the test fuzz.NAME, which tries its seeds and then stops at N inputs.
# Without CAROM_FUZZ nothing is built, but the linter still finds how each file is compiled.
function(carom_fuzzer name)
  cmake_parse_arguments(THE "" "RUNS;LENGTH;WORDS" "SEEDS;USES" ${ARGN})
  set(target fuzz_${name})
  if(NOT CAROM_FUZZ)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${name}.c)
    target_link_libraries(${target} PRIVATE fuzz_support ${THE_USES})
    return()
  endif()
  add_executable(${target} ${name}.c)
  target_link_libraries(${target} PRIVATE fuzz_support ${THE_USES})
  target_link_options(${target} PRIVATE -fsanitize=fuzzer -Wl,--undefined=LLVMFuzzerCustomMutator
                      -Wl,--wrap=entropy_u32,--undefined=__wrap_entropy_u32)
  add_dependencies(fuzzers ${target})

  list(TRANSFORM THE_SEEDS PREPEND "${PROJECT_SOURCE_DIR}/")
  file(GLOB seeds CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" seeds/${name}/* ${THE_SEEDS})
  list(JOIN seeds , seeds)
  set(options -seed_inputs=${seeds} -max_len=${THE_LENGTH} -timeout=60
              -artifact_prefix=${PROJECT_BINARY_DIR}/${name}-)
  if(THE_WORDS)
    list(APPEND options -dict=tests/fuzz/words/${THE_WORDS}.dict)
  endif()
  list(JOIN options "\n" lines)
  file(WRITE "${PROJECT_BINARY_DIR}/${name}.options" "${lines}\n") # For ./run fuzz.
  add_test(NAME fuzz.${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
           COMMAND ${target} ${options} -seed=1 -runs=${THE_RUNS})
endfunction()

add_library(fuzz_physics_parts STATIC EXCLUDE_FROM_ALL recipe.c ../unit/physics/oracle.c)
target_link_libraries(fuzz_physics_parts PUBLIC fuzz_support)
if(CAROM_FUZZ)
  # The fuzzer should not explore the code that checks results, and counting its branches is slow.
  target_compile_options(fuzz_support PRIVATE -fno-sanitize=fuzzer-no-link)
  target_compile_options(fuzz_physics_parts PRIVATE -fno-sanitize=fuzzer-no-link)
endif()

# Only the files that read input are compiled, because the server's whole libraries would double the
# build.
set(readers
  server/runtime/budget.c server/runtime/config.c server/feed/query.c server/net/http_request.c)
list(TRANSFORM readers PREPEND "${PROJECT_SOURCE_DIR}/")
add_library(fuzz_readers STATIC EXCLUDE_FROM_ALL ${readers})
target_include_directories(fuzz_readers PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_readers PUBLIC carom_wire carom_client_core PkgConfig::LWS PkgConfig::UV)

carom_fuzzer(checkpoint RUNS 3000 LENGTH 2048)
carom_fuzzer(command RUNS 2000 LENGTH 1024 WORDS scene)
carom_fuzzer(config RUNS 5000 LENGTH 1024 WORDS server SEEDS config/caromd.json USES fuzz_readers)
carom_fuzzer(message RUNS 5000 LENGTH 4096 WORDS message USES fuzz_readers)
carom_fuzzer(physics RUNS 600 LENGTH 1024 WORDS scene SEEDS config/scenes/*.json USES fuzz_physics_parts)
carom_fuzzer(recording RUNS 1000 LENGTH 8192 WORDS message USES carom_recording)
carom_fuzzer(request RUNS 10000 LENGTH 512 WORDS server USES fuzz_readers)
carom_fuzzer(scene RUNS 5000 LENGTH 2048 WORDS scene SEEDS config/scenes/*.json)

if(CAROM_FUZZ)
  target_link_options(fuzz_recording PRIVATE -Wl,--wrap=replay_step)
endif()
