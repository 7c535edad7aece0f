# SPDX-License-Identifier: GPL-2.0
obj-m := lockmon.o

# $(call in,FOLDER,OBJECT...)
in = $(addprefix module/$(1)/,$(2))

lockmon-y := module/main.o
lockmon-y += $(call in,netlink,family.o request.o access.o dump.o read.o waits.o \
	encode.o await.o)
lockmon-y += $(call in,capture,capture.o fold.o store.o resolve.o label.o in_progress.o \
	budget.o quiet_mutex.o watchdog.o stall_log.o stall_blame.o stall_print.o arena.o varint.o \
	expiry.o)
lockmon-y += $(call in,scan,scan.o holder.o task.o running.o)
lockmon-y += $(call in,source,attach.o attachment.o stage.o tracepoint.o)
lockmon-y += $(call in,control,state.o active.o collect.o filter.o table.o waiter.o \
	holder.o ustack.o timeline.o orc_cache.o follow.o)
lockmon-y += $(call in,naming,members.o slab.o location.o caller.o inner.o symbol.o \
	function.o sleep.o frame.o)
lockmon-y += $(call in,probe,event.o active.o cpu_state.o wait.o account.o waiter.o filter.o \
	table.o holder.o owner.o ustack.o delay.o stack.o context.o dims.o \
	sleep.o woken.o sample.o staged.o peek.o share.o profile.o timeline.o \
	suspect.o dim_table.o watchdog.o clock.o)
lockmon-y += $(call in,probe/handler,tracepoint.o sched.o)
lockmon-y += $(call in,probe/naming,lock_name.o members.o typecheck.tried.o slab.o \
	function.o search.o queue.o area.o)

lockmon-$(CONFIG_CGROUPS) += module/naming/cgroup.o module/probe/naming/cgroup.o
lockmon-$(CONFIG_X86_64) += module/probe/x86_unwind.o

ifeq ($(CONFIG_KRETPROBES)$(CONFIG_X86_64)$(CONFIG_ARM64),yy)
lockmon-y += $(call in,source,kprobe.o kretprobe.o spinwrap.o)
lockmon-y += $(call in,probe/handler,kretprobe.o spinwrap.o)
ccflags-y += -DLM_HAVE_KPROBES
endif

ifeq ($(CONFIG_X86_64)$(CONFIG_UNWINDER_ORC),yy)
lockmon-y += module/probe/orc_cache.o
ccflags-y += -DLM_HAVE_ORC
else ifneq ($(CONFIG_X86_64)$(CONFIG_ARM64),)
lockmon-y += module/probe/records.o
endif

# The test build, which checks every quick unwind against the kernel's own, and times the probes.
ifeq ($(LOCKMON_VERIFY),1)
lockmon-y += module/probe/stack_verify.o module/probe/stopwatch.o
ccflags-y += -DLM_VERIFY
endif

lockmon-version := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' $(src)/dkms.conf)
ccflags-y += -I$(src)/include -I$(src)/module -I$(obj)/module -DLM_VERSION='"$(lockmon-version)"'

# A tracer or kprobe on the probes would run inside every contended lock, so the module
# is built without ftrace's hooks. Older kernels ignore ccflags-remove-y.
KBUILD_CFLAGS := $(filter-out $(CC_FLAGS_FTRACE),$(KBUILD_CFLAGS))

# Type checks read all of a live slab object's slot, padding included, and the unwinder
# reads other functions' frames. KASAN_SANITIZE_file.o would not do: kernels disagree on
# whether its name includes the folder.
$(addprefix $(obj)/,$(call in,probe,naming/members.o naming/typecheck.tried.o orc_cache.o \
	naming/queue.o)): \
	KASAN_SANITIZE := n

# Trial compilation turns each NAME.try.[ch] into NAME.tried.[ch]; see the script.
tried-first := $(call in,compat,features.tried.h fields.tried.h)
tried-later := module/naming/member_list.tried.h module/probe/naming/typecheck.tried.c
targets += $(tried-first) $(tried-later)
clean-files := $(tried-first) $(tried-later)

quiet_cmd_lockmon_try = TRY     $@
      cmd_lockmon_try = $(CONFIG_SHELL) $(src)/scripts/kernel-features.sh $< $@ $(CC) \
	$(NOSTDINC_FLAGS) $(LINUXINCLUDE) -include $(srctree)/include/linux/compiler_types.h \
	$(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) $(ccflags-y) $(KBUILD_CFLAGS_MODULE)
try-inputs := $(src)/scripts/kernel-features.sh $(objtree)/include/generated/autoconf.h

$(obj)/%.tried.h: $(src)/%.try.h $(try-inputs) FORCE
	$(call if_changed,lockmon_try)
$(obj)/%.tried.c: $(src)/%.try.c $(try-inputs) FORCE
	$(call if_changed,lockmon_try)

$(addprefix $(obj)/,$(tried-later) $(lockmon-y)): $(addprefix $(obj)/,$(tried-first))
$(addprefix $(obj)/,$(tried-later)): $(wildcard $(src)/module/probe/naming/*.h)
$(obj)/module/naming/members.o: $(obj)/module/naming/member_list.tried.h
$(obj)/module/probe/naming/typecheck.tried.o: $(obj)/module/probe/naming/typecheck.tried.c
