add_executable(bench_turns turns.c)

add_library(bench_empty_agent SHARED empty_agent.c)
target_include_directories(bench_empty_agent SYSTEM PRIVATE ${JVMTI_INCLUDE_DIR} ${JVMTI_INCLUDE_DIR}/linux)
