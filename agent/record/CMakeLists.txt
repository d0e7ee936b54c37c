# The C++ runtime's demangler is plain C, and is all that is taken from this archive.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libsupc++.a
                OUTPUT_VARIABLE supcxx OUTPUT_STRIP_TRAILING_WHITESPACE)
set(DEMANGLER_LIBRARY ${supcxx} CACHE FILEPATH "The archive that has the C++ demangler")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(tt_record STATIC ${sources})
target_link_libraries(tt_record PUBLIC tt_core ${ZSTD_LIBRARY} ${DEMANGLER_LIBRARY} pthread dl)
