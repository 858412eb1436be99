# carom_embed(TARGET SYMBOL FOLDER PATTERN...) compiles the matching files below FOLDER into TARGET
# as `const Asset SYMBOL[]` (see base/file.h). carom_embed_files() takes the files' paths in place of
# patterns, as suits files that the build makes. The build runs this same file as a script.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(carom_embed target symbol folder)
    list(TRANSFORM ARGN PREPEND "${folder}/" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${patterns})
    carom_embed_files(${target} ${symbol} "${folder}" ${files})
  endfunction()

  function(carom_embed_files target symbol folder)
    set(files ${ARGN})
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DSYMBOL=${symbol}" "-DFOLDER=${folder}" "-DFILES=${files}"
              "-DOUTPUT=${output}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${files} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Embedding ${symbol}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
  endfunction()
  return()
endif()

set(rows "")
foreach(path IN LISTS FILES)
  file(RELATIVE_PATH name "${FOLDER}" "${path}")
  file(SIZE "${path}" size)
  file(READ "${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND rows "    {\"${name}\", \"${bytes}\", ${size}},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/file.h\"\nconst Asset ${SYMBOL}[] = {\n${rows}    {0},\n};\n")
