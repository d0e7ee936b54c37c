# For the packages. Libraries come only from LIBRARIES and from the compiler, so that none of the
# machine's, which need its newer glibc, can slip in.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LIBRARIES)

execute_process(COMMAND ${CMAKE_C_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
get_filename_component(compiler_libraries "${libgcc}" DIRECTORY)
set(CMAKE_FIND_ROOT_PATH ${LIBRARIES} ${compiler_libraries})
set(CMAKE_LIBRARY_PATH ${compiler_libraries})
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${LIBRARIES}/include)

# This glibc's macros for string functions are slower than GCC's own, and set off its warnings.
set(CMAKE_C_FLAGS_INIT "-D__NO_STRING_INLINES")

# Hardening, and a build id by which to match a crash to its binary.
string(APPEND CMAKE_C_FLAGS_INIT " -fstack-protector-strong")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-pie -Wl,-z,relro,-z,now,--build-id")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-Wl,-z,relro,-z,now,--build-id")
