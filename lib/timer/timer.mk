# The installed library. It is static, so that a job needs no library path on the compute nodes, and
# position-independent, so that it can go into a shared object.
TIMER_OBJECTS := $(patsubst %.c,$(OUT)/%.o,$(wildcard lib/timer/*.c))

$(TIMER_OBJECTS): LANGUAGE += -fPIC -fno-semantic-interposition

$(OUT)/libpf-timer.a: $(TIMER_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(OUT)/pf-timer.pc: lib/timer/pf-timer.pc.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< >$@

.PHONY: install-timer
all: $(OUT)/libpf-timer.a $(OUT)/pf-timer.pc
install: install-timer

install-timer: $(OUT)/libpf-timer.a $(OUT)/pf-timer.pc
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/pf" lib/timer/pf/timer.h
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib" $(OUT)/libpf-timer.a
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/pkgconfig" $(OUT)/pf-timer.pc
