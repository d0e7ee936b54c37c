# Any compiler builds the objects, so that they are linted and kept up to date. scripts/fuzz.sh
# links each file of targets/ with libFuzzer, as fuzz_NAME.
file(GLOB shared CONFIGURE_DEPENDS *.c)
add_library(tt_fuzz OBJECT ${shared})
target_include_directories(tt_fuzz PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tt_fuzz PUBLIC tt_tools)

file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE tt_fuzz)
endforeach()
