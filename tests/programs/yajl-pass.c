/* The benchmark's peer: yajl reads standard input with callbacks that do nothing. Numbers stay
 * text and strings are not checked for UTF-8, which is yajl at its quickest. */
#include <stdio.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>

static int on_token(void *context)
{
    (void)context;
    return 1;
}

static int on_boolean(void *context, int value)
{
    (void)value;
    return on_token(context);
}

static int on_number(void *context, const char *text, size_t size)
{
    (void)text, (void)size;
    return on_token(context);
}

static int on_string(void *context, const unsigned char *text, size_t size)
{
    return on_number(context, (const char *)text, size);
}

int main(void)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_token,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_token,
        .yajl_map_key = on_string,
        .yajl_end_map = on_token,
        .yajl_start_array = on_token,
        .yajl_end_array = on_token,
    };
    static unsigned char bytes[128 * 1024];
    yajl_handle parser = yajl_alloc(&callbacks, NULL, NULL);
    yajl_config(parser, yajl_allow_multiple_values, 1);
    yajl_config(parser, yajl_dont_validate_strings, 1);

    ssize_t size;
    do
        size = read(STDIN_FILENO, bytes, sizeof bytes);
    while (size > 0 && yajl_parse(parser, bytes, (size_t)size) == yajl_status_ok);
    yajl_free(parser);
    if (size)
        fputs("yajl-pass: the input is not JSON\n", stderr);
    return size != 0;
}
