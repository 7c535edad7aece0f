# SPDX-License-Identifier: GPL-2.0
#
# allocate, linked four ways, and one of them split from its debug information.

VPATH := $(TOP)/tests/user-stacks
CXXFLAGS := -O2 -g -fomit-frame-pointer -Wall -Wextra -pthread

all: $(addprefix bin/allocate-,ld-pie ld-fixed lld-pie lld-fixed stripped)

pie.o: allocate.cc
	$(CXX) $(CXXFLAGS) -fPIE -c -o $@ $<

fixed.o: allocate.cc
	$(CXX) $(CXXFLAGS) -fno-PIE -c -o $@ $<

linker = -Wl,--build-id -fuse-ld=$(if $(filter lld,$*),lld,bfd)

bin/allocate-%-pie: pie.o | bin
	$(CXX) $(CXXFLAGS) $(linker) -pie -o $@ $<

bin/allocate-%-fixed: fixed.o | bin
	$(CXX) $(CXXFLAGS) $(linker) -no-pie -o $@ $<

bin/allocate-stripped: bin/allocate-lld-pie
	objcopy --only-keep-debug $< $@.debug
	strip -o $@ $<

bin:
	mkdir $@
