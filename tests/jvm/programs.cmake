# The programs that the JVM tests run, as the target jvm_programs.

# Looked for afresh, as the unit tests may have been built here before the JDKs were installed.
unset(TEST_JAVAC CACHE)
find_program(TEST_JAVAC javac HINTS ${THREADTRACE_CACHE}/jdk21/bin ${THREADTRACE_CACHE}/jdk25/bin REQUIRED)
execute_process(COMMAND ${TEST_JAVAC} -version OUTPUT_VARIABLE javac_version)
string(REGEX MATCH "[0-9]+" javac_version "${javac_version}")

# Compiles the Java files under jvm/FOLDER into classes/. Further arguments are what they need.
function(add_java folder release)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS jvm/${folder}/*.java)
  if(NOT sources OR javac_version LESS release)
    return()
  endif()
  add_custom_command(
    OUTPUT ${folder}.stamp
    COMMAND ${TEST_JAVAC} -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC --release ${release} -g
            -Xlint:-options -encoding UTF-8 -cp classes -d classes ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${folder}.stamp
    DEPENDS ${sources} ${ARGN}
    COMMENT "Compiling tests/jvm/${folder}")
  target_sources(jvm_programs PRIVATE ${folder}.stamp)
endfunction()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/classes ${CMAKE_CURRENT_BINARY_DIR}/native)
add_custom_target(jvm_programs)
add_java(java 8)
add_java(java21 21 java.stamp)

find_path(TEST_JNI_INCLUDE jni.h HINTS ${THREADTRACE_CACHE}/jdk17/lib/jvm/include ${JVMTI_INCLUDE_DIR} REQUIRED)

# In jvm/native, libNAME.c or libNAME.cc becomes a shared library, and any other file a program.
file(GLOB sources CONFIGURE_DEPENDS jvm/native/*.c jvm/native/*.cc)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  set(target native_${name})
  if(name MATCHES ^lib)
    add_library(${target} SHARED ${source})
  else()
    add_executable(${target} ${source})
  endif()
  set_target_properties(
    ${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name} C_VISIBILITY_PRESET default
                         LIBRARY_OUTPUT_DIRECTORY native RUNTIME_OUTPUT_DIRECTORY native)
  target_include_directories(${target} SYSTEM PRIVATE ${TEST_JNI_INCLUDE} ${TEST_JNI_INCLUDE}/linux)
  target_link_libraries(${target} PRIVATE -Wl,--as-needed Threads::Threads ${CMAKE_DL_LIBS} seccomp)
  add_dependencies(jvm_programs ${target})
endforeach()
