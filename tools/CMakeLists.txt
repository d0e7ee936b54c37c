find_package(Threads REQUIRED)
find_library(JANSSON_LIBRARY libjansson.a REQUIRED)
find_library(ZLIB_LIBRARY libz.a REQUIRED)

# Everything but main, so that tests can link it.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(tt_tools STATIC ${sources})
include(render/web/page.cmake)
target_include_directories(tt_tools PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tt_tools PUBLIC tt_core ${ZSTD_LIBRARY} ${JANSSON_LIBRARY} ${ZLIB_LIBRARY} m Threads::Threads)

add_executable(threadtrace main.c)
target_link_libraries(threadtrace PRIVATE tt_tools)
set_target_properties(threadtrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

folder_uses(. cli)
folder_uses(cli core/base core/format core/limits)
folder_uses(read cli core/*)
folder_uses(jvm cli core/*)
folder_uses(load cli read core/*)
folder_uses(render cli read load core/*)
folder_uses(gate cli read load render core/*)
folder_uses(cmd cli read load jvm render gate core/*)
