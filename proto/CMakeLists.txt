find_program(PROTOC_C protoc-c REQUIRED)
add_custom_command(
  OUTPUT threadtrace.pb-c.c threadtrace.pb-c.h
  COMMAND ${PROTOC_C} --c_out=. -I${CMAKE_CURRENT_SOURCE_DIR} threadtrace.proto
  DEPENDS threadtrace.proto)

add_library(tt_proto STATIC threadtrace.pb-c.c)
target_include_directories(tt_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tt_proto PUBLIC ${PROTOBUF_C_LIBRARY})
