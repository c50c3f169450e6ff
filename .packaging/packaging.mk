# Installing, and the three packages, which land in build/.
.PHONY: install dist deb bundle test-packages

HAS_LOWDOWN := $(shell command -v lowdown)
TOPIC_PAGES := $(if $(HAS_LOWDOWN),$(OUT)/man/pf.7 $(OUT)/man/pf-stream.5)
SHARE = $(DESTDIR)$(PREFIX)/share

$(OUT)/man/%.1: $(BIN)/%
	@mkdir -p $(@D)
	$< --describe man >$@

$(OUT)/completions/%: $(BIN)/%
	@mkdir -p $(@D)
	$< --describe bash >$@

$(OUT)/man/pf.7: docs/tools.md .packaging/man-page $(OUT)/configuration
	.packaging/man-page $< $@ $(VERSION) 'filters for the performance data of parallel runs'

$(OUT)/man/pf-stream.5: docs/stream.md .packaging/man-page $(OUT)/configuration
	.packaging/man-page $< $@ $(VERSION) 'the format of the records that pf tools exchange'

install: all $(TOOLS:%=$(OUT)/man/%.1) $(TOOLS:%=$(OUT)/completions/%) $(TOPIC_PAGES)
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(TOOLS:%=$(BIN)/%)
	install -D -m 644 -t "$(SHARE)/bash-completion/completions" $(TOOLS:%=$(OUT)/completions/%)
	install -D -m 644 -t "$(SHARE)/man/man1" $(TOOLS:%=$(OUT)/man/%.1)
	install -D -m 644 -t "$(SHARE)/doc/pf" LICENSE README.md
	cp -R docs examples "$(SHARE)/doc/pf" && chmod -R a+rX "$(SHARE)/doc/pf"
ifneq ($(HAS_LOWDOWN),)
	install -D -m 644 -t "$(SHARE)/man/man5" $(OUT)/man/pf-stream.5
	install -D -m 644 -t "$(SHARE)/man/man7" $(OUT)/man/pf.7
else
	@echo "Left out for want of lowdown: the man pages pf(7) and pf-stream(5)"
endif

TAR := tar --sort=name --owner=0 --group=0 --numeric-owner

dist:
	@mkdir -p build
	$(TAR) --transform 's,^,pf-$(VERSION)/,S' -czf build/pf-$(VERSION).tar.gz \
		Makefile LICENSE README.md cmd docs examples lib .packaging tests .ci .clang-*

# Installs afresh under the folder $(1), with the prefix $(2).
stage = rm -rf $(1) && $(MAKE) --no-print-directory -s install DESTDIR=$(1) PREFIX=$(2) && \
	strip $(1)$(2)/bin/*

deb: all
	+$(call stage,build/deb,/usr)
	.packaging/deb build/deb $(VERSION) build

BUNDLE := pf-$(VERSION)-$(shell uname -m)
bundle: all
	+$(call stage,build/bundle/$(BUNDLE),)
	.packaging/bundle build/bundle/$(BUNDLE)
	$(TAR) -C build/bundle -czf build/$(BUNDLE).tar.gz $(BUNDLE)

# Not among the default tests, as it compiles pf several times over.
test-packages: dist deb bundle test-programs
	@tests/run $(wildcard tests/packages/*.sh)
