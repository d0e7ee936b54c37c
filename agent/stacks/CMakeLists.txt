find_library(UNWIND_LIBRARY unwind REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tt_stacks STATIC ${sources})
target_include_directories(tt_stacks SYSTEM PUBLIC ${JVMTI_INCLUDE_DIR} ${JVMTI_INCLUDE_DIR}/linux)
target_link_libraries(tt_stacks PUBLIC tt_record ${UNWIND_LIBRARY})
