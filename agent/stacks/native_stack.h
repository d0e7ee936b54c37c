/* Native stacks as ids, through libunwind. Any thread may call, even one that holds the JVM's
 * locks: nothing here calls the JVM, reads a file or waits for a library to load. */
#pragma once

#include <stdint.h>

/* Has libunwind take the memory and the descriptors that it needs. */
void native_stack_configure(uint32_t depth);

/* 0 if the address is in no library. */
uint32_t native_frame_at(const void *address);
/* The calling thread's frames, without the agent's own, up to the first that is in no library. */
uint32_t native_stack_here(void);
