# For the packages. PART is agent or tool. Libraries come only from LIBRARIES and from the compiler,
# so that none of the machine's, which need its newer glibc, can slip in.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LIBRARIES PART)

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
get_filename_component(compiler_libraries "${libgcc}" DIRECTORY)
set(CMAKE_FIND_ROOT_PATH ${LIBRARIES} ${compiler_libraries})
set(CMAKE_LIBRARY_PATH ${compiler_libraries})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${LIBRARIES}/include)

# Each thread and each event passes through small functions in many files.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)

# Hardening, and a build id by which to match a crash to its binary.
set(CMAKE_C_FLAGS_INIT -fstack-protector-strong)
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Wl,-z,relro,-z,now,--build-id")
set(CMAKE_EXE_LINKER_FLAGS_INIT ${CMAKE_SHARED_LINKER_FLAGS_INIT})

if(PART STREQUAL tool)
  set(CMAKE_SYSROOT ${LIBRARIES})
  # musl's threads would get stacks of 128 KiB.
  string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -static-pie -Wl,-z,stack-size=8388608")
else()
  # This glibc's macros for string functions are slower than GCC's own, and set off its warnings.
  string(APPEND CMAKE_C_FLAGS_INIT " -D__NO_STRING_INLINES")
endif()
