# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run_cases sets $scratch
#
# Cases on how the module is built, from the tree that DKMS gets.

# Puts that tree in $scratch/source.
stage_dkms_source()
{
	make -s -C "$TOP/packaging" install-dkms "DESTDIR=$scratch/stage"
	mv "$scratch"/stage/usr/src/lockmon-* "$scratch/source"
}

# kbuild HEADERS ARGUMENT...
kbuild()
{
	in_toolchain modules make -s "-j$(nproc)" -C "$1" "M=$scratch/source" "${@:2}"
}

no_version_comparisons()
{
	stage_dkms_source
	grep -r MODULE_LICENSE "$scratch/source"
	not grep -rE 'VERSION_CODE|KERNEL_VERSION|LINUX_VERSION|RELEASE_CODE|linux/version\.h' \
		"$scratch/source"
	not grep -rE 'PATCHLEVEL|SUBLEVEL|KERNELVERSION|UTS_RELEASE|EXCLUSIVE_KERNEL' \
		"$scratch/source"
}

# with_compiler SHELL_CODE: builds one object, with that run before each trial.
with_compiler()
{
	cat >"$scratch/cc" <<-EOF
	#!/bin/sh
	case "\$*" in *-fsyntax-only*) $1 ;; esac
	exec gcc "\$@"
	EOF
	chmod +x "$scratch/cc"
	# One job at a time, so that it is always the same trial that runs first.
	kbuild "$(kernel 6.12)/build" -j1 "CC=$scratch/cc" module/probe/delay.o
}

broken_toolchain_fails_the_build()
{
	local fault features=$scratch/source/module/compat/features.tried.h

	stage_dkms_source
	# It always fails; it is killed once; it rejects the kernel's flags.
	# shellcheck disable=SC2016 # the compiler expands these
	for fault in 'exit 1' 'mkdir "$0.ran" && kill -KILL $$' 'set -- -fno-such-flag "$@"'; do
		not with_compiler "$fault" 2>&1 | grep 'cannot compile against'
		test ! -e "$features"
	done
	with_compiler :
	grep 'define LM_HAVE_CONTENTION_TRACEPOINTS' "$features"
}

# Prints each source line at which a module calls or jumps through a pointer,
# except in the kernel's own inline functions and paravirt operations.
indirect_calls()
{
	local file line

	objdump -dlr --no-show-raw-insn "$1" | awk '
		pending && !/pv_ops/	{ print place }
					{ pending = /\t(notrack )?(call|jmp)q? +\*/ }
		/^[^ \t]+:[0-9]+/	{ place = $1 }
		/__x86_indirect_/	{ print place }' | sort -u |
		while IFS=: read -r file line; do
		[[ $file == */linux-headers-* ]] ||
			echo "${file##*/}:$line: $(cd "${1%/*}/../src" && sed -n "${line}p" "$file")"
	done
}

# Under indirect branch tracking such a call is fatal, which emulation cannot show.
no_call_through_a_looked_up_address()
{
	# The pointers that the module calls through. Add one only if it is set to
	# nothing but a function that the source names.
	local own='attach|detach|missed|source_at|check|add|visit|row|announce' name module

	for name in 5.10 newest; do
		indirect_calls "$("$VM/build.sh" $name tests/deploy/decoy)" | grep -F 'function()'

		module=$("$VM/build.sh" $name)
		nm -u "$module" >"$scratch/imports"
		grep -w genl_register_family "$scratch/imports"
		not grep -E 'kallsyms_(lookup|on_each)|symbol_get|find_symbol' "$scratch/imports"
		indirect_calls "$module" >"$scratch/calls"
		not grep -vE "\b($own)\(" "$scratch/calls"
	done
}

# With FORTIFY_SOURCE, a copy that may run past a member has that member's name, for its warning.
no_copy_can_warn()
{
	local name

	for name in 6.1 6.12 newest; do
		grep -x CONFIG_FORTIFY_SOURCE=y "$(kernel $name)/config"
		strings "$("$VM/build.sh" $name)" >"$scratch/strings"
		not grep '^field "' "$scratch/strings"
	done
}

# A vendor's kernel has new interfaces under an old number.
builds_on_a_backported_kernel()
{
	local dir lying

	stage_dkms_source
	dir=$(kernel 6.12)
	lying=$scratch/headers/${dir##*/}
	mkdir "$scratch/headers"
	cp -al "$dir" "$lying"
	sed -i 's/\(LINUX_VERSION_CODE\) .*/\1 330240/; s/\(MAJOR\) .*/\1 5/; s/\(PATCHLEVEL\) .*/\1 10/' \
		"$lying/build/include/generated/uapi/linux/version.h"
	kbuild "$lying/build" modules
	grep 'define LM_HAVE_CONTENTION_TRACEPOINTS' "$scratch/source/module/compat/features.tried.h"
	diff <(nm -u "$scratch/source/lockmon.ko") <(nm -u "$("$VM/build.sh" 6.12)")
}

# Prints the names that a built tree has for members of structures.
member_names()
{
	strings -n 3 "$1/module/naming/members.o" | grep -E '^[a-z_]+\.[a-z_.]+$' |
		grep -v '\.[ch]$' | sort -u
}

# A vendor's kernel may rename, retype or remove any member that naming reads.
changed_members_cost_only_their_names()
{
	local headers=$scratch/headers original

	stage_dkms_source
	original=$(echo "$(kernel 6.12)"/usr/src/linux-headers-*-common/include)
	# change OLD NEW: puts each header that has the word OLD in the overlay, changed.
	change()
	{
		(cd "$original" && grep -rlw -- "$1" linux net) | while read -r file; do
			[[ -f $headers/$file ]] || install -D "$original/$file" "$headers/$file"
			sed -i "s/\\b$1\\b/$2/g" "$headers/$file"
		done
	}
	change s_sync_lock s_renamed_lock
	change 'spinlock_t arg_lock' 'unsigned int arg_lock'
	change 'iolock, bindlock' iolock
	change journal_head journal_entry
	# These are read by a type check, at the wait, and at the fold.
	change nr_accounted nr_charged
	change ptl page_table_spinlock
	change __lruvec own_lruvec

	kbuild "$(kernel 6.12)/build" "NOSTDINC_FLAGS=-nostdinc -I$headers" KCFLAGS=-Werror \
		"${NO_BTF[@]}" modules
	diff <(comm -3 <(member_names "$(dirname "$("$VM/build.sh" 6.12)")/../src") \
		       <(member_names "$scratch/source")) - <<-EOF
	journal_head.b_state_lock
	mm_struct.arg_lock
	super_block.s_sync_lock
	unix_sock.bindlock
	EOF
	grep -A 1 'bool is_ring_pipe' "$scratch/source/module/probe/naming/typecheck.tried.c" |
		grep 'did not compile'
	# The only other is the check for an older kernel's pipes.
	test "$(grep -c 'did not' "$scratch/source/module/probe/naming/typecheck.tried.c")" = 2
}

# Trial compilation would leave out a line with a typing mistake without a word. What is for
# other kernels than these comes after a comment that says so, and before the next empty line.
all_optional_code_builds_somewhere()
{
	local file name tree

	for file in $(cd "$TOP" && find module -name '*.try.[ch]'); do
		for name in 5.10 6.1 6.12 newest; do
			tree=$(dirname "$("$VM/build.sh" $name)")/../src
			# The numbers of the lines that were left out; a body goes by its last.
			awk '/^#line/ { line = $2 - 1; if (body) print line; body = 0; next }
			     { line++ }
			     /^[{].*did not compile/ { body = 1 }
			     /^\/\* did not compile/ { print line }' "$tree/${file/.try./.tried.}"
		done | sort | uniq -c | awk '$1 == 4 { print $2 }' >"$scratch/never"
		sed -n '/Only kernels before 5.10/,/^$/=' "$TOP/$file" >"$scratch/older"
		not grep -vxFf "$scratch/older" "$scratch/never"
	done
}

# Prints the command that compiles each object, as if the kernel had KASAN.
compile_commands()
{
	# shellcheck disable=SC2046 # one word for each variable
	kbuild "$(kernel "$1")/build" $(kernel_make_variables "$1") -n -k \
		CONFIG_KASAN=y CONFIG_KASAN_GENERIC=y CONFIG_KASAN_STACK=1 \
		CONFIG_KASAN_SHADOW_OFFSET=0xdffffc0000000000 modules 2>/dev/null |
		grep -E -- ' -c -o [^ ]*module/[^ ]*\.o ' || true
}

# Kernels ignore, in silence, the kbuild variables that they do not know.
kbuild_passes_the_right_flags()
{
	local name

	stage_dkms_source
	for name in 5.10 6.1 6.12 newest; do
		grep -x CONFIG_FUNCTION_TRACER=y "$(kernel $name)/config"
		compile_commands $name >"$scratch/commands"
		not grep -E -- ' -(pg|mfentry|mrecord-mcount) ' "$scratch/commands"
		grep -q -- ' -fsanitize=kernel-address .*module/probe/event\.o ' "$scratch/commands"
		diff <(grep -v -- ' -fsanitize=kernel-address ' "$scratch/commands" |
		       sed -E 's/.* -c -o [^ ]*module\/([^ ]*) .*/\1/' | sort) - <<-EOF
		probe/naming/members.o
		probe/naming/queue.o
		probe/naming/typecheck.tried.o
		probe/orc_cache.o
		EOF
	done
}

# rejects FILE LINE MESSAGE COMMAND...: with LINE added to FILE, COMMAND fails with MESSAGE.
rejects()
{
	cp "$1" "$scratch/saved"
	printf '%b\n' "$2" >>"$1"
	not "${@:4}" >"$scratch/said" 2>&1
	grep -F -- "$3" "$scratch/said"
	cp "$scratch/saved" "$1"
}

module_lints_can_fail()
{
	local includes=scripts/check-includes.sh rules=scripts/check-module-rules.sh

	stage_dkms_source
	cp -r "$TOP"/{scripts,user} "$scratch/source"
	cd "$scratch/source" || return
	imports()
	{
		kbuild "$(kernel 6.12)/build" "${NO_BTF[@]}" modules && scripts/check-probe-imports.sh .
	}

	$includes
	rejects module/probe/delay.c '#include "control/table.h"' 'may not include' $includes
	rejects module/probe/delay.c '#include "util/memory.h"' 'may not include' $includes
	rejects module/naming/slab.c '#include "capture/label.h"' 'may not include' $includes
	$rules
	rejects module/probe/delay.c '#ifdef CONFIG_NUMA\n#endif' 'move this conditional' $rules
	rejects module/probe/delay.h '#ifndef LM_HAVE_OBJPOOL\n#endif' 'move this conditional' $rules
	touch module/probe/new.h
	rejects module/probe/new.h '/* Says nothing. */' 'which context' $rules
	imports
	rejects module/probe/delay.c '#include <linux/slab.h>\nvoid (*lm_bad)(const void *) = kfree;' \
		'may not use kfree' imports
	rejects module/probe/delay.c 'int lm_netlink_init(void), (*lm_bad)(void) = lm_netlink_init;' \
		'may not use lm_netlink_init' imports
	rejects module/probe/delay.c \
		'#include <linux/spinlock.h>\nvoid *lm_bad = queued_read_lock_slowpath;' \
		'may not use queued_read_lock_slowpath' imports
}
