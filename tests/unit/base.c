#include "base/number.h"
#include "base/text.h"
#include "base/units.h"
#include "base/varint.h"
#include "check.h"

static bool scales_to(const char *text, int shift, int64_t expected)
{
    struct pf_decimal number;
    int64_t scaled;
    return pf_parse_decimal(pf_slice_of(text), &number) &&
           pf_decimal_scale(number, shift, &scaled) && scaled == expected;
}

static void test_decimals(void)
{
    struct pf_decimal number;
    int64_t scaled;
    CHECK(scales_to("1712195495519689.047", 3, 1712195495519689047));
    CHECK(scales_to("8.8520000000000003", 3, 8852));
    CHECK(scales_to("9.9999999999999995e-07", 9, 1000));
    CHECK(scales_to("0.0005", 3, 1) && scales_to("0.0025", 3, 3) && scales_to("-0.0025", 3, -3));
    CHECK(scales_to("0.00049999999999999999999999999999999999999999", 3, 0));
    CHECK(scales_to("9223372036854775807", 0, INT64_MAX));
    CHECK(pf_parse_decimal(pf_slice_of("1.06e269"), &number) &&
          !pf_decimal_scale(number, 3, &scaled));
    const char *const others[] = {"", "-", ".", "1e", "1e+", "0x10", "1 ", "nan", "1.2.3"};
    for (size_t i = 0; i < PF_COUNT(others); i++)
        CHECK(!pf_parse_decimal(pf_slice_of(others[i]), &number));
}

static void test_printing(void)
{
    struct pf_buffer text = {0};
    pf_append_microseconds(&text, -5);
    CHECK_TEXT(&text, "-0.005");
    pf_append_microseconds(&text, (pf_int)INT64_MAX * 1000 + 7);
    CHECK_TEXT(&text, "9223372036854775807.007");
    pf_append_duration(&text, 12345678);
    CHECK_TEXT(&text, "12.3 ms");
    pf_append_duration(&text, 999999);
    CHECK_TEXT(&text, "1.00 ms");
    for (uint64_t seed = 0; seed < 100000;) {
        char expected[32];
        int64_t integer = (int64_t)random_below(&seed, UINT64_MAX) >> random_below(&seed, 64);
        snprintf(expected, sizeof expected, "%lld", (long long)integer);
        pf_append_integer(&text, integer);
        CHECK_TEXT(&text, expected);
        double real = (double)integer / (double)pf_powers_of_ten[random_below(&seed, 20)], again;
        pf_append_real(&text, real);
        CHECK(strtod(pf_buffer_string(&text), NULL) == real);
        CHECK(pf_parse_real(pf_buffer_slice(&text), &again) && again == real);
        text.size = 0;
    }
    free(text.bytes);
}

static void test_units(void)
{
    int64_t ns;
    size_t bytes;
    CHECK(pf_parse_duration(pf_slice_of("1.5 s"), 0, &ns) && ns == 1500000000);
    CHECK(pf_parse_duration(pf_slice_of("2\xc2\xb5s"), 0, &ns) && ns == 2000);
    CHECK(pf_parse_duration(pf_slice_of("3"), PF_MILLISECOND, &ns) && ns == 3000000);
    CHECK(!pf_parse_duration(pf_slice_of("3"), 0, &ns) &&
          !pf_parse_duration(pf_slice_of("9e9h"), 0, &ns));
    CHECK(pf_parse_size(pf_slice_of("16MiB"), &bytes) && bytes == 16 << 20);
}

static void test_text(void)
{
    struct pf_buffer text = {0};
    pf_append_utf8(&text, pf_slice_of("a\xf6 \xc3\xb6 \xed\xa0\x80"));
    CHECK_TEXT(&text, "a\\xf6 \xc3\xb6 \\xed\\xa0\\x80");
    pf_append_printable(&text, pf_slice_of("\033[2J\t"));
    CHECK_TEXT(&text, "\\x1b[2J\\t");
    pf_append_json(&text, pf_slice_of("\"\\\x02"));
    CHECK_TEXT(&text, "\"\\\"\\\\\\u0002\"");
    free(text.bytes);
}

static void check_varint(uint64_t number)
{
    char bytes[PF_VARINT_MAX + PF_SLACK] = {0};
    const char *at = bytes, *end = pf_put_varint(bytes, number);
    CHECK(pf_get_varint(&at) == number && at == end);

    pf_uint wide = (pf_uint)number << 64 | number, again;
    end = pf_put_wide_varint(bytes, wide);
    CHECK(pf_get_wide_varint(bytes, &again) == end && again == wide &&
          end - bytes <= PF_VARINT_MAX);
}

int main(void)
{
    test_decimals();
    test_printing();
    test_units();
    test_text();
    for (uint64_t number = 0, seed = 0; number < 70000; number++) {
        check_varint(number);
        check_varint(random_below(&seed, UINT64_MAX) >> number % 64);
    }
    check_varint(UINT64_MAX);
    return 0;
}
