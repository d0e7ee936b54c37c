/* A heap that maps address space as it needs it. The agent reserves all of it up front, so that the
 * model and the diagnosis work when the process can get no more. Only used pages become resident.
 * An arena belongs to one thread at a time. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct arena;

/* Zeroed address space that is not charged until it is touched, or NULL. */
void *pages_reserve(size_t bytes);

struct arena *arena_create(size_t max_bytes);
/* Maps the rest now, so that it never maps again. */
bool arena_reserve(struct arena *arena);
void arena_destroy(struct arena *arena);
/* Frees everything in it at once. */
void arena_reset(struct arena *arena);

/* Zeroed and aligned to 8 bytes; NULL when the arena is full. */
void *arena_alloc(struct arena *arena, size_t bytes);
/* The same, but not zeroed. */
void *arena_alloc_unset(struct arena *arena, size_t bytes);
char *arena_strdup(struct arena *arena, const char *text);
void arena_free(struct arena *arena, void *block);

/* For protobuf-c's unpack functions. */
ProtobufCAllocator *arena_protobuf(struct arena *arena);
/* A deep copy of a protobuf-c message, or NULL. */
void *arena_copy_message(struct arena *arena, const void *message);
void arena_free_message(struct arena *arena, void *message);
