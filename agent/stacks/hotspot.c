#include "stacks/hotspot.h"

#include "core/base/arena.h"
#include "core/base/hot.h"
#include "record/glibc.h"
#include "record/loaded_elf.h"

#include <dlfcn.h>
#include <string.h>

#define THREAD_IN_NATIVE 4
#define JAVA_THREAD_MAX_BYTES 8192
/* The table does not say where things are in an interpreter's frame, nor how long a jmethodID can
 * be read. Both are known for these. */
#define OLDEST_KNOWN_FRAMES 8
#define NEWEST_KNOWN_FRAMES 25

HOT_DATA struct hotspot hotspot;

/* An array of entries that ends at one with no type name. */
struct table {
    uintptr_t first;
    uint64_t stride, type_name, field_name, is_static, value, address;
};

static struct {
    void *library;
    struct table fields, types;
    bool missing; /* set by a look-up that fails */
} exported;

void *hotspot_symbol(const char *name)
{
    return exported.library ? dlsym(exported.library, name) : NULL;
}

static uint64_t exported_word(const char *name)
{
    const uint64_t *word = hotspot_symbol(name);
    exported.missing |= !word;
    return word ? *word : 0;
}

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
    exported.library = dlopen(*hotspot.path ? hotspot.path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    exported.fields = (struct table){exported_word("gHotSpotVMStructs"),
                                     exported_word("gHotSpotVMStructEntryArrayStride"),
                                     exported_word("gHotSpotVMStructEntryTypeNameOffset"),
                                     exported_word("gHotSpotVMStructEntryFieldNameOffset"),
                                     exported_word("gHotSpotVMStructEntryIsStaticOffset"),
                                     exported_word("gHotSpotVMStructEntryOffsetOffset"),
                                     exported_word("gHotSpotVMStructEntryAddressOffset")};
    exported.types = (struct table){exported_word("gHotSpotVMTypes"),
                                    exported_word("gHotSpotVMTypeEntryArrayStride"),
                                    exported_word("gHotSpotVMTypeEntryTypeNameOffset"),
                                    .value = exported_word("gHotSpotVMTypeEntrySizeOffset")};
    if (exported.missing)
        exported.fields.first = exported.types.first = 0;
}

/* `types` is a list such as "nmethod CompiledMethod": fields move between classes. */
static bool is_listed(const char *type, const char *types)
{
    size_t length = strlen(type);
    for (const char *at = types; (at = strstr(at, type)); at++)
        if ((at == types || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static uintptr_t find_entry(const struct table *table, const char *types, const char *field)
{
    for (uintptr_t entry = table->first; entry && AT(char *, entry + table->type_name);
         entry += table->stride)
        if ((!field || !strcmp(AT(char *, entry + table->field_name), field)) &&
            is_listed(AT(char *, entry + table->type_name), types))
            return entry;
    return 0;
}

static bool has_field(const char *types, const char *field)
{
    return find_entry(&exported.fields, types, field) != 0;
}

/* The offset of a field, or the address of a static one. */
static uintptr_t place_of(const char *types, const char *field)
{
    const struct table *table = &exported.fields;
    uintptr_t entry = find_entry(table, types, field);
    exported.missing |= !entry;
    if (!entry)
        return 0;
    return AT(uintptr_t,
              entry + (AT(int32_t, entry + table->is_static) ? table->address : table->value));
}

static uintptr_t static_word(const char *types, const char *field)
{
    uintptr_t address = place_of(types, field);
    return address ? AT(uintptr_t, address) : 0;
}

static size_t size_of(const char *types)
{
    uintptr_t entry = find_entry(&exported.types, types, NULL);
    exported.missing |= !entry;
    return entry ? AT(uint64_t, entry + exported.types.value) : 0;
}

const void *hotspot_flag(const char *name)
{
    static struct {
        uintptr_t first;
        size_t count, stride, name, address;
    } flags;
    if (!flags.first) {
        exported.missing = false;
        flags.first = static_word("JVMFlag Flag", "flags");
        flags.count = static_word("JVMFlag Flag", "numFlags");
        flags.stride = size_of("JVMFlag Flag");
        flags.name = place_of("JVMFlag Flag", "_name");
        flags.address = place_of("JVMFlag Flag", "_addr");
        if (exported.missing)
            flags.count = 0;
    }
    for (size_t i = 0; i < flags.count; i++) {
        uintptr_t flag = flags.first + i * flags.stride;
        const char *found = AT(char *, flag + flags.name);
        if (found && *found == *name && !strcmp(found, name))
            return AT(void *, flag + flags.address);
    }
    return NULL;
}

static void learn_code_heaps(void)
{
    if (has_field("CodeCache", "_heap")) {
        hotspot.code_heaps[0] = static_word("CodeCache", "_heap");
        hotspot.code_heap_count = 1;
        return;
    }
    uintptr_t array = static_word("CodeCache", "_heaps");
    size_t length = place_of("GrowableArrayBase GenericGrowableArray", "_len");
    size_t data = place_of("GrowableArray<int>", "_data");
    if (exported.missing || !array)
        return;
    while (hotspot.code_heap_count < COUNT_OF(hotspot.code_heaps) &&
           hotspot.code_heap_count < AT(uint32_t, array + length)) {
        hotspot.code_heaps[hotspot.code_heap_count] =
            AT(uintptr_t *, array + data)[hotspot.code_heap_count];
        hotspot.code_heap_count++;
    }
}

static void learn_compiled_code(void)
{
    learn_code_heaps();
    hotspot.heap_memory = place_of("CodeHeap", "_memory");
    hotspot.heap_segment_map = place_of("CodeHeap", "_segmap");
    hotspot.heap_segment_shift = place_of("CodeHeap", "_log2_segment_size");
    hotspot.space_low = place_of("VirtualSpace", "_low");
    hotspot.space_high = place_of("VirtualSpace", "_high");
    hotspot.block_bytes = size_of("HeapBlock");
    hotspot.block_used = place_of("HeapBlock::Header", "_used");
    hotspot.blob_name = place_of("CodeBlob", "_name");
    hotspot.blob_bytes = place_of("CodeBlob", "_size");
    hotspot.blob_frame_words = place_of("CodeBlob", "_frame_size");
    hotspot.compile_id = place_of("nmethod", "_compile_id");
    hotspot.original_pc = place_of("nmethod", "_orig_pc_offset");

    static const char *const handlers[][2] = {{"_deopt_handler_begin", "_deopt_mh_handler_begin"},
                                              {"_deopt_handler_offset", "_deopt_mh_handler_offset"},
                                              {"_deoptimize_offset", "_deoptimize_mh_offset"}};
    size_t form = 0;
    while (form + 1 < COUNT_OF(handlers) && !has_field("nmethod CompiledMethod", handlers[form][0]))
        form++;
    hotspot.deopt_handler = place_of("nmethod CompiledMethod", handlers[form][0]);
    hotspot.deopt_mh_handler = place_of("nmethod CompiledMethod", handlers[form][1]);
    hotspot.deopt_handlers_are_offsets = form > 0;
}

static void learn_frames(void)
{
    hotspot.anchor = place_of("JavaThread", "_anchor");
    hotspot.stack_base = place_of("JavaThread Thread", "_stack_base");
    hotspot.anchor_sp = place_of("JavaFrameAnchor", "_last_Java_sp");
    hotspot.anchor_fp = place_of("JavaFrameAnchor", "_last_Java_fp");
    hotspot.anchor_pc = place_of("JavaFrameAnchor", "_last_Java_pc");
    hotspot.wrapper_anchor = place_of("JavaCallWrapper", "_anchor");
    hotspot.call_stub_return = static_word("StubRoutines", "_call_stub_return_address");
    hotspot.const_method = place_of("Method", "_constMethod");
    hotspot.const_method_bytes = size_of("ConstMethod");
    hotspot.const_method_words = place_of("ConstMethod", "_constMethod_size");
    hotspot.constants = place_of("ConstMethod", "_constants");
    hotspot.code_bytes = place_of("ConstMethod", "_code_size");
    learn_compiled_code();

    uintptr_t interpreter = static_word("AbstractInterpreter", "_code");
    size_t start = place_of("StubQueue", "_stub_buffer");
    size_t bytes = place_of("StubQueue", "_buffer_limit");
    if (exported.missing || !interpreter)
        return;
    hotspot.interpreter_start = AT(uintptr_t, interpreter + start);
    hotspot.interpreter_end = hotspot.interpreter_start + AT(uint32_t, interpreter + bytes);
    hotspot.knows_frames = hotspot.code_heap_count > 0;
}

void hotspot_learn_layout(JNIEnv *env, uintptr_t java_thread)
{
    exported.missing = false;
    hotspot.jni_env = (ptrdiff_t)((uintptr_t)env - java_thread);
    hotspot.thread_state = place_of("JavaThread", "_thread_state");
    hotspot.os_thread = place_of("JavaThread Thread", "_osthread");
    hotspot.os_thread_id = place_of("OSThread", "_thread_id");
    hotspot.knows_threads = !exported.missing && hotspot.jni_env > 0 &&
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

bool hotspot_in_native(JNIEnv *env)
{
    return hotspot.knows_threads &&
           AT(int32_t, hotspot_java_thread(env) + hotspot.thread_state) == THREAD_IN_NATIVE;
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
