#include "stacks/fingerprint.h"

#include "stacks/hotspot.h"
#include "stacks/walk.h"

#define WORD sizeof(uintptr_t)
/* A stack trace hides the frames of lambdas and method handles, so the walk goes this much further.
 */
#define RAW_FRAMES_FOR_EACH 4
#define SPARE_FRAMES 16

struct mixer {
    size_t count;
    uint64_t words[16]; /* two that carry the hash so far, those not yet hashed, then zeros */
};

__attribute__((hot, flatten, noinline)) static void fold(struct mixer *mixer)
{
    XXH128_hash_t hash = XXH3_128bits(mixer->words, sizeof mixer->words);
    *mixer = (struct mixer){.count = 2, .words = {hash.low64, hash.high64}};
}

static void mix(struct mixer *mixer, uint64_t first, uint64_t second)
{
    if (mixer->count == COUNT_OF(mixer->words))
        fold(mixer);
    mixer->words[mixer->count++] = first;
    mixer->words[mixer->count++] = second;
}

/* Unloading and redefinition free a method's address for another, so what a stack trace would show
 * goes in too: the class's name, the method's, and the table of lines that follows its code. */
static uint64_t hash_interpreted(const struct raw_frame *frame)
{
    uintptr_t constant = AT(uintptr_t, frame->method + hotspot.const_method);
    uintptr_t constants = AT(uintptr_t, constant + hotspot.constants);
    uintptr_t method_name = AT(uintptr_t, constants + hotspot.constants_bytes +
                                              AT(uint16_t, constant + hotspot.name_index) * WORD);
    uintptr_t class_name =
        AT(uintptr_t, AT(uintptr_t, constants + hotspot.constants_class) + hotspot.class_name);
    uint64_t names = XXH3_64bits_withSeed((const void *)(class_name + hotspot.symbol_body),
                                          AT(uint16_t, class_name + hotspot.symbol_length),
                                          method_name << 16 | frame->bci);
    uintptr_t tables =
        constant + hotspot.const_method_bytes + AT(uint16_t, constant + hotspot.code_bytes);
    uintptr_t end = constant + AT(uint32_t, constant + hotspot.const_method_words) * WORD;
    return XXH3_64bits_withSeed((const void *)tables, end > tables ? end - tables : 0, names);
}

bool fingerprint_take(JNIEnv *env, uint32_t depth, XXH128_hash_t *fingerprint)
{
    struct mixer mixer = {.count = 2, .words = {depth}};
    struct walk walk;
    struct raw_frame frame;
    walk_begin(&walk, env);
    for (uint32_t left = RAW_FRAMES_FOR_EACH * depth + SPARE_FRAMES;
         left && walk_next(&walk, &frame); left--) {
        if (frame.method)
            mix(&mixer, frame.method, hash_interpreted(&frame));
        else /* Addresses in the code cache are reused, but compile ids are not. */
            mix(&mixer, frame.pc, AT(uint32_t, frame.blob + hotspot.compile_id));
    }
    fold(&mixer);
    *fingerprint = (XXH128_hash_t){mixer.words[0], mixer.words[1]};
    return !walk.lost;
}
