#include "stacks/walk.h"

#include "record/hot.h"
#include "stacks/hotspot.h"
#include "stacks/metadata.h"

#include <stdatomic.h>
#include <string.h>

#define WORD sizeof(uintptr_t)
/* Words below an interpreted frame's frame pointer, and below an entry frame's. */
#define CALLER_SP_SLOT 1
#define METHOD_SLOT 3
#define LAST_FIXED_SLOT 9
#if defined(__x86_64__)
#define CALL_WRAPPER_SLOT 6
#elif defined(__aarch64__)
#define CALL_WRAPPER_SLOT 8
#endif

#define FREE_SEGMENT 0xff

/* Where an interpreted frame has its place in the bytecodes. It is 0 until a frame has shown that.
 */
static _Atomic size_t bytecode_slot;

static bool on_stack(const struct walk *walk, uintptr_t address, size_t bytes)
{
    return address >= walk->stack_low && address <= walk->stack_high - bytes && !(address % WORD);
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

/* Until this has found the slot, nothing says that a frame holds a method where it should. */
RARE static bool learn_interpreter(uintptr_t fp, uintptr_t method)
{
    struct peek peek = {0};
    struct method_parts parts = method_read(&peek, method);
    char letter[2];
    if (!*symbol_read(&peek, parts.class_name, letter, sizeof letter))
        return false;
    for (size_t slot = METHOD_SLOT + 1; slot <= LAST_FIXED_SLOT; slot++)
        if (AT(uintptr_t, fp - slot * WORD) - parts.bytecodes < parts.bytecode_bytes) {
            bytecode_slot = slot;
            return true;
        }
    return !parts.bytecode_bytes;
}

static bool step_interpreted(struct walk *walk, struct raw_frame *frame)
{
    uintptr_t fp = walk->fp;
    if (!on_stack(walk, fp - LAST_FIXED_SLOT * WORD, (LAST_FIXED_SLOT + 2) * WORD))
        return false;
    frame->method = AT(uintptr_t, fp - METHOD_SLOT * WORD);
    if (!bytecode_slot && !learn_interpreter(fp, frame->method))
        return false;
    uintptr_t constant = AT(uintptr_t, frame->method + hotspot.const_method);
    size_t code_bytes = AT(uint16_t, constant + hotspot.code_bytes);
    if (code_bytes) {
        uintptr_t bci = AT(volatile uintptr_t, fp - bytecode_slot * WORD) -
                        (constant + hotspot.const_method_bytes);
        if (bci >= code_bytes)
            return false;
        frame->bci = (uint32_t)bci;
    }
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
static uintptr_t blob_at(uintptr_t pc)
{
    const struct code_heap *heap = heap_of(pc);
    if (!heap)
        return 0;
    const volatile uint8_t *map = heap->segment_map;
    size_t segment = (pc - heap->low) >> heap->segment_shift;
    for (uint8_t back; (back = map[segment]); segment -= back)
        if (back == FREE_SEGMENT || back > segment)
            return 0;
    uintptr_t block = heap->low + (segment << heap->segment_shift);
    return AT(uint8_t, block + hotspot.block_used) ? block + hotspot.block_bytes : 0;
}

/* A blob's name is a string literal, so its address will do once that is known. */
static enum blob_kind kind_of(uintptr_t blob)
{
    static const char *const names[] = {[BLOB_JAVA] = "nmethod", [BLOB_NATIVE] = "native nmethod"};
    static _Atomic(const char *) addresses[BLOB_STUB];
    const char *name = AT(const char *, blob + hotspot.blob_name);
    if (!name || !hotspot_holds(name))
        return BLOB_STUB;
    for (enum blob_kind kind = 0; kind < BLOB_STUB; kind++)
        if (name == addresses[kind])
            return kind;
    for (enum blob_kind kind = 0; kind < BLOB_STUB; kind++)
        if (!strcmp(name, names[kind])) {
            addresses[kind] = name;
            return kind;
        }
    return BLOB_STUB;
}

static bool find_blob(struct walk *walk)
{
    struct blob *blob = &walk->blob;
    uintptr_t start = blob_at(walk->pc);
    if (!start)
        return false;
    *blob = (struct blob){.start = start,
                          .end = start + AT(uint32_t, start + hotspot.blob_bytes),
                          .frame_bytes =
                              AT(uint32_t, start + hotspot.blob_frame_words) * (uint32_t)WORD,
                          .kind = kind_of(start)};
    if (blob->kind == BLOB_JAVA) {
        blob->deopt_handler = hotspot_blob_part(start, hotspot.deopt_handler);
        blob->deopt_mh_handler = hotspot_blob_part(start, hotspot.deopt_mh_handler);
    }
    return walk->pc < blob->end && blob->frame_bytes >= 2 * WORD;
}

static bool step_compiled(struct walk *walk, struct raw_frame *frame)
{
    const struct blob *blob = &walk->blob;
    uintptr_t pc = walk->pc;
    if ((pc < blob->start || pc >= blob->end) && !find_blob(walk))
        return false;
    /* Only these two call out of Java. Further up, a native method is a virtual thread's entry,
     * which is the bottom of that thread's stack. */
    if (blob->kind != BLOB_JAVA && !walk->at_anchor) {
        walk->sp = 0;
        return blob->kind == BLOB_NATIVE;
    }
    /* Deoptimisation sends every return into a method to one address, and saves the real one. */
    if (pc == blob->deopt_handler || pc == blob->deopt_mh_handler) {
        uintptr_t saved = walk->sp + (uintptr_t)AT(int32_t, blob->start + hotspot.original_pc);
        if (!on_stack(walk, saved, WORD))
            return false;
        pc = AT(volatile uintptr_t, saved);
        if (pc < blob->start || pc >= blob->end)
            return false;
    }
    if (blob->kind != BLOB_STUB)
        *frame =
            (struct raw_frame){.blob = blob->start, .pc = pc, .native = blob->kind == BLOB_NATIVE};
    uintptr_t caller_sp = walk->sp + blob->frame_bytes;
    return go_to_caller(walk, caller_sp - 2 * WORD, caller_sp);
}

void walk_begin(struct walk *walk, JNIEnv *env)
{
    uintptr_t thread = hotspot_java_thread(env);
    *walk = (struct walk){.stack_low = (uintptr_t)__builtin_frame_address(0),
                          .stack_high = AT(uintptr_t, thread + hotspot.stack_base)};
    walk->lost = !go_to_anchor(walk, thread + hotspot.anchor);
}

bool walk_next(struct walk *walk, struct raw_frame *frame)
{
    *frame = (struct raw_frame){0};
    while (!walk->lost && walk->sp) {
        if (walk->pc == hotspot.call_stub_return)
            walk->lost = !step_entry(walk);
        else if (walk->pc >= hotspot.interpreter_start && walk->pc < hotspot.interpreter_end)
            walk->lost = !step_interpreted(walk, frame);
        else
            walk->lost = !step_compiled(walk, frame);
        if (frame->method || frame->blob)
            return !walk->lost;
    }
    return false;
}
