# SPDX-License-Identifier: GPL-2.0
obj-m := lockmon.o

lockmon-y := module/main.o
lockmon-y += $(addprefix module/netlink/, family.o request.o access.o dump.o encode.o)
lockmon-y += $(addprefix module/capture/, capture.o fold.o store.o resolve.o label.o in_progress.o)
lockmon-y += $(addprefix module/source/, attach.o tracepoint.o kretprobe.o spinwrap.o kprobe.o)
lockmon-y += $(addprefix module/probe/, event.o active.o wait.o state.o account.o waiter.o \
	filter.o table.o holder.o owner.o ustack.o delay.o stack.o context.o dims.o)
lockmon-y += $(addprefix module/naming/, at_wait.o members.o typecheck.o slab.o at_fold.o symbol.o)

lockmon-$(CONFIG_CGROUPS) += module/naming/cgroup.o
lockmon-$(CONFIG_X86_TSC) += module/probe/clock.o

ifeq ($(CONFIG_X86_64)$(CONFIG_UNWINDER_ORC),yy)
lockmon-y += module/probe/orc_cache.o
ccflags-y += -DLM_FAST_UNWIND
endif

# The test build, which checks every cached unwind against the kernel's own.
ifeq ($(LOCKMON_VERIFY),1)
ccflags-y += -DLM_VERIFY
endif

lockmon-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y += -I$(src)/include -I$(src)/module -I$(obj)/module -DLM_VERSION='"$(lockmon-version)"'

# A tracer or kprobe on the probes would run inside every contended lock.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

# Proofs read all of a live slab object's slot, padding included, and the
# unwinder reads other functions' frames.
KASAN_SANITIZE_module/naming/members.o := n
KASAN_SANITIZE_module/naming/typecheck.o := n
KASAN_SANITIZE_module/probe/orc_cache.o := n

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
