# SPDX-License-Identifier: GPL-2.0
# Builds the module's own source files into host programs. run.sh sets O.

MODULE := ../../module

# What each test links, from module/ and stand-ins/.
table := probe/table control/table
store := capture/store capture/arena capture/varint capture/label capture/resolve naming/frame \
	naming/sleep probe/dim_table stand-ins/naming
varint := capture/varint
frame := naming/frame
clock := probe/clock
waiter := probe/waiter control/waiter
holder := probe/holder probe/share probe/profile control/holder
limits := probe/delay
sleep := naming/sleep

# Each kernel header that the module names is an empty file, since kernel.h has
# all that is needed. These few come from the host, as its C library uses them.
from_host := linux/types.h linux/errno.h linux/limits.h linux/stddef.h
headers := $(filter-out $(from_host),$(sort $(shell \
	grep -rhoP '^.include <\K(linux|asm)/[^>]+' --include='*.[ch]' $(MODULE))))

# stand-ins/ comes first, so that its headers replace the module's of that name.
flags := -std=gnu11 -O1 -g -Wall -Werror -fno-strict-aliasing -DKBUILD_MODNAME='"lockmon"' \
	-fsanitize=address,undefined -fno-sanitize-recover=all \
	-include stand-ins/kernel.h -Istand-ins -I$(MODULE) -I../../include -I$(O)/include

vpath %.c $(MODULE)

$(O)/include:
	mkdir -p $(addprefix $@/,$(sort $(dir $(headers))))
	touch $(addprefix $@/,$(headers))

$(O)/%.o: %.c | $(O)/include
	mkdir -p $(@D)
	$(CC) $(flags) -c -o $@ $<

objects = $(patsubst %,$(O)/%.o,$(1) $($(1)) stand-ins/kernel)

.SECONDEXPANSION:
$(O)/module/%: $$(call objects,$$*)
	mkdir -p $(@D)
	$(CC) $(flags) -o $@ $^ $(shell pkg-config --libs cmocka)

.SECONDARY:
