/* Native stacks as ids, through libunwind. Any thread may call, even one that holds the JVM's
 * locks: nothing here calls the JVM, reads a file or waits for a library to load. */
#pragma once

#include <stdint.h>

/* An address in the library that holds libunwind, which must be kept from opening a pipe. */
const void *native_stack_library(void);
/* Has libunwind take the memory that it needs. */
void native_stack_configure(uint32_t depth);

/* 0 if the address is in no library. */
uint32_t native_frame_at(const void *address);
/* The calling thread's frames, without the agent's own, up to the first that is in no library. */
uint32_t native_stack_here(void);
