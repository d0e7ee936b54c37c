file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(tt_probes STATIC ${sources})
target_link_libraries(tt_probes PUBLIC tt_stacks)
