# Builds the page in PAGE_FOLDER, as the server and a cluster's edges serve it. The folder is a copy
# of clients/web, in which main.js and page.css have all that they import bundled into them. A load
# then takes three requests, however many modules there are. The build runs this file as a script.

set(PAGE_COMPRESSED index.html main.js page.css)

if(NOT CMAKE_SCRIPT_MODE_FILE)
  find_program(ESBUILD esbuild REQUIRED)
  find_program(GZIP gzip REQUIRED)
  set(PAGE_FOLDER "${PROJECT_BINARY_DIR}/web")

  # Adds the rule that builds the page, and sets `result` to the paths of its files.
  function(carom_build_page result)
    set(source "${PROJECT_SOURCE_DIR}/clients/web")
    file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${source}"
         "${source}/*.html" "${source}/*.js" "${source}/*.css" "${source}/*.svg")
    list(TRANSFORM names PREPEND "${source}/" OUTPUT_VARIABLE inputs)
    list(TRANSFORM PAGE_COMPRESSED APPEND .gz OUTPUT_VARIABLE outputs)
    list(APPEND outputs ${names})
    list(TRANSFORM outputs PREPEND "${PAGE_FOLDER}/")
    add_custom_command(
      OUTPUT ${outputs}
      COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${source}" "-DNAMES=${names}" "-DFOLDER=${PAGE_FOLDER}"
              "-DESBUILD=${ESBUILD}" "-DGZIP=${GZIP}" -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${inputs} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      COMMENT "Bundling the page"
      VERBATIM)
    set(${result} ${outputs} PARENT_SCOPE)
  endfunction()
  return()
endif()

function(run_in_folder)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${FOLDER}" RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGV0} failed: ${status}")
  endif()
endfunction()

file(REMOVE_RECURSE "${FOLDER}")
foreach(name IN LISTS NAMES)
  configure_file("${SOURCE}/${name}" "${FOLDER}/${name}" COPYONLY)
endforeach()

run_in_folder("${ESBUILD}" main.js page.css --bundle --format=esm --target=safari15
              --outdir=. --allow-overwrite --log-level=warning)

# The icon goes into the HTML, which saves a request for each of its uses.
file(READ "${FOLDER}/icon.svg" icon HEX)
string(REGEX REPLACE "(..)" "%\\1" icon "${icon}")
file(READ "${FOLDER}/index.html" html)
string(REPLACE "\"icon.svg\"" "\"data:image/svg+xml,${icon}\"" html "${html}")
file(WRITE "${FOLDER}/index.html" "${html}")

run_in_folder("${GZIP}" --best --keep --no-name ${PAGE_COMPRESSED})
