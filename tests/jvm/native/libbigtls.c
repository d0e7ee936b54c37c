/* Preloaded, it takes this much from the stack of every thread. */
__thread char big_tls[300 << 10];
