/* Between two thread starts the kernel evicts the agent from the processor's caches, so its cost is
 * the number of lines and pages that it touches. These keep what every thread needs together. */
#pragma once

/* Runs for every thread. All that it calls, in any file of the agent, is compiled into it... */
#define HOT __attribute__((hot, flatten))
/* ...except this, which also keeps its large locals off a small stack. */
#define RARE __attribute__((cold, noinline))
/* HOT, and called from several places, which share one copy. */
#define HOT_SHARED __attribute__((hot, flatten, noinline))
/* A small variable that HOT code uses. */
#define HOT_DATA __attribute__((section(".data.hot")))
