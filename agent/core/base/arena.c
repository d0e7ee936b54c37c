#include "core/base/arena.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* Blocks come in four sizes for each power of two, and a freed block waits for its size. */
#define SIZE_CLASSES 160
#define SMALLEST_BYTES 32

struct block {
    size_t size_class;
    struct block *next_free; /* the caller's bytes start here */
};

struct arena {
    size_t bytes;
    size_t used;
    ProtobufCAllocator protobuf;
    struct block *free_blocks[SIZE_CLASSES];
};

void *pages_reserve(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    madvise(pages, bytes, MADV_NOHUGEPAGE); /* or one touched byte would cost 2 MiB */
    return pages;
}

static void *take(void *context, size_t bytes)
{
    struct arena *arena = context;
    if (bytes > arena->bytes)
        return NULL;
    size_t last = bytes + sizeof(size_t) - 1;
    if (last < SMALLEST_BYTES)
        last = SMALLEST_BYTES;
    size_t shift = 61 - (size_t)__builtin_clzl(last);
    size_t size_class = shift * 4 + ((last >> shift) & 3);
    struct block *block = arena->free_blocks[size_class];
    if (block) {
        arena->free_blocks[size_class] = block->next_free;
        return &block->next_free;
    }
    size_t rounded = ((last >> shift) + 1) << shift;
    if (rounded > arena->bytes - arena->used)
        return NULL;
    block = (struct block *)((char *)arena + arena->used);
    arena->used += rounded;
    block->size_class = size_class;
    return &block->next_free;
}

static void give_back(void *context, void *bytes)
{
    struct arena *arena = context;
    if (!bytes)
        return;
    struct block *block = (struct block *)((char *)bytes - offsetof(struct block, next_free));
    block->next_free = arena->free_blocks[block->size_class];
    arena->free_blocks[block->size_class] = block;
}

struct arena *arena_create(size_t bytes)
{
    struct arena *arena = pages_reserve(bytes);
    if (arena)
        *arena = (struct arena){bytes, sizeof *arena, {take, give_back, arena}, {0}};
    return arena;
}

void arena_destroy(struct arena *arena)
{
    if (arena)
        munmap(arena, arena->bytes);
}

void arena_reset(struct arena *arena)
{
    arena->used = sizeof *arena;
    memset(arena->free_blocks, 0, sizeof arena->free_blocks);
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
    void *block = take(arena, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = take(arena, bytes);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

void arena_free(struct arena *arena, void *block)
{
    give_back(arena, block);
}

ProtobufCAllocator *arena_protobuf(struct arena *arena)
{
    return &arena->protobuf;
}

void *arena_copy_message(struct arena *arena, const void *message)
{
    const ProtobufCMessage *original = message;
    uint8_t *packed = take(arena, protobuf_c_message_get_packed_size(original));
    if (!packed)
        return NULL;
    size_t bytes = protobuf_c_message_pack(original, packed);
    void *copy = protobuf_c_message_unpack(original->descriptor, &arena->protobuf, bytes, packed);
    give_back(arena, packed);
    return copy;
}

void arena_free_message(struct arena *arena, void *message)
{
    protobuf_c_message_free_unpacked(message, &arena->protobuf);
}
