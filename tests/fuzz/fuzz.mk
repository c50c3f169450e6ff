# `make fuzz` runs libFuzzer on each target, or with ONLY='trace stream' on some. What it finds is
# left in build/fuzz; a small input that showed a fault belongs in tests/fuzz/inputs.
FUZZ_SECONDS ?= 600
FUZZ_TARGETS := $(filter-out fuzz replay,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZERS := $(FUZZ_TARGETS:%=$(OUT)/tests/fuzz/%)
FLAGS_fuzz := $(FLAGS_sanitize) -fsanitize=fuzzer-no-link -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

.PHONY: fuzz
fuzz:
	@+$(MAKE) --no-print-directory VARIANT=fuzz CC=clang $(addprefix fuzz-,$(or $(ONLY),$(FUZZ_TARGETS)))

# A refused input leaves its memory behind, so the work is done in short-lived children.
fuzz-%: $(OUT)/tests/fuzz/%
	@mkdir -p $(OUT)/corpus/$*
	ASAN_OPTIONS=detect_leaks=0 $< -fork=1 -ignore_ooms=0 -ignore_timeouts=0 -timeout=20 -rss_limit_mb=8192 \
		-max_len=4096 -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=$(OUT)/$*- \
		$(OUT)/corpus/$* tests/fuzz/inputs/$*

$(FUZZERS): %: %.o $(OUT)/tests/fuzz/fuzz.o \
		$(if $(filter fuzz,$(VARIANT)),,$(OUT)/tests/fuzz/replay.o) $(OUT)/libpf.a
	$(LINK) $(if $(filter fuzz,$(VARIANT)),-fsanitize=fuzzer)

test-programs: $(FUZZERS)
