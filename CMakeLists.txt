cmake_minimum_required(VERSION 3.18)
project(threadtrace VERSION 0.1.0 LANGUAGES C)

option(THREADTRACE_AGENT "Build the agent, which needs a JDK's headers" ON)
option(THREADTRACE_TESTS "Build the tests" OFF)
option(THREADTRACE_WERROR "Treat compiler warnings as errors" OFF)
set(THREADTRACE_CACHE /var/cache/threadtrace CACHE PATH "Where the tests find jdk8 to jdk25 and node")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE THREADTRACE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -ffunction-sections -fdata-sections
                    $<$<BOOL:${THREADTRACE_WERROR}>:-Werror>)
add_link_options(-Wl,--gc-sections)

# Static, so that a JVM that brings its own zstd or protobuf-c never meets ours.
find_library(PROTOBUF_C_LIBRARY libprotobuf-c.a REQUIRED)
find_library(ZSTD_LIBRARY libzstd.a REQUIRED)

include(cmake/folder_uses.cmake)
add_subdirectory(proto)
add_subdirectory(agent/core)
if(THREADTRACE_AGENT)
  add_subdirectory(agent)
endif()
add_subdirectory(tools)
if(THREADTRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

# Always lib/, where the tool looks for its agent, on systems that prefer lib64/ too.
install(PROGRAMS ${PROJECT_BINARY_DIR}/threadtrace DESTINATION bin)
if(THREADTRACE_AGENT)
  install(FILES ${PROJECT_BINARY_DIR}/libthreadtrace.so DESTINATION lib)
endif()
install(FILES proto/threadtrace.proto docs/alerts.yml DESTINATION share/threadtrace)
install(FILES tools/completion.bash DESTINATION share/bash-completion/completions RENAME threadtrace)
install(FILES README.md DESTINATION share/doc/threadtrace)
install(DIRECTORY docs DESTINATION share/doc/threadtrace)
