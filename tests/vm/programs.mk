# SPDX-License-Identifier: GPL-2.0
#
# Builds each $(SOURCES)/NAME.c into bin/NAME. A comment in the source of the
# form "build-flags: FLAGS" adds to the end of its command line.

CFLAGS := -O2 -g -Wall -Wextra -D_GNU_SOURCE -pthread -I$(TOP)/include -Wl,--build-id

flags_of = $(shell sed -n 's|\*/||; s|^[/* ]*build-flags:||p' $(1))

all: $(patsubst $(SOURCES)/%.c,bin/%,$(wildcard $(SOURCES)/*.c))

bin/%: $(SOURCES)/%.c
	$(CC) $(CFLAGS) -MMD -MP -MF $*.d -o $@ $< $(call flags_of,$<)

-include $(wildcard *.d)
