file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(tt_core STATIC ${sources})
target_include_directories(tt_core PUBLIC ${PROJECT_SOURCE_DIR}/agent)
target_link_libraries(tt_core PUBLIC tt_proto)
