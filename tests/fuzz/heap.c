/* AddressSanitizer cannot see inside an arena, which is one mapping. For the fuzzers this takes the
 * place of core/base/arena.c, and gets each block from malloc. */
#include "cli/message.h"
#include "core/base/arena.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <utlist.h>

struct block {
    struct block *prev, *next;
    size_t bytes;
};

struct arena {
    size_t free_bytes;
    struct block *blocks;
    ProtobufCAllocator protobuf;
};

void *pages_reserve(size_t bytes)
{
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
    if (bytes > arena->free_bytes)
        return NULL;
    struct block *block = allocated(calloc(1, sizeof *block + bytes));
    block->bytes = bytes;
    arena->free_bytes -= bytes;
    DL_APPEND(arena->blocks, block);
    return block + 1;
}

void *arena_alloc_unset(struct arena *arena, size_t bytes)
{
    void *block = arena_alloc(arena, bytes);
    return block ? memset(block, 0xa5, bytes) : NULL;
}

void arena_free(struct arena *arena, void *block)
{
    if (!block)
        return;
    struct block *header = (struct block *)block - 1;
    arena->free_bytes += header->bytes;
    DL_DELETE(arena->blocks, header);
    free(header);
}

static void *take(void *arena, size_t bytes)
{
    return arena_alloc(arena, bytes);
}

static void give_back(void *arena, void *block)
{
    arena_free(arena, block);
}

struct arena *arena_create(size_t bytes)
{
    struct arena *arena = allocated(malloc(sizeof *arena));
    *arena = (struct arena){bytes, NULL, {take, give_back, arena}};
    return arena;
}

void arena_reset(struct arena *arena)
{
    for (struct block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        arena->free_bytes += block->bytes;
        free(block);
    }
    arena->blocks = NULL;
}

void arena_destroy(struct arena *arena)
{
    if (arena)
        arena_reset(arena);
    free(arena);
}

char *arena_strdup(struct arena *arena, const char *text)
{
    char *copy = arena_alloc(arena, strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

ProtobufCAllocator *arena_protobuf(struct arena *arena)
{
    return &arena->protobuf;
}

void *arena_copy_message(struct arena *arena, const void *message)
{
    const ProtobufCMessage *original = message;
    uint8_t *packed = allocated(malloc(protobuf_c_message_get_packed_size(original) + 1));
    void *copy = protobuf_c_message_unpack(original->descriptor, &arena->protobuf,
                                           protobuf_c_message_pack(original, packed), packed);
    free(packed);
    return copy;
}

void arena_free_message(struct arena *arena, void *message)
{
    protobuf_c_message_free_unpacked(message, &arena->protobuf);
}
