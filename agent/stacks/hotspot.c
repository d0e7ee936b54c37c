#include "stacks/hotspot.h"

#include "core/base/arena.h"
#include "core/base/hot.h"
#include "record/glibc.h"
#include "record/loaded_elf.h"

#define THREAD_IN_NATIVE 4
#define THREAD_IN_VM 6
#define JAVA_THREAD_MAX_BYTES 8192
/* The table does not say where things are in an interpreter's frame, nor how long a jmethodID can
 * be read. Both are known for these. */
#define OLDEST_KNOWN_FRAMES 8
#define NEWEST_KNOWN_FRAMES 25

HOT_DATA struct hotspot hotspot;

static int find_libjvm(struct dl_phdr_info *library, size_t size, void *inside)
{
    (void)size;
    if (!loaded_elf_holds(library, (uintptr_t)inside))
        return 0;
    hotspot.path = library->dlpi_name;
    hotspot.start = UINTPTR_MAX;
    for (size_t i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (hotspot.start == UINTPTR_MAX)
            hotspot.start = library->dlpi_addr + segment->p_vaddr;
        hotspot.end = library->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    }
    return 1;
}

void hotspot_locate(const void *inside, int version)
{
    hotspot.version = version;
    hotspot.path = "";
    dl_iterate_phdr(find_libjvm, (void *)inside);
    exported_open(hotspot.path);
}

static void add_code_heaps(const uintptr_t *heaps, size_t count)
{
    size_t memory = exported_place("CodeHeap", "_memory");
    size_t map = exported_place("CodeHeap", "_segmap");
    size_t shift = exported_place("CodeHeap", "_log2_segment_size");
    size_t low = exported_place("VirtualSpace", "_low");
    size_t high = exported_place("VirtualSpace", "_high");
    size_t limit = exported_place("VirtualSpace", "_high_boundary");
    if (!exported_all_found() || count > COUNT_OF(hotspot.code_heaps))
        return;
    for (size_t i = 0; i < count; i++)
        hotspot.code_heaps[i] =
            (struct code_heap){.low = AT(uintptr_t, heaps[i] + memory + low),
                               .limit = AT(uintptr_t, heaps[i] + memory + limit),
                               .high_at = (uintptr_t *)(heaps[i] + memory + high),
                               .segment_map = AT(uint8_t *, heaps[i] + map + low),
                               .segment_shift = AT(uint32_t, heaps[i] + shift)};
    hotspot.code_heap_count = count;
}

static void learn_code_heaps(void)
{
    if (exported_has("CodeCache", "_heap")) {
        add_code_heaps((uintptr_t *)exported_place("CodeCache", "_heap"), 1);
        return;
    }
    uintptr_t array = exported_static("CodeCache", "_heaps");
    size_t length = exported_place("GrowableArrayBase GenericGrowableArray", "_len");
    size_t data = exported_place("GrowableArray<int>", "_data");
    if (exported_all_found() && array)
        add_code_heaps(AT(uintptr_t *, array + data), AT(uint32_t, array + length));
}

static void learn_compiled_code(void)
{
    learn_code_heaps();
    hotspot.block_bytes = exported_size("HeapBlock");
    hotspot.block_used = exported_place("HeapBlock::Header", "_used");
    hotspot.blob_name = exported_place("CodeBlob", "_name");
    hotspot.blob_bytes = exported_place("CodeBlob", "_size");
    hotspot.blob_frame_words = exported_place("CodeBlob", "_frame_size");
    hotspot.compile_id = exported_place("nmethod", "_compile_id");
    hotspot.original_pc = exported_place("nmethod", "_orig_pc_offset");

    static const char *const handlers[][2] = {{"_deopt_handler_begin", "_deopt_mh_handler_begin"},
                                              {"_deopt_handler_offset", "_deopt_mh_handler_offset"},
                                              {"_deoptimize_offset", "_deoptimize_mh_offset"}};
    size_t form = 0;
    while (form + 1 < COUNT_OF(handlers) &&
           !exported_has("nmethod CompiledMethod", handlers[form][0]))
        form++;
    hotspot.deopt_handler = exported_place("nmethod CompiledMethod", handlers[form][0]);
    hotspot.deopt_mh_handler = exported_place("nmethod CompiledMethod", handlers[form][1]);
    hotspot.deopt_handlers_are_offsets = form > 0;
}

static void learn_frames(void)
{
    hotspot.anchor = exported_place("JavaThread", "_anchor");
    hotspot.stack_base = exported_place("JavaThread Thread", "_stack_base");
    hotspot.anchor_sp = exported_place("JavaFrameAnchor", "_last_Java_sp");
    hotspot.anchor_fp = exported_place("JavaFrameAnchor", "_last_Java_fp");
    hotspot.anchor_pc = exported_place("JavaFrameAnchor", "_last_Java_pc");
    hotspot.wrapper_anchor = exported_place("JavaCallWrapper", "_anchor");
    hotspot.call_stub_return = exported_static("StubRoutines", "_call_stub_return_address");
    hotspot.const_method = exported_place("Method", "_constMethod");
    hotspot.const_method_bytes = exported_size("ConstMethod");
    hotspot.const_method_words = exported_place("ConstMethod", "_constMethod_size");
    hotspot.constants = exported_place("ConstMethod", "_constants");
    hotspot.code_bytes = exported_place("ConstMethod", "_code_size");
    learn_compiled_code();

    uintptr_t interpreter = exported_static("AbstractInterpreter", "_code");
    size_t start = exported_place("StubQueue", "_stub_buffer");
    size_t bytes = exported_place("StubQueue", "_buffer_limit");
    if (!exported_all_found() || !interpreter)
        return;
    hotspot.interpreter_start = AT(uintptr_t, interpreter + start);
    hotspot.interpreter_end = hotspot.interpreter_start + AT(uint32_t, interpreter + bytes);
    hotspot.knows_frames = hotspot.code_heap_count > 0;
}

void hotspot_learn_layout(JNIEnv *env, uintptr_t java_thread)
{
    exported_begin();
    hotspot.jni_env = (ptrdiff_t)((uintptr_t)env - java_thread);
    hotspot.thread_state = exported_place("JavaThread", "_thread_state");
    hotspot.os_thread = exported_place("JavaThread Thread", "_osthread");
    hotspot.os_thread_id = exported_place("OSThread", "_thread_id");
    hotspot.knows_threads = exported_all_found() && hotspot.jni_env > 0 &&
                            hotspot.jni_env < JAVA_THREAD_MAX_BYTES &&
                            AT(int32_t, java_thread + hotspot.thread_state) == THREAD_IN_NATIVE;
#ifdef __x86_64__
    if (hotspot.knows_threads && hotspot.version >= OLDEST_KNOWN_FRAMES &&
        hotspot.version <= NEWEST_KNOWN_FRAMES)
        learn_frames();
#else
    (void)learn_frames;
#endif
}

static bool is_in_state(JNIEnv *env, int32_t state)
{
    return hotspot.knows_threads &&
           AT(int32_t, hotspot_java_thread(env) + hotspot.thread_state) == state;
}

bool hotspot_in_native(JNIEnv *env)
{
    return is_in_state(env, THREAD_IN_NATIVE);
}

bool hotspot_in_vm(JNIEnv *env)
{
    return is_in_state(env, THREAD_IN_VM);
}

uint32_t hotspot_tid_of(int memory, uintptr_t java_thread)
{
    uintptr_t os_thread;
    uint32_t tid;
    return hotspot.knows_threads &&
                   memory_read(memory, java_thread + hotspot.os_thread, &os_thread,
                               sizeof os_thread) &&
                   memory_read(memory, os_thread + hotspot.os_thread_id, &tid, sizeof tid)
               ? tid
               : 0;
}
