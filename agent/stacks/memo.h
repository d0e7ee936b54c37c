/* A cache from a hash that stands for a stack to that stack's id. Any thread may call. It takes no
 * lock and no memory, and it may forget. */
#pragma once

#include "core/base/table.h"

/* 0 if the hash is not known, or its id has gone stale. */
uint32_t memo_recall(XXH128_hash_t hash);
void memo_remember(XXH128_hash_t hash, uint32_t id);
