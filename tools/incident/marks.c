#include "incident/marks.h"

#include <string.h>

/* Wherever a mark lies, one of the words that are looked at is wholly within its beginning. */
#define STRIDE (MARK_MIN_BYTES - sizeof(uint64_t) + 1)

static uint64_t word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return word;
}

static size_t home_of(uint64_t word)
{
    return word * 0x9e3779b97f4a7c15U >> (64 - MARK_FILTER_BITS);
}

/* Words that share a home leave the bits of both there, and a word passes if it has no others. */
void marks_prepare(struct marks *marks, const char *const *texts)
{
    marks->texts = texts;
    for (; *texts; texts++)
        for (const char *at = *texts; at < *texts + STRIDE; at++)
            marks->words[home_of(word_at(at))] |= word_at(at);
}

static bool occurs_at(const struct marks *marks, const char *text, size_t bytes, size_t at)
{
    for (const char *const *mark = marks->texts; *mark; mark++) {
        size_t length = strlen(*mark);
        for (size_t back = 0; back < STRIDE && back <= at; back++)
            if (text[at] == (*mark)[back] && at - back + length <= bytes &&
                !memcmp(text + at - back, *mark, length))
                return true;
    }
    return false;
}

bool marks_occur(const struct marks *marks, const char *text, size_t bytes)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes; at += STRIDE) {
        uint64_t word = word_at(text + at);
        if (!(word & ~marks->words[home_of(word)]) && occurs_at(marks, text, bytes, at))
            return true;
    }
    return false;
}
