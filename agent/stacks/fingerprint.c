/* The frame layout here is x86-64's. hotspot.knows_frames is false elsewhere. */
#include "stacks/fingerprint.h"

#include "core/base/hot.h"
#include "stacks/hotspot.h"

#include <stdatomic.h>

#define WORD sizeof(uintptr_t)
/* Words below an interpreted frame's frame pointer, and below an entry frame's. */
#define CALLER_SP_SLOT 1
#define METHOD_SLOT 3
#define BYTECODE_SLOT (hotspot.version == 8 ? 7 : 8)
#define CALL_WRAPPER_SLOT 6

#define FREE_SEGMENT 0xff
#define LARGEST_CONST_METHOD_BYTES (1U << 20)
#define METHOD_SETS 2048
#define METHOD_WAYS 4
/* JVMTI hides a few frames of a virtual thread's, which must not shorten the walk. */
#define SPARE_FRAMES 8

/* Found by the Method that each points to. HotSpot never frees a jmethodID, and clears or moves
 * it when the method is unloaded or redefined, so a match proves that an address is a Method. */
static _Atomic(jmethodID) trusted[METHOD_SETS][METHOD_WAYS];

/* Where the last walk read outside the stack. Each such read waits for the one before, and the next
 * walk most often goes the same way, so it has them all fetched at once. Only ever a hint. */
HOT_DATA static _Atomic uintptr_t trail[64];

struct compiled {
    uintptr_t blob, end, deopt_handler, deopt_mh_handler;
    uint32_t frame_bytes;
    bool native;
};

struct walk {
    uintptr_t sp, fp, pc; /* of the frame at hand */
    uintptr_t stack_low, stack_high;
    bool at_anchor;       /* this frame called out of Java */
    struct compiled code; /* of the last compiled frame */
    size_t trail_length, word_count;
    uint64_t words[16]; /* two that carry the hash so far, those not yet hashed, then zeros */
};

static void fetch_trail(void)
{
    for (size_t i = 0; i < COUNT_OF(trail) && trail[i]; i++)
        __builtin_prefetch((const void *)trail[i]);
}

static void mark_trail(struct walk *walk, uintptr_t address)
{
    if (walk->trail_length == COUNT_OF(trail))
        return;
    _Atomic uintptr_t *mark = &trail[walk->trail_length++];
    if (*mark != address) /* or threads that start others would fight over the line */
        atomic_store_explicit(mark, address, memory_order_relaxed);
}

HOT_SHARED static void fold(struct walk *walk)
{
    XXH128_hash_t hash = XXH3_128bits(walk->words, sizeof walk->words);
    memset(walk->words, 0, sizeof walk->words);
    walk->words[0] = hash.low64;
    walk->words[1] = hash.high64;
    walk->word_count = 2;
}

static void mix(struct walk *walk, uint64_t first, uint64_t second)
{
    if (walk->word_count == COUNT_OF(walk->words))
        fold(walk);
    walk->words[walk->word_count++] = first;
    walk->words[walk->word_count++] = second;
}

static bool on_stack(const struct walk *walk, uintptr_t address, size_t bytes)
{
    return address >= walk->stack_low && address <= walk->stack_high - bytes && !(address % WORD);
}

static _Atomic(jmethodID) *set_of(uintptr_t method)
{
    return trusted[(method * 0x9e3779b97f4a7c15U >> 32) % METHOD_SETS];
}

static jmethodID trusted_id(uintptr_t method)
{
    _Atomic(jmethodID) *set = set_of(method);
    for (size_t way = 0; way < METHOD_WAYS; way++) {
        jmethodID id = atomic_load_explicit(&set[way], memory_order_relaxed);
        if (id && AT(volatile uintptr_t, id) == method)
            return id;
    }
    return NULL;
}

void fingerprint_trust(const jvmtiFrameInfo *frames, size_t count)
{
    static atomic_uint evictions;
    for (size_t i = 0; hotspot.knows_frames && i < count; i++) {
        uintptr_t method = frames[i].method ? AT(volatile uintptr_t, frames[i].method) : 0;
        if (method < 4096 || trusted_id(method))
            continue;
        _Atomic(jmethodID) *set = set_of(method);
        size_t way = 0;
        while (way < METHOD_WAYS && set[way])
            way++;
        set[way < METHOD_WAYS ? way : evictions++ % METHOD_WAYS] = frames[i].method;
    }
}

static bool go_to_anchor(struct walk *walk, uintptr_t anchor)
{
    walk->sp = AT(uintptr_t, anchor + hotspot.anchor_sp);
    walk->fp = AT(uintptr_t, anchor + hotspot.anchor_fp);
    walk->pc = AT(volatile uintptr_t, anchor + hotspot.anchor_pc);
    walk->at_anchor = true;
    if (!walk->sp)
        return true; /* the bottom of the stack */
    if (!on_stack(walk, walk->sp - WORD, WORD))
        return false;
    if (!walk->pc)
        walk->pc = AT(volatile uintptr_t, walk->sp - WORD);
    return true;
}

/* `link` is where the caller's frame pointer was pushed, just under the return address. */
static bool go_to_caller(struct walk *walk, uintptr_t link, uintptr_t caller_sp)
{
    if (!on_stack(walk, link, 2 * WORD) || !on_stack(walk, caller_sp, 0))
        return false;
    walk->fp = AT(uintptr_t, link);
    walk->pc = AT(volatile uintptr_t, link + WORD);
    walk->sp = caller_sp;
    walk->stack_low = link + WORD; /* so the walk only ever goes up */
    walk->at_anchor = false;
    return true;
}

/* Java code that the JVM or JNI called. The frames of whatever called that come next. */
static bool step_entry(struct walk *walk)
{
    if (!on_stack(walk, walk->fp - CALL_WRAPPER_SLOT * WORD, WORD))
        return false;
    uintptr_t anchor = AT(uintptr_t, walk->fp - CALL_WRAPPER_SLOT * WORD) + hotspot.wrapper_anchor;
    walk->stack_low = walk->fp;
    return on_stack(walk, anchor, 3 * WORD) && go_to_anchor(walk, anchor);
}

static bool step_interpreted(struct walk *walk)
{
    uintptr_t fp = walk->fp;
    if (!on_stack(walk, fp - BYTECODE_SLOT * WORD, (BYTECODE_SLOT + 2U) * WORD))
        return false;
    uintptr_t method = AT(uintptr_t, fp - METHOD_SLOT * WORD);
    jmethodID id = method >= 4096 ? trusted_id(method) : NULL;
    if (!id)
        return false;
    uintptr_t constant = AT(uintptr_t, method + hotspot.const_method);
    mark_trail(walk, (uintptr_t)set_of(method));
    mark_trail(walk, (uintptr_t)id);
    mark_trail(walk, method);
    mark_trail(walk, constant);
    size_t code_bytes = AT(uint16_t, constant + hotspot.code_bytes);
    size_t all_bytes = AT(uint32_t, constant + hotspot.const_method_words) * WORD;
    size_t tables_at = hotspot.const_method_bytes + code_bytes;
    uintptr_t bci =
        AT(volatile uintptr_t, fp - BYTECODE_SLOT * WORD) - (constant + hotspot.const_method_bytes);
    if (!code_bytes)
        bci = 0; /* a native method */
    else if (bci >= code_bytes)
        return false;
    if (all_bytes < tables_at || all_bytes > LARGEST_CONST_METHOD_BYTES)
        return false;
    /* A redefinition keeps the id and can reuse every address, so the line numbers go in too. */
    mix(walk, (uintptr_t)id,
        XXH3_64bits_withSeed((const void *)(constant + tables_at), all_bytes - tables_at,
                             AT(uintptr_t, constant + hotspot.constants) << 16 | bci));
    return go_to_caller(walk, fp, AT(uintptr_t, fp - CALLER_SP_SLOT * WORD));
}

static const struct code_heap *heap_of(uintptr_t pc)
{
    for (size_t i = 0; i < hotspot.code_heap_count; i++) {
        struct code_heap *heap = &hotspot.code_heaps[i];
        if (pc < heap->low || pc >= heap->limit)
            continue;
        if (pc >= heap->high)
            heap->high = *heap->high_at;
        return pc < heap->high ? heap : NULL;
    }
    return NULL;
}

/* Each byte of a code heap's segment map says how far to go back toward the start of its block. */
static uintptr_t blob_at(struct walk *walk, uintptr_t pc)
{
    const struct code_heap *heap = heap_of(pc);
    if (!heap)
        return 0;
    const volatile uint8_t *map = heap->segment_map;
    size_t segment = (pc - heap->low) >> heap->segment_shift;
    mark_trail(walk, (uintptr_t)&map[segment]);
    for (uint8_t back; (back = map[segment]); segment -= back)
        if (back == FREE_SEGMENT || back > segment)
            return 0;
    uintptr_t block = heap->low + (segment << heap->segment_shift);
    mark_trail(walk, block);
    return AT(uint8_t, block + hotspot.block_used) ? block + hotspot.block_bytes : 0;
}

static uintptr_t deopt_handler(uintptr_t blob, size_t field)
{
    return hotspot.deopt_handlers_are_offsets ? blob + (uintptr_t)AT(int32_t, blob + field)
                                              : AT(uintptr_t, blob + field);
}

enum blob_kind {
    BLOB_JAVA,
    BLOB_NATIVE,
    BLOB_OTHER
};

/* A blob's name is a string literal, so its address will do once that is known. */
static enum blob_kind kind_of(uintptr_t blob)
{
    static const char *const names[] = {[BLOB_JAVA] = "nmethod", [BLOB_NATIVE] = "native nmethod"};
    HOT_DATA static _Atomic(const char *) addresses[COUNT_OF(names)];
    const char *name = AT(const char *, blob + hotspot.blob_name);
    if (!name || !hotspot_holds(name))
        return BLOB_OTHER;
    for (enum blob_kind kind = 0; kind < BLOB_OTHER; kind++)
        if (name == addresses[kind])
            return kind;
    for (enum blob_kind kind = 0; kind < BLOB_OTHER; kind++)
        if (!strcmp(name, names[kind])) {
            addresses[kind] = name;
            return kind;
        }
    return BLOB_OTHER;
}

static bool find_compiled(struct walk *walk)
{
    struct compiled *code = &walk->code;
    uintptr_t pc = walk->pc;
    uintptr_t blob = blob_at(walk, pc);
    enum blob_kind kind = blob ? kind_of(blob) : BLOB_OTHER;
    if (kind == BLOB_OTHER)
        return false;
    mark_trail(walk, blob + hotspot.compile_id);
    code->native = kind == BLOB_NATIVE;
    code->blob = blob;
    code->end = blob + AT(uint32_t, blob + hotspot.blob_bytes);
    code->frame_bytes = AT(uint32_t, blob + hotspot.blob_frame_words) * (uint32_t)WORD;
    code->deopt_handler = deopt_handler(blob, hotspot.deopt_handler);
    code->deopt_mh_handler = deopt_handler(blob, hotspot.deopt_mh_handler);
    return pc < code->end && code->frame_bytes >= 2 * WORD;
}

static bool step_compiled(struct walk *walk)
{
    struct compiled *code = &walk->code;
    uintptr_t pc = walk->pc;
    if ((pc < code->blob || pc >= code->end) && !find_compiled(walk))
        return false;
    /* A native method further up is the entry to a virtual thread, with its carrier beyond. */
    if (code->native && !walk->at_anchor)
        return false;
    /* Deoptimisation sends every return into a method to one address, and saves the real one. */
    bool deoptimised = pc == code->deopt_handler || pc == code->deopt_mh_handler;
    if (deoptimised) {
        uintptr_t saved = walk->sp + (uintptr_t)AT(int32_t, code->blob + hotspot.original_pc);
        if (!on_stack(walk, saved, WORD))
            return false;
        pc = AT(volatile uintptr_t, saved);
        if (pc < code->blob || pc >= code->end)
            return false;
    }
    /* Addresses are reused; compile ids are not. */
    mix(walk, pc, (uint64_t)AT(uint32_t, code->blob + hotspot.compile_id) << 1 | deoptimised);
    uintptr_t caller_sp = walk->sp + code->frame_bytes;
    return go_to_caller(walk, caller_sp - 2 * WORD, caller_sp);
}

bool fingerprint_take(JNIEnv *env, uint32_t depth, XXH128_hash_t *fingerprint)
{
    if (!hotspot.knows_frames)
        return false;
    fetch_trail();
    uintptr_t thread = hotspot_java_thread(env);
    struct walk walk = {.stack_low = (uintptr_t)__builtin_frame_address(0),
                        .stack_high = AT(uintptr_t, thread + hotspot.stack_base),
                        .words = {depth},
                        .word_count = 2};
    bool going = go_to_anchor(&walk, thread + hotspot.anchor) && walk.sp;
    for (uint32_t frames = 0; going && walk.sp && frames < depth + SPARE_FRAMES;) {
        if (walk.pc == hotspot.call_stub_return) {
            going = step_entry(&walk);
            continue;
        }
        bool interpreted =
            walk.pc >= hotspot.interpreter_start && walk.pc < hotspot.interpreter_end;
        going = interpreted ? step_interpreted(&walk) : step_compiled(&walk);
        frames++;
    }
    mark_trail(&walk, 0);
    fold(&walk);
    *fingerprint = (XXH128_hash_t){walk.words[0], walk.words[1]};
    return going;
}
