enable_language(CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET criterion jansson)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(tt_support STATIC ${sources})
target_include_directories(tt_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tt_support PUBLIC PkgConfig::TEST_LIBRARIES Threads::Threads m)
target_compile_definitions(
  tt_support PRIVATE SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                     CACHE_FOLDER="${THREADTRACE_CACHE}")

# One Criterion binary, NAME_tests, from the C files under the folder NAME.
function(add_suite name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX /jvm/native/)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE tt_support tt_core tt_tools)
  # Criterion finds the tests in sections that no code refers to.
  target_link_options(${name}_tests PRIVATE -Wl,--no-gc-sections)
  add_test(NAME ${name} COMMAND ${name}_tests)
endfunction()

add_suite(unit)
add_dependencies(unit_tests threadtrace)
target_link_libraries(unit_tests PRIVATE $<TARGET_NAME_IF_EXISTS:tt_probes>)

if(THREADTRACE_AGENT)
  add_suite(jvm)
  include(jvm/programs.cmake)
  add_dependencies(jvm_tests jvm_programs agent threadtrace)
endif()

foreach(folder bench fuzz)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

# scripts/corpus.sh compiles these itself. This target only gives clang-tidy a command for them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS corpus/*.c)
add_library(corpus_native OBJECT EXCLUDE_FROM_ALL ${sources})
target_compile_options(corpus_native PRIVATE -fopenmp -Wno-missing-prototypes)
