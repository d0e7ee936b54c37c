#include "stacks/hotspot.h"

#include "core/base/arena.h"
#include "record/libc_threads.h"
#include "record/loaded_elf.h"

#define JAVA_THREAD_MAX_BYTES 8192
#define COMPILED "nmethod|CompiledMethod|CodeBlob"

/* Newest first. */
static const struct jdk_habits habits[] = {
    {.since_version = 20, .create_attempts = 4, .lowest_byte = 1},
    {.since_version = 11, .create_attempts = 4},
    {.since_version = 0, .create_attempts = 1},
};

struct hotspot hotspot;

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
    hotspot.habits = habits;
    while (hotspot.habits->since_version > version)
        hotspot.habits++;
    hotspot.path = "";
    dl_iterate_phdr(find_libjvm, (void *)inside);
    exported_open(hotspot.path);
    hotspot.free_heap = exported_symbol("JVM_FreeMemory");
    hotspot.total_heap = exported_symbol("JVM_TotalMemory");
    hotspot.max_heap = exported_symbol("JVM_MaxMemory");
}

static void learn_methods(void)
{
    hotspot.thread_class = exported_static(
        "vmClasses|SystemDictionary", "_klasses[static_cast<int>(vmClassID::Thread_klass_knum)]|"
                                      "_well_known_klasses[SystemDictionary::Thread_klass_knum]");
    hotspot.class_name = exported_place("Klass", "_name");
    hotspot.class_methods = exported_place("InstanceKlass", "_methods");
    hotspot.array_length = exported_place("Array<int>", "_length");
    hotspot.array_data = exported_place("Array<Method*>", "_data");
    hotspot.symbol_length = exported_place("Symbol", "_length");
    hotspot.symbol_body = exported_place("Symbol", "_body");
    hotspot.method_bytes = exported_size("Method");
    hotspot.const_method = exported_place("Method", "_constMethod");
    hotspot.const_method_bytes = exported_size("ConstMethod");
    hotspot.const_method_words = exported_place("ConstMethod", "_constMethod_size");
    hotspot.const_method_flags = exported_place("ConstMethod", "_flags|_flags._flags");
    hotspot.constants = exported_place("ConstMethod", "_constants");
    hotspot.code_bytes = exported_place("ConstMethod", "_code_size");
    hotspot.name_index = exported_place("ConstMethod", "_name_index");
    hotspot.constants_bytes = exported_size("ConstantPool");
    hotspot.constants_class = exported_place("ConstantPool", "_pool_holder");
    hotspot.file_index = exported_place("ConstantPool|InstanceKlass", "_source_file_name_index");
    hotspot.file_index_in_class = exported_has("InstanceKlass", "_source_file_name_index");
    hotspot.knows_methods = exported_all_found();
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
    size_t length = exported_place("GrowableArrayBase|GenericGrowableArray", "_len");
    size_t data = exported_place("GrowableArray<int>", "_data");
    if (exported_all_found() && array)
        add_code_heaps(AT(uintptr_t *, array + data), AT(uint32_t, array + length));
}

static size_t compiled_field_if_any(const char *name)
{
    return exported_has(COMPILED, name) ? exported_place(COMPILED, name) : 0;
}

/* Some versions keep a part's address, and others its offset, perhaps from a separate block. */
static struct blob_part part_at(const char *address, const char *base, const char *offset)
{
    if (exported_has(COMPILED, address))
        return (struct blob_part){.base = exported_place(COMPILED, address)};
    return (struct blob_part){compiled_field_if_any(base), exported_place(COMPILED, offset)};
}

static void learn_compiled_code(void)
{
    learn_code_heaps();
    hotspot.block_bytes = exported_size("HeapBlock");
    hotspot.block_used = exported_place("HeapBlock::Header", "_used");
    hotspot.blob_name = exported_place("CodeBlob", "_name");
    hotspot.blob_bytes = exported_place("CodeBlob", "_size");
    hotspot.blob_frame_words = exported_place("CodeBlob", "_frame_size");
    hotspot.blob_method = exported_place(COMPILED, "_method");
    hotspot.compile_id = exported_place(COMPILED, "_compile_id");
    hotspot.original_pc = exported_place(COMPILED, "_orig_pc_offset");
    hotspot.pc_desc_bytes = exported_size("PcDesc");
    hotspot.pc_desc_pc = exported_place("PcDesc", "_pc_offset");
    hotspot.pc_desc_scope = exported_place("PcDesc", "_scope_decode_offset");

    hotspot.code = part_at("_code_begin", "", "_code_offset");
    hotspot.pc_descs = part_at("", "_immutable_data", "_scopes_pcs_offset");
    hotspot.scopes = part_at("_scopes_data_begin", "_immutable_data", "_scopes_data_offset");
    hotspot.metadata = exported_has(COMPILED, "_mutable_data")
                           ? part_at("", "_mutable_data", "_relocation_size")
                           : part_at("", "", "_metadata_offset");
    hotspot.deopt_handler =
        part_at("_deopt_handler_begin", "",
                "_deoptimize_offset|_deopt_handler_offset|_deopt_handler_entry_offset");
    /* Where there is no second handler, this is the method's own start, which nothing returns to.
     */
    hotspot.deopt_mh_handler =
        (struct blob_part){compiled_field_if_any("_deopt_mh_handler_begin"),
                           compiled_field_if_any("_deoptimize_mh_offset|_deopt_mh_handler_offset")};
}

static void learn_frames(void)
{
    hotspot.anchor = exported_place("JavaThread", "_anchor");
    hotspot.stack_base = exported_place("JavaThread|Thread", "_stack_base");
    hotspot.anchor_sp = exported_place("JavaFrameAnchor", "_last_Java_sp");
    hotspot.anchor_fp = exported_place("JavaFrameAnchor", "_last_Java_fp");
    hotspot.anchor_pc = exported_place("JavaFrameAnchor", "_last_Java_pc");
    hotspot.wrapper_anchor = exported_place("JavaCallWrapper", "_anchor");
    hotspot.call_stub_return = exported_static("StubRoutines", "_call_stub_return_address");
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
    hotspot.in_native = exported_constant("_thread_in_native");
    hotspot.os_thread = exported_place("JavaThread|Thread", "_osthread");
    hotspot.os_thread_id = exported_place("OSThread", "_thread_id");
    hotspot.knows_threads = exported_all_found() && hotspot.jni_env > 0 &&
                            hotspot.jni_env < JAVA_THREAD_MAX_BYTES &&
                            AT(int32_t, java_thread + hotspot.thread_state) == hotspot.in_native;
    learn_methods();
    if (hotspot.knows_threads && hotspot.knows_methods)
        learn_frames();
}

bool hotspot_in_native(JNIEnv *env)
{
    return hotspot.knows_threads &&
           AT(int32_t, hotspot_java_thread(env) + hotspot.thread_state) == hotspot.in_native;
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

bool hotspot_stack_of(int memory, uintptr_t java_thread, uintptr_t *base, uintptr_t *top)
{
    return hotspot.anchor && hotspot.stack_base &&
           memory_read(memory, java_thread + hotspot.stack_base, base, sizeof *base) &&
           memory_read(memory, java_thread + hotspot.anchor + hotspot.anchor_sp, top, sizeof *top);
}
