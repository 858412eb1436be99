cmake_minimum_required(VERSION 3.18)
project(carom VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "An exact 2D ball simulation, broadcast over WebSockets")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/config/cmake")
include(GNUInstallDirs)
include(Compiler)
include(Embed)
include(Page)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(OPENSSL REQUIRED IMPORTED_TARGET openssl)
pkg_check_modules(LWS REQUIRED IMPORTED_TARGET libwebsockets)
pkg_check_modules(QRENCODE REQUIRED IMPORTED_TARGET libqrencode)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(SYSTEMD REQUIRED IMPORTED_TARGET libsystemd)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
find_library(CSV_LIBRARY csv REQUIRED) # libcsv has no pkg-config file.

add_subdirectory(common)
add_subdirectory(server)
add_subdirectory(clients)

# The programs and the library, without the tests. The viewer exists only where SDL2 does.
add_custom_target(programs)
foreach(program caromd carom carom-view libcarom libcarom_static)
  if(TARGET ${program})
    add_dependencies(programs ${program})
  endif()
endforeach()

include(Install)
include(Package)

option(BUILD_TESTING "Build the C tests and benchmarks" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
