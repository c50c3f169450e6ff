#include "formats/chrome/mend.h"

#include <ctype.h>

#include "formats/chrome/json.h"

enum { END = -1, KEY_LIMIT = 256 };

static int peek(struct pf_mending *mending, size_t at)
{
    mending->needs_more |= at >= mending->text.size;
    return at < mending->text.size ? (unsigned char)mending->text.bytes[at] : END;
}

static bool is_one_of(int byte, const char *set)
{
    return byte > 0 && strchr(set, byte);
}

static size_t after_space(struct pf_mending *mending, size_t at, const char *and_these)
{
    while (pf_is_json_space((char)peek(mending, at)) || is_one_of(peek(mending, at), and_these))
        at++;
    return at;
}

/* If a key and its colon are at `at`, returns their end; else 0. */
static size_t after_key(struct pf_mending *mending, size_t at, struct pf_slice *key)
{
    if (peek(mending, at) != '"')
        return 0;
    size_t end = ++at;
    while (end - at < KEY_LIMIT && peek(mending, end) >= ' ' && peek(mending, end) != '"')
        end++;
    if (peek(mending, end) != '"')
        return 0;
    *key = (struct pf_slice){mending->text.bytes + at, end - at};
    end = after_space(mending, end + 1, "");
    return peek(mending, end) == ':' ? end + 1 : 0;
}

static bool starts_member_of_event(struct pf_mending *mending, size_t at)
{
    struct pf_slice key;
    return after_key(mending, at, &key) &&
           (pf_role_of(key) <= PF_ROLE_ID2 || pf_slice_is(key, "args"));
}

static bool starts_event(struct pf_mending *mending, size_t at)
{
    return peek(mending, at) == '{' &&
           starts_member_of_event(mending, after_space(mending, at + 1, ""));
}

bool pf_looks_like_event(struct pf_mending *mending)
{
    return starts_event(mending, 0);
}

/* Whether what follows a quote may follow a value, in the container that `closer` ends. */
static bool ends_value(struct pf_mending *mending, size_t quote, char closer)
{
    struct pf_slice key;
    size_t next = after_space(mending, quote + 1, ",");
    if (peek(mending, next) == closer) {
        next = after_space(mending, next + 1, "");
        return peek(mending, next) == END || is_one_of(peek(mending, next), ",]}[{");
    }
    return closer == '}' ? after_key(mending, next, &key)
                         : peek(mending, after_space(mending, quote + 1, "")) == ',';
}

/* The place of the closing quote, or 0. A string that runs into a member of this event or another
 * has lost its end, and so has one that runs into the zeros that a crash leaves in a file. */
static size_t string_end(struct pf_mending *mending, size_t start, char closer)
{
    size_t escaped = 0;
    for (size_t at = start; peek(mending, at) != END && !starts_member_of_event(mending, at);
         at++) {
        if (!peek(mending, at) && !peek(mending, at + 1))
            return 0;
        if (peek(mending, at) == '\\' && at != escaped)
            escaped = at + 1;
        if (peek(mending, at) != '"' || !ends_value(mending, at, closer))
            continue;
        /* After a backslash it may be an escape, or the end of a Windows path. */
        struct pf_slice key;
        size_t next = after_space(mending, at + 1, ",]}");
        if (at != escaped || after_key(mending, next, &key) || starts_event(mending, next) ||
            peek(mending, next) == END)
            return at;
    }
    return 0;
}

/* If one backslash starts no escape, the producer escaped nothing. */
static bool has_sound_escapes(struct pf_slice string)
{
    for (size_t at = 0; at < string.size; at++) {
        if (string.bytes[at] != '\\')
            continue;
        if (++at == string.size || !is_one_of(string.bytes[at], "\"\\/bfnrtu"))
            return false;
        for (size_t digit = 1; string.bytes[at] == 'u' && digit <= 4; digit++)
            if (at + digit >= string.size || !isxdigit((unsigned char)string.bytes[at + digit]))
                return false;
    }
    return true;
}

static void append_string(struct pf_mending *mending, struct pf_slice string)
{
    bool keeps_escapes = has_sound_escapes(string);
    pf_append_byte(mending->out, '"');
    for (size_t at = 0; at < string.size; at++) {
        unsigned char byte = (unsigned char)string.bytes[at];
        if (byte == '\\' && keeps_escapes) {
            pf_append(mending->out, (struct pf_slice){string.bytes + at++, 2});
        } else if (byte == '\\' || byte == '"' || byte < ' ') {
            pf_append_format(mending->out, "\\u%04x", byte);
            mending->was_broken = true;
        } else {
            pf_append_byte(mending->out, (char)byte);
        }
    }
    pf_append_byte(mending->out, '"');
}

/* A program in a German locale prints 4.25 as 4,25. In an object, where only a key may follow a
 * comma, that has no other meaning. Returns the end of such a number, or 0. */
static size_t mend_decimal_comma(struct pf_mending *mending, size_t start)
{
    size_t comma = start + (peek(mending, start) == '-');
    while (isdigit(peek(mending, comma)))
        comma++;
    if (comma == start || peek(mending, comma) != ',' || !isdigit(peek(mending, comma + 1)))
        return 0;
    size_t end = comma + 1;
    while (is_one_of(peek(mending, end), "0123456789eE+-"))
        end++;
    pf_append(mending->out, (struct pf_slice){mending->text.bytes + start, end - start});
    mending->out->bytes[mending->out->size - (end - comma)] = '.';
    mending->was_broken = true;
    return end;
}

/* A missing value becomes null, and a word such as NaN a string. */
static size_t mend_word(struct pf_mending *mending, size_t start)
{
    size_t end = start;
    while (isalnum(peek(mending, end)) || is_one_of(peek(mending, end), "+-._"))
        end++;
    struct pf_slice word = {mending->text.bytes + start, end - start};
    if (!word.size && !is_one_of(peek(mending, end), ",}"))
        return 0;
    bool is_sound =
        word.size && (pf_number_size(word.bytes) == word.size || pf_slice_is(word, "true") ||
                      pf_slice_is(word, "false") || pf_slice_is(word, "null"));
    mending->was_broken |= !is_sound;
    if (!word.size || is_sound)
        pf_append(mending->out, word.size ? word : pf_slice_of("null"));
    else
        append_string(mending, word);
    return end;
}

static size_t mend_container(struct pf_mending *mending, size_t at, size_t depth);

/* Returns the end of the value, or 0. */
static size_t mend_value(struct pf_mending *mending, size_t at, char closer, size_t depth)
{
    if (is_one_of(peek(mending, at), "{["))
        return depth < PF_JSON_DEPTH_LIMIT ? mend_container(mending, at, depth + 1) : 0;
    size_t end = closer == '}' ? mend_decimal_comma(mending, at) : 0;
    if (end)
        return end;
    if (peek(mending, at) != '"')
        return closer == ']' && peek(mending, at) == '}' ? 0 : mend_word(mending, at);
    end = string_end(mending, ++at, closer);
    if (!end)
        return 0;
    append_string(mending, (struct pf_slice){mending->text.bytes + at, end - at});
    return end + 1;
}

static size_t mend_container(struct pf_mending *mending, size_t at, size_t depth)
{
    char closer = peek(mending, at) == '{' ? '}' : ']';
    pf_append_byte(mending->out, mending->text.bytes[at++]);
    for (const char *comma = ""; peek(mending, at = after_space(mending, at, ",")) != closer;
         comma = ",") {
        pf_append_string(mending->out, comma);
        if (closer == '}') {
            struct pf_slice key;
            at = after_key(mending, at, &key);
            if (!at)
                return 0;
            append_string(mending, key);
            pf_append_byte(mending->out, ':');
        }
        at = mend_value(mending, after_space(mending, at, ""), closer, depth);
        if (!at)
            return 0;
    }
    pf_append_byte(mending->out, closer);
    return at + 1;
}

bool pf_mend(struct pf_mending *mending)
{
    mending->size = mend_container(mending, 0, 1);
    return mending->size;
}
