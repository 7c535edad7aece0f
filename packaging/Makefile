# SPDX-License-Identifier: GPL-2.0
#
# Installs lockmon's files under DESTDIR. The installer, the .deb and the RPM all use it.

PREFIX ?= /usr/local
UNITDIR ?= $(PREFIX)/lib/systemd/system

SERVICE := $(PREFIX)/libexec/lockmon/service
VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../dkms.conf)
SOURCE := $(DESTDIR)/usr/src/lockmon-$(VERSION)
MODULE_FILES := dkms.conf Kbuild $(patsubst ../%,%,$(shell \
	find ../module ../include -name '*.[ch]' ! -name '*.mod.c'))
HOOKS := $(patsubst %,/etc/kernel/%.d/dkms-lockmon,postinst header_postinst prerm) \
	/usr/lib/kernel/install.d/41-dkms-lockmon.install

.PHONY: install install-tool install-dkms

install: install-tool install-dkms

install-tool:
	$(MAKE) -C ../user install PREFIX=$(PREFIX)
	install -D -m 644 -t $(DESTDIR)$(UNITDIR) $(wildcard systemd/*.timer)
	for unit in $(notdir $(wildcard systemd/*.service)); do \
		(umask 022; sed 's|@SERVICE@|$(SERVICE)|' systemd/$$unit systemd/sandbox.conf \
			>$(DESTDIR)$(UNITDIR)/$$unit) || exit; \
	done
	install -D systemd/service $(DESTDIR)$(SERVICE)
	install -D systemd/generator $(DESTDIR)$(UNITDIR)-generators/lockmon-capability
	install -D -m 644 -t $(DESTDIR)/etc systemd/lockmon.conf
	install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/lockmon prometheus/lockmon.rules.yml

install-dkms:
	for file in $(MODULE_FILES); do \
		install -D -m 644 ../$$file $(SOURCE)/$$file || exit; \
	done
	install -D -t $(SOURCE)/scripts ../scripts/kernel-features.sh ../scripts/dkms.sh
	for hook in $(addprefix $(DESTDIR),$(HOOKS)); do \
		sed 's/@VERSION@/$(VERSION)/' kernel-hook | install -D /dev/stdin $$hook || exit; \
	done
