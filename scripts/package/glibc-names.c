/* What the static C++ runtime of a glibc system refers to and musl lacks. For musl-jdk.sh. */
#include <stdarg.h>
#include <stdio.h>

char __libc_single_threaded = 0;

/* Only a C++ exception would call this, and HotSpot throws none. */
int _dl_find_object(void *address, void *found)
{
    return -1;
}

int __sprintf_chk(char *buffer, int level, size_t capacity, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = vsnprintf(buffer, capacity >> 31 ? 0x7fffffff : capacity, format, values);
    va_end(values);
    return length;
}
