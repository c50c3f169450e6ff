#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <strings.h>
#include <wchar.h>

#include "base/vector.h"

/* The size of the multi-byte character at `at`, by table 3-7 of the Unicode standard; else 0. */
static size_t character_size(const unsigned char *at, size_t left)
{
    size_t size = 2 + (size_t)(at[0] >= 0xe0) + (size_t)(at[0] >= 0xf0);
    if (at[0] < 0xc2 || at[0] > 0xf4 || size > left)
        return 0;
    if ((at[0] == 0xe0 && at[1] < 0xa0) || (at[0] == 0xed && at[1] > 0x9f) ||
        (at[0] == 0xf0 && at[1] < 0x90) || (at[0] == 0xf4 && at[1] > 0x8f))
        return 0;
    for (size_t i = 1; i < size; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

size_t pf_utf8_prefix(struct pf_slice text)
{
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    size_t at = 0;
    while (at + 8 <= text.size && !(pf_load64(bytes + at) & 0x8080808080808080))
        at += 8;
    for (size_t size = 1; at < text.size && size; at += size)
        size = bytes[at] < 0x80 ? 1 : character_size(bytes + at, text.size - at);
    return at;
}

void pf_append_utf8(struct pf_buffer *buffer, struct pf_slice text)
{
    for (;;) {
        size_t valid = pf_utf8_prefix(text);
        pf_append(buffer, (struct pf_slice){text.bytes, valid});
        if (valid == text.size)
            return;
        pf_append_format(buffer, "\\x%02x", (unsigned char)text.bytes[valid]);
        text = pf_slice_from(text, valid + 1);
    }
}

/* Passes over whole vectors of bytes that need no escape. */
PF_INLINE size_t plain_prefix(struct pf_slice text, char special, char other_special)
{
    size_t at = 0;
    for (; at + PF_VECTOR_SIZE <= text.size; at += PF_VECTOR_SIZE) {
        pf_vector bytes = pf_load_vector(text.bytes + at);
        if (pf_mask((bytes < 0x20) | (bytes >= 0x7f) | (bytes == (unsigned char)special) |
                    (bytes == (unsigned char)other_special)))
            break;
    }
    return at;
}

/* Escapes control characters, C1 included, and the two given bytes. */
PF_INLINE void append_escaped(struct pf_buffer *buffer, struct pf_slice text, const char *prefix,
                              char special, char other_special)
{
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    size_t copied = 0;
    for (size_t at = plain_prefix(text, special, other_special); at < text.size; at++) {
        bool is_c1 = bytes[at] == 0xc2 && at + 1 < text.size && bytes[at + 1] < 0xa0;
        bool is_control = bytes[at] < 0x20 || bytes[at] == 0x7f || is_c1;
        if (PF_LIKELY(!is_control && text.bytes[at] != special && text.bytes[at] != other_special))
            continue;
        pf_append(buffer, (struct pf_slice){text.bytes + copied, at - copied});
        at += is_c1;
        copied = at + 1;
        if (!is_control)
            pf_append(buffer, (struct pf_slice){(char[]){'\\', text.bytes[at]}, 2});
        else if (bytes[at] == '\t' || bytes[at] == '\n' || bytes[at] == '\r')
            pf_append_format(buffer, "\\%c", "tn  r"[bytes[at] - '\t']);
        else
            pf_append_format(buffer, "%s%02x", prefix, bytes[at]);
    }
    pf_append(buffer, pf_slice_from(text, copied));
}

void pf_append_printable(struct pf_buffer *buffer, struct pf_slice text)
{
    append_escaped(buffer, text, "\\x", 0, 0);
}

void pf_append_tsv(struct pf_buffer *buffer, struct pf_slice text)
{
    append_escaped(buffer, text, "\\x", '\\', 0);
}

void pf_append_json(struct pf_buffer *buffer, struct pf_slice text)
{
    pf_append_byte(buffer, '"');
    append_escaped(buffer, text, "\\u00", '\\', '"');
    pf_append_byte(buffer, '"');
}

size_t pf_character_count(struct pf_slice text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += (text.bytes[i] & 0xc0) != 0x80;
    return count;
}

/* Texts are UTF-8, whatever the user's locale is. NULL if the system has no such locale. */
static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!utf8_locale)
        utf8_locale = newlocale(LC_CTYPE_MASK, "en_US.UTF-8", NULL);
}

size_t pf_display_width(struct pf_slice text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    size_t count = pf_character_count(text), width = 0;
    if (count == text.size || pthread_once(&once, load_utf8_locale) != 0 || !utf8_locale)
        return count;
    locale_t previous = uselocale(utf8_locale);
    while (text.size) {
        wchar_t character;
        size_t size = mbrtowc(&character, text.bytes, text.size, &(mbstate_t){0});
        bool is_valid = size && size <= text.size;
        int columns = is_valid ? wcwidth(character) : 1;
        width += columns < 0 ? 1 : (size_t)columns;
        text = pf_slice_from(text, is_valid ? size : 1);
    }
    uselocale(previous);
    return width;
}

bool pf_is_listed(struct pf_slice word, const char *list, char separator)
{
    for (struct pf_slice rest = pf_slice_of(list), item; pf_slice_split(&rest, separator, &item);)
        if (pf_slice_equal(word, item))
            return true;
    return false;
}

bool pf_is_among(struct pf_slice word, const char *words)
{
    for (struct pf_slice rest = pf_slice_of(words), other; pf_slice_split(&rest, ' ', &other);)
        if (word.size == other.size && strncasecmp(word.bytes, other.bytes, word.size) == 0)
            return true;
    return false;
}

struct pf_slice pf_after_space(struct pf_slice text)
{
    while (text.size && isspace((unsigned char)*text.bytes))
        text = pf_slice_from(text, 1);
    return text;
}

size_t pf_edit_distance(struct pf_slice a, struct pf_slice b)
{
    size_t row[64];
    if (a.size >= PF_COUNT(row) || b.size >= PF_COUNT(row))
        return PF_MAX(a.size, b.size);
    for (size_t j = 0; j <= b.size; j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t changed = diagonal + (a.bytes[i] != b.bytes[j]);
            diagonal = row[j + 1];
            row[j + 1] = PF_MIN(changed, PF_MIN(row[j], diagonal) + 1);
        }
    }
    return row[b.size];
}
