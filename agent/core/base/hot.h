/* Between two thread starts the kernel evicts the agent from the processor's caches, so its cost is
 * the number of lines and pages that it touches. These keep what every thread needs together. */
#pragma once

/* Runs for every thread. What it calls is compiled into it, unless marked as below. */
#define HOT __attribute__((hot, flatten))
/* HOT, and called from several places, which share one copy. */
#define HOT_SHARED __attribute__((hot, flatten, noinline))
/* Stands in for HOT code on some JVMs, or for some threads. */
#define WARM __attribute__((flatten, noinline))
/* Called by HOT code now and then. This also keeps its locals out of the caller's frame. */
#define RARE __attribute__((cold, noinline))
/* A small variable that HOT code uses. */
#define HOT_DATA __attribute__((section(".data.hot")))
