# SPDX-License-Identifier: GPL-2.0
# The lockmon tool. Targets: all, install, uninstall, check, fuzz, clean.
#
#   O=DIR       build there (default: build)
#   WERROR=1    warnings are errors
#   LIBDW=0     no user stacks: builds *_nodw.c in place of the rest of ustack/
#   LIBIBERTY=0 no demangling of C++ and Rust names in user stacks
#   NCURSES=0   no "top": builds *_nocurses.c in place of *_curses.c
#
# Each of those libraries is left out by default if it is not installed.

O ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
FUZZ_SECONDS ?= 30

have = $(shell $(PKG_CONFIG) --exists $(1) && echo 1 || echo 0)
machine := $(shell $(CC) -dumpmachine)
LIBDW := $(if $(filter x86_64-% aarch64-%,$(machine)),$(call have,libdw),0)
NCURSES := $(call have,ncursesw)
# libiberty has no pkg-config file, so try to link the code that uses it. An old one knows no Rust.
demangles = $(shell $(CC) -I. -DHAVE_LIBIBERTY $(1) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -Ddemangle_symbol=main \
	-w -o /dev/null ustack/demangle.c -liberty 2>/dev/null && echo 1 || echo 0)
rust := $(if $(filter 1,$(call demangles,-DHAVE_RUST_DEMANGLER)),-DHAVE_RUST_DEMANGLER)
LIBIBERTY := $(if $(rust),1,$(call demangles))
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../dkms.conf)

packages := libmnl libelf jansson zlib
sources := $(sort $(wildcard */*.c))
ifeq ($(LIBDW),1)
packages += libdw
sources := $(filter-out %_nodw.c,$(sources))
demangler := $(if $(filter 1,$(LIBIBERTY)),-liberty)
else
sources := $(filter-out ustack/%,$(sources)) ustack/ustack_nodw.c
endif
ifeq ($(NCURSES),1)
packages += ncursesw
sources := $(filter-out %_nocurses.c,$(sources))
else
sources := $(filter-out %_curses.c,$(sources))
endif

warnings := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wstrict-prototypes \
	-Wundef -Wvla -Wno-unused-parameter $(if $(filter 1,$(WERROR)),-Werror)
cppflags := -std=gnu11 -D_GNU_SOURCE -I. -I../include -DLOCKMON_VERSION=\"$(VERSION)\" \
	$(if $(demangler),-DHAVE_LIBIBERTY $(rust)) \
	$(filter -I%,$(shell $(PKG_CONFIG) --silence-errors --cflags $(packages))) $(CPPFLAGS)
compile := $(CC) $(cppflags) $(warnings) $(CFLAGS)
libs = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(packages)) $(demangler) -lrt -pthread $(LDLIBS)

objects := $(sources:%.c=$(O)/%.o)
units := $(patsubst ../tests/%.c,$(O)/%,$(wildcard ../tests/unit/*.c))
fuzzers := $(patsubst ../tests/%.c,$(O)/%,$(wildcard ../tests/fuzz/*.c))

all: $(O)/lockmon

# This file changes when the flags or the libraries do, which rebuilds everything.
$(O)/flags: FORCE
	@$(PKG_CONFIG) --print-errors --exists $(packages)
	@mkdir -p $(@D)
	@echo '$(compile) $(packages)' | cmp -s - $@ || echo '$(compile) $(packages)' >$@

$(O)/%.o: %.c $(O)/flags
	@mkdir -p $(@D)
	$(compile) -MMD -MP -c -o $@ $<

$(O)/liblockmon.a: $(objects)
	$(RM) $@
	$(AR) qcs $@ $^

$(O)/lockmon: $(O)/main.o $(O)/liblockmon.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libs)

$(O)/unit/%: ../tests/unit/%.c $(O)/liblockmon.a
	@mkdir -p $(@D)
	$(compile) -MMD -MP $(LDFLAGS) -o $@ $< $(O)/liblockmon.a $(libs) \
		$(shell $(PKG_CONFIG) --cflags --libs cmocka)

$(O)/fuzz/%: ../tests/fuzz/%.c $(O)/liblockmon.a
	@mkdir -p $(@D)
	$(compile) -MMD -MP -fsanitize=fuzzer $(LDFLAGS) -o $@ $< $(O)/liblockmon.a $(libs)

check: $(O)/lockmon $(units)
	@LOCKMON=$(abspath $(O)/lockmon) ../tests/run-offline.sh $(abspath $(units)) \
		$(abspath $(filter-out %/lib.sh,$(wildcard ../tests/cli/*.sh)))

fuzz:
	$(MAKE) O=$(O)/sanitized CC=clang run-fuzzers \
		CFLAGS='-O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all'

run-fuzzers: $(fuzzers)
	../tests/fuzz/run.sh $(FUZZ_SECONDS) $(abspath $^)

install: $(O)/lockmon
	install -D -m 755 $< $(DESTDIR)$(BINDIR)/lockmon
	install -D -m 644 lockmon.8 $(DESTDIR)$(MANDIR)/man8/lockmon.8
	install -D -m 644 lockmon.bash $(DESTDIR)$(COMPLETIONDIR)/lockmon

uninstall:
	$(RM) $(DESTDIR)$(BINDIR)/lockmon $(DESTDIR)$(MANDIR)/man8/lockmon.8 \
		$(DESTDIR)$(COMPLETIONDIR)/lockmon

# Remove files by name, because $(O) may also hold a kernel build or these sources.
stems := $(addprefix $(O)/,$(basename main.c $(wildcard */*.c)))
directories := $(sort $(dir $(stems) $(units) $(fuzzers)))
clean:
	@$(RM) $(stems:=.o) $(stems:=.d) $(units) $(units:=.d) $(fuzzers) $(fuzzers:=.d)
	$(RM) $(addprefix $(O)/,flags lockmon liblockmon.a)
	$(RM) -r $(O)/sanitized
	@for each in $(filter-out $(O)/,$(directories)); do \
		[ ! -d $$each ] || rmdir --ignore-fail-on-non-empty $$each; \
	done

# In batches, because sparse misparses once one run has opened too many headers.
sparse:
	echo main.c $(sources) | xargs -n 16 \
		sparse -Wsparse-error '-D__has_include(x)=0' $(cppflags) -I/usr/include/$(machine) \
		-I/usr/include/libiberty

# For linters: the sources of this configuration, and how to preprocess them.
print-sources:
	@echo main.c $(sources)

print-cppflags:
	@echo $(cppflags)

-include $(objects:.o=.d) $(O)/main.d $(units:=.d) $(fuzzers:=.d)

.PHONY: all check fuzz run-fuzzers install uninstall clean sparse print-sources print-cppflags FORCE
.DELETE_ON_ERROR:
