# SPDX-License-Identifier: GPL-2.0
obj-m := lockmon.o

lockmon-y := $(addprefix module/, \
	main.o netlink.o request.o report.o record.o access.o \
	capture.o fold.o probe.o tracepoint.o kretprobe.o spinwrap.o kprobe.o \
	event.o roster.o wait.o recorder.o account.o waiter.o filter.o table.o \
	holder.o owner.o sample.o delay.o stack.o context.o \
	unfinished.o store.o resolve.o label.o \
	lockname.o members.o proof.o latename.o symbol.o slab.o)

lockmon-$(CONFIG_CGROUPS) += module/cgroup.o
lockmon-$(CONFIG_X86_TSC) += module/clock.o

ifeq ($(CONFIG_X86_64)$(CONFIG_UNWINDER_ORC),yy)
lockmon-y += module/unwind.o
ccflags-y += -DLM_FAST_UNWIND
endif

# The test build, which checks every cached unwind against the kernel's own.
ifeq ($(LOCKMON_VERIFY),1)
ccflags-y += -DLM_VERIFY
endif

lockmon-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y += -I$(src)/include -I$(obj)/module -DLM_VERSION='"$(lockmon-version)"'

# A tracer or kprobe on the probes would run inside every contended lock.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

# Proofs read all of a live slab object's slot, padding included, and the
# unwinder reads other functions' frames.
KASAN_SANITIZE_module/members.o := n
KASAN_SANITIZE_module/proof.o := n
KASAN_SANITIZE_module/unwind.o := n

quiet_cmd_lockmon_features = PROBE   $@
      cmd_lockmon_features = $(CONFIG_SHELL) $< $@ $(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) \
	-include $(srctree)/include/linux/compiler_types.h \
	$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) $(KBUILD_CFLAGS_MODULE)

$(obj)/module/kernel-features.h: $(src)/scripts/kernel-features.sh \
		$(objtree)/include/generated/autoconf.h FORCE
	$(call if_changed,lockmon_features)

$(addprefix $(obj)/,$(lockmon-y)): $(obj)/module/kernel-features.h
targets += module/kernel-features.h
clean-files := module/kernel-features.h
