# SPDX-License-Identifier: GPL-2.0
#
# The jobs that a person runs. kbuild reads Kbuild, never this file.

KDIR ?= /lib/modules/$(shell uname -r)/build

.PHONY: all module tool install uninstall dist deb rpm demo test test-all soak \
	bench lint clean

all: module tool

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tool:
	$(MAKE) -C user

install uninstall:
	scripts/$@.sh

dist deb rpm:
	scripts/package.sh $@

demo:
	@scripts/deps.sh $@
	@tests/vm/run.sh 6.12 --quiet --without 'fixtures progs' tests/vm/demo.sh

test test-all soak:
	@scripts/deps.sh $@
	@tests/run.sh $@

# CASES picks benchmarks: see tests/bench/run.sh --help.
bench:
	@scripts/deps.sh $@
	@tests/bench/run.sh $(CASES)

lint:
	@scripts/deps.sh $@
	@scripts/lint.sh

clean:
	$(MAKE) -C user clean
	if [ -d $(KDIR) ]; then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi
