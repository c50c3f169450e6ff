VERSION := 0.1.0
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Debian's names. `make deps` installs the first list, and `make deps test` both.
BUILD_PACKAGES := gcc libc6-dev pkg-config libyajl-dev libcsv-dev libzstd-dev libisal-dev \
	libpcre2-dev libsqlite3-dev libopen-trace-format2-dev libcairo2-dev fonts-dejavu-core lowdown
TEST_PACKAGES := zstd gzip xz-utils acl locales mawk gawk jq sqlite3 time graphviz parallel openmpi-bin libopenmpi-dev \
	eztrace libeztrace-dev \
	chromium chromium-driver curl poppler-utils libxml2-utils man-db git dpkg-dev \
	clang libclang-rt-dev clang-format clang-tidy shellcheck eslint node-typescript

# A variant is a second build of everything, under build/.
VARIANT ?= release
FLAGS_sanitize := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS_threads := -O1 -fsanitize=thread
FLAGS_portable := -DPF_PORTABLE -funsigned-char # as on Arm and POWER
OUT := build/$(VARIANT)
BIN := $(if $(filter release,$(VARIANT)),bin,$(OUT)/bin)

has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)
MISSING := $(strip $(if $(call has_header,yajl/yajl_parse.h),,libyajl-dev) \
	$(if $(call has_header,csv.h),,libcsv-dev) $(if $(call has_header,zstd.h),,libzstd-dev))
HAS_ISAL := $(call has_header,isa-l/igzip_lib.h)
HAS_PCRE2 := $(call has_header,pcre2.h -DPCRE2_CODE_UNIT_WIDTH=8)
HAS_SQLITE := $(call has_header,sqlite3.h)
HAS_OTF2 := $(shell $(PKG_CONFIG) --atleast-version=3 otf2 2>/dev/null && echo yes)
HAS_CAIRO := $(shell $(PKG_CONFIG) --exists cairo 2>/dev/null && echo yes)

# These are compiled a second time, for processors that have AVX2: see lib/base/vector.h. The threads
# variant goes without, so that the first copy is tested too.
AVX2_SOURCES := $(if $(filter-out portable threads,$(VARIANT)), \
	$(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),lib/formats/chrome/match.c))

WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla -Wundef $(if $(WERROR),-Werror)
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -Ilib -DPF_VERSION='"$(VERSION)"' \
	$(if $(strip $(AVX2_SOURCES)),-DPF_HAVE_AVX2_COPIES) \
	$(if $(HAS_ISAL),-DPF_HAVE_ISAL) $(if $(HAS_PCRE2),-DPF_HAVE_PCRE2) \
	$(if $(HAS_SQLITE),-DPF_HAVE_SQLITE) \
	$(if $(HAS_OTF2),-DPF_HAVE_OTF2 $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags otf2))) \
	$(if $(HAS_CAIRO),$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags cairo)))
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) -pthread -ftree-vectorize $(CPPFLAGS) $(CFLAGS) $(FLAGS_$(VARIANT))
LIBRARIES := -Wl,--as-needed -lyajl -lcsv -lzstd $(if $(HAS_ISAL),-lisal) $(if $(HAS_PCRE2),-lpcre2-8) \
	$(if $(HAS_SQLITE),-lsqlite3) \
	$(if $(HAS_OTF2),$(shell $(PKG_CONFIG) --libs otf2)) \
	$(if $(HAS_CAIRO),$(shell $(PKG_CONFIG) --libs cairo)) -lm
LINK = $(COMPILE) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

PICTURE_TOOLS := pf-timeline pf-heatmap pf-flame pf-chart pf-report
LEFT_OUT := $(if $(HAS_CAIRO),,lib/draw/% lib/report/% $(PICTURE_TOOLS:%=cmd/%.c) \
	tests/programs/png-colours.c)
LEFT_OUT += $(if $(HAS_SQLITE),,$(filter-out %/format.c,$(wildcard lib/formats/sqlite/*.c)))
LEFT_OUT += $(if $(HAS_OTF2),,$(filter-out %/format.c,$(wildcard lib/formats/otf2/*.c)) \
	$(wildcard tests/programs/*otf2*.c))
SOURCES := $(filter-out $(LEFT_OUT),$(wildcard lib/*/*.c lib/*/*/*.c lib/*/*/*/*.c))
TOOLS := $(patsubst cmd/%.c,%,$(filter-out $(LEFT_OUT),$(wildcard cmd/*.c)))
# Unit tests, and the programs that tests and benchmarks run.
TEST_PROGRAMS := $(patsubst %.c,$(OUT)/%, \
	$(filter-out $(LEFT_OUT),$(wildcard tests/unit/*.c tests/programs/*.c)))

.PHONY: all libraries deps demo test check test-programs bench lint format clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS:%=$(BIN)/%)
	@$(if $(HAS_ISAL),,echo "Left out for want of libisal-dev: reading gzip")
	@$(if $(HAS_PCRE2),,echo "Left out for want of libpcre2-dev: regular expressions")
	@$(if $(HAS_SQLITE),,echo "Left out for want of libsqlite3-dev: reading Nsight Systems and rocpd databases")
	@$(if $(HAS_OTF2),,echo "Left out for want of libopen-trace-format2-dev or pkg-config: reading OTF2")
	@$(if $(HAS_CAIRO),,echo "Left out for want of libcairo2-dev or pkg-config: $(PICTURE_TOOLS)")

libraries:
	@$(if $(MISSING),echo "Missing: $(MISSING). On Debian run: make deps" >&2; false)

# Changes when a library has been installed or a flag set, so that everything is compiled again.
CONFIGURATION := $(VERSION) isal=$(HAS_ISAL) pcre2=$(HAS_PCRE2) cairo=$(HAS_CAIRO) \
	otf2=$(HAS_OTF2) sqlite=$(HAS_SQLITE) $(CC) $(CPPFLAGS) $(CFLAGS)
$(OUT)/configuration: libraries
	@mkdir -p $(@D)
	@echo '$(CONFIGURATION)' | cmp -s - $@ || echo '$(CONFIGURATION)' >$@

$(OUT)/%.o: %.c $(OUT)/configuration
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(OUT)/%.avx2.o: %.c $(OUT)/configuration
	@mkdir -p $(@D)
	$(COMPILE) -mavx2 -mbmi -mbmi2 -DPF_AVX2_COPY -MMD -MP -c -o $@ $<

$(OUT)/libpf.a: $(SOURCES:%.c=$(OUT)/%.o) $(AVX2_SOURCES:%.c=$(OUT)/%.avx2.o)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BIN)/%: $(OUT)/cmd/%.o $(OUT)/libpf.a
	@mkdir -p $(@D)
	$(LINK)

$(TEST_PROGRAMS): %: %.o $(OUT)/libpf.a
	$(LINK)

# The main job's tools with a clock for their serial work.
CLOCKED_TOOLS := $(addprefix $(OUT)/clocked/pf-,parse nest reduce)
$(OUT)/clocked/%: $(OUT)/cmd/%.o $(OUT)/tests/bench/serial-clock.o $(OUT)/libpf.a
	@mkdir -p $(@D)
	$(LINK) -Wl,--wrap=pf_queue_submit,--wrap=write

deps:
	@tests/install-packages $(BUILD_PACKAGES) $(if $(filter test,$(MAKECMDGOALS)),$(TEST_PACKAGES))

# These start make again, so that it finds what `deps` has just installed.
AGAIN = $(MAKE) --no-print-directory -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

demo: $(AFTER_DEPS)
	@+$(AGAIN) all
	bin/pf-parse examples/solver.pfw | bin/pf-nest | bin/pf-reduce --to table

TESTED_VARIANTS ?= release sanitize portable threads
test: $(AFTER_DEPS)
	@+$(foreach variant,$(TESTED_VARIANTS),$(AGAIN) VARIANT=$(variant) all test-programs &&) true
	@tests/run $(TESTED_VARIANTS:%=--variant %)

test-programs: $(TEST_PROGRAMS)

# One variant, and with ONLY='tests/cli/nest.sh' some files.
check: all test-programs
	@tests/run --variant $(VARIANT) $(ONLY)

# ONLY='pipeline' or 'pipeline:kineto' picks some; tests/bench/run tells of the other settings.
bench: all test-programs $(CLOCKED_TOOLS)
	@tests/bench/run $(ONLY)

lint:
	@tests/lint $(ONLY) -- $(LANGUAGE)

format:
	clang-format -i $(filter %.c %.h,$(or $(ONLY),$(shell find cmd lib tests examples -name '*.[ch]')))

clean:
	rm -rf bin build

include .packaging/packaging.mk $(wildcard lib/*/*.mk tests/*/*.mk)
-include $(shell find $(OUT) -name '*.d' 2>/dev/null)
