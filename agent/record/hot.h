/* Between two thread starts the kernel evicts the agent from the processor's caches, so its cost is
 * the number of lines and pages that it touches. These keep what every thread runs in a few pages.
 */
#pragma once

/* An entry point that every thread passes. What it calls is compiled into it, unless marked RARE.
 */
#define HOT __attribute__((hot, flatten))
/* Called from HOT code now and then. This also keeps its locals out of the caller's frame. */
#define RARE __attribute__((cold, noinline))
