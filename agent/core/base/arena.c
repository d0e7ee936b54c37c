#include "core/base/arena.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* Blocks come in four sizes for each power of two, and a freed block waits for its size. */
#define SIZE_CLASSES 160
#define SMALLEST_BYTES 32
#define CHUNK_BYTES (4U << 20)

struct block {
    size_t size_class;
    struct block *next_free; /* the caller's bytes start here */
};

/* One mapping. The first opens with the arena itself. */
struct chunk {
    struct chunk *next;
    size_t bytes, used;
};

struct arena {
    struct chunk first;
    struct chunk *current; /* those before it are taken to be full */
    size_t unmapped_bytes;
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

static struct chunk *add_chunk(struct arena *arena, size_t bytes)
{
    struct chunk *chunk = bytes <= arena->unmapped_bytes ? pages_reserve(bytes) : NULL;
    if (!chunk)
        return NULL;
    *chunk = (struct chunk){arena->current->next, bytes, sizeof *chunk};
    arena->current->next = chunk;
    arena->unmapped_bytes -= bytes;
    return chunk;
}

static struct block *carve(struct arena *arena, size_t bytes)
{
    struct chunk *chunk = arena->current;
    while (chunk->next && bytes > chunk->bytes - chunk->used)
        chunk = chunk->next;
    if (bytes > chunk->bytes - chunk->used) {
        size_t needed = sizeof *chunk + bytes;
        size_t usual = arena->unmapped_bytes < CHUNK_BYTES ? arena->unmapped_bytes : CHUNK_BYTES;
        if (!(chunk = add_chunk(arena, needed > usual ? needed : usual)))
            return NULL;
    }
    if (bytes < CHUNK_BYTES / 64) /* a large block says little about the room that it passed over */
        arena->current = chunk;
    chunk->used += bytes;
    return (struct block *)((char *)chunk + chunk->used - bytes);
}

static void *take(void *context, size_t bytes)
{
    struct arena *arena = context;
    if (bytes > UINT32_MAX)
        return NULL;
    size_t last = bytes + sizeof(size_t) - 1;
    if (last < SMALLEST_BYTES)
        last = SMALLEST_BYTES;
    size_t shift = 61 - (size_t)__builtin_clzl(last);
    size_t size_class = shift * 4 + ((last >> shift) & 3);
    struct block *block =
        arena->free_blocks[size_class] ? NULL : carve(arena, ((last >> shift) + 1) << shift);
    if (block) {
        block->size_class = size_class;
        return &block->next_free;
    }
    /* Once it is full, a larger block will do, as its own size may never be asked for again. */
    while (!(block = arena->free_blocks[size_class]))
        if (++size_class == SIZE_CLASSES)
            return NULL;
    arena->free_blocks[size_class] = block->next_free;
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

struct arena *arena_create(size_t max_bytes)
{
    size_t bytes = max_bytes < CHUNK_BYTES ? max_bytes : CHUNK_BYTES;
    struct arena *arena = pages_reserve(bytes);
    if (arena)
        *arena = (struct arena){.first = {NULL, bytes, sizeof *arena},
                                .current = &arena->first,
                                .unmapped_bytes = max_bytes - bytes,
                                .protobuf = {take, give_back, arena}};
    return arena;
}

bool arena_reserve(struct arena *arena)
{
    return !arena->unmapped_bytes || add_chunk(arena, arena->unmapped_bytes);
}

void arena_destroy(struct arena *arena)
{
    for (struct chunk *chunk = arena ? &arena->first : NULL, *next; chunk; chunk = next) {
        next = chunk->next;
        munmap(chunk, chunk->bytes);
    }
}

void arena_reset(struct arena *arena)
{
    for (struct chunk *chunk = arena->first.next; chunk; chunk = chunk->next)
        chunk->used = sizeof *chunk;
    arena->first.used = sizeof *arena;
    arena->current = &arena->first;
    memset(arena->free_blocks, 0, sizeof arena->free_blocks);
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
    void *block = take(arena, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

void *arena_alloc_unset(struct arena *arena, size_t bytes)
{
    return take(arena, bytes);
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
