# Any JDK's headers will do: the one binary runs on 8 to 25.
find_program(JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
get_filename_component(javac ${JAVAC} REALPATH)
get_filename_component(jdk_bin ${javac} DIRECTORY)
find_path(JVMTI_INCLUDE_DIR jvmti.h HINTS ${jdk_bin}/../include REQUIRED NO_CMAKE_FIND_ROOT_PATH)

# The path of every thread is many small functions in many files.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_compile_options(-fno-plt)

add_subdirectory(record)
add_subdirectory(stacks)
add_subdirectory(probes)

folder_uses(record/file core/*)
folder_uses(record record/file core/*)
folder_uses(stacks record core/*)
folder_uses(probes/common stacks record core/*)
folder_uses(probes/java probes/common stacks record core/*)
folder_uses(probes/native probes/common stacks record core/*)
folder_uses(probes probes/* stacks record core/*)
folder_uses(. probes/* record core/*)

add_library(agent SHARED agent.c)
target_link_libraries(agent PRIVATE tt_probes)
# Patched call sites point into the library for the life of the process, so it must never unload.
target_link_options(agent PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    -Wl,-z,nodelete,-z,now,-z,defs,--exclude-libs,ALL)
set_target_properties(agent PROPERTIES OUTPUT_NAME threadtrace
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
