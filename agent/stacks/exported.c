#include "stacks/exported.h"

#include <dlfcn.h>
#include <string.h>

/* An array of entries that ends at one with no type name. */
struct table {
    uintptr_t first;
    uint64_t stride, type_name, field_name, is_static, value, address;
};

static struct {
    void *library;
    struct table fields, types, constants;
    bool missing; /* set by a look-up that fails */
} exported;

void *exported_symbol(const char *name)
{
    return exported.library ? dlsym(exported.library, name) : NULL;
}

static uint64_t exported_word(const char *name)
{
    const uint64_t *word = exported_symbol(name);
    exported.missing |= !word;
    return word ? *word : 0;
}

void exported_open(const char *path)
{
    exported.library = dlopen(*path ? path : NULL, RTLD_LAZY | RTLD_NOLOAD);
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
    exported.constants =
        (struct table){exported_word("gHotSpotVMIntConstants"),
                       exported_word("gHotSpotVMIntConstantEntryArrayStride"),
                       exported_word("gHotSpotVMIntConstantEntryNameOffset"),
                       .value = exported_word("gHotSpotVMIntConstantEntryValueOffset")};
    if (exported.missing)
        exported.fields.first = exported.types.first = exported.constants.first = 0;
}

void exported_begin(void)
{
    exported.missing = false;
}

bool exported_all_found(void)
{
    return !exported.missing;
}

static bool is_listed(const char *name, const char *list)
{
    for (const char *at = list;; at++) {
        const char *rest = name;
        while (*rest && *rest == *at)
            rest++, at++;
        if (!*rest && (!*at || *at == '|'))
            return true;
        if (!(at = strchr(at, '|')))
            return false;
    }
}

static uintptr_t find_entry(const struct table *table, const char *types, const char *field)
{
    for (uintptr_t entry = table->first; entry && AT(char *, entry + table->type_name);
         entry += table->stride)
        if (is_listed(AT(char *, entry + table->type_name), types) &&
            (!field || is_listed(AT(char *, entry + table->field_name), field)))
            return entry;
    return 0;
}

bool exported_has(const char *types, const char *field)
{
    return find_entry(&exported.fields, types, field) != 0;
}

uintptr_t exported_place(const char *types, const char *field)
{
    const struct table *table = &exported.fields;
    uintptr_t entry = find_entry(table, types, field);
    exported.missing |= !entry;
    if (!entry)
        return 0;
    return AT(uintptr_t,
              entry + (AT(int32_t, entry + table->is_static) ? table->address : table->value));
}

uintptr_t exported_static(const char *types, const char *field)
{
    uintptr_t address = exported_place(types, field);
    return address ? AT(uintptr_t, address) : 0;
}

size_t exported_size(const char *types)
{
    uintptr_t entry = find_entry(&exported.types, types, NULL);
    exported.missing |= !entry;
    return entry ? AT(uint64_t, entry + exported.types.value) : 0;
}

int32_t exported_constant(const char *name)
{
    uintptr_t entry = find_entry(&exported.constants, name, NULL);
    exported.missing |= !entry;
    return entry ? AT(int32_t, entry + exported.constants.value) : 0;
}

const void *exported_flag(const char *name)
{
    static struct {
        uintptr_t first;
        size_t count, stride, name, address;
    } flags;
    if (!flags.first) {
        exported_begin();
        flags.first = exported_static("JVMFlag|Flag", "flags");
        flags.count = exported_static("JVMFlag|Flag", "numFlags");
        flags.stride = exported_size("JVMFlag|Flag");
        flags.name = exported_place("JVMFlag|Flag", "_name");
        flags.address = exported_place("JVMFlag|Flag", "_addr");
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
