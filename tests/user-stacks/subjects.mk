# SPDX-License-Identifier: GPL-2.0
#
# subject, built in the ways that real programs are. Run in an empty directory.

VPATH := $(TOP)/tests/user-stacks $(TOP)/tests/guest/progs
CFLAGS := -O2 -g -fomit-frame-pointer -D_GNU_SOURCE -pthread -I$(TOP)/include -Wl,--build-id \
	-ffile-prefix-map=$(CURDIR)=. -ffile-prefix-map=$(TOP)=.

flags_ld-pie := -fPIE -pie
flags_ld-fixed := -fno-PIE -no-pie
flags_lld-pie := -fPIE -pie -fuse-ld=lld
flags_lld-fixed := -fno-PIE -no-pie -fuse-ld=lld
flags_static := -static -DNO_PLUGINS
flags_lto := -flto
flags_dwarf4 := -gdwarf-4 -gz
flags_debug-frame := -fno-asynchronous-unwind-tables -fno-unwind-tables
flags_no-id := -Wl,--build-id=none
flags_renamed := -fno-PIE -no-pie -Dmiddle=centre
flags_renamed-no-id := -Wl,--build-id=none -Dmiddle=centre

subjects := $(patsubst flags_%,subject-%,$(filter flags_%,$(.VARIABLES)))

all: $(subjects) plugin-alpha.so plugin-gamma.so nested.so abyss.so without-perf replay

subject-%: subject.c message.h
	$(CC) $(CFLAGS) $(flags_$*) -o $@ $< -ldl

plugin-%.so: plugin.c
	$(CC) $(CFLAGS) -shared -fPIC -DNAME=in_$* -o $@ $<

nested.so: nested.cc
	$(CXX) $(CFLAGS) -flto -shared -fPIC -o $@ $<

abyss.so: plugin.c abyss.S
	$(CC) -O2 -shared -fPIC -DNAME=in_abyss -o $@ $^

replay: replay.c message.h $(filter-out %_nodw.c,$(wildcard $(TOP)/user/ustack/* \
	$(TOP)/user/util/util.* $(TOP)/user/util/clock.* $(TOP)/user/util/in_root.*))
	$(CC) $(CFLAGS) $(SANITIZE) -DHAVE_LIBIBERTY -DHAVE_RUST_DEMANGLER -I$(TOP)/user -o $@ \
		$(filter %.c,$^) -ldw -lelf -lz -liberty
