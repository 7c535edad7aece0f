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
	kbuild "$(kernel 6.12)/build" "CC=$scratch/cc" module/probe/delay.o
}

broken_toolchain_fails_the_build()
{
	local fault features=$scratch/source/module/kernel-features.h

	stage_dkms_source
	# It always fails; it is killed once; it rejects the kernel's flags.
	# shellcheck disable=SC2016 # the compiler expands these
	for fault in 'exit 1' 'mkdir "$0.ran" && kill -KILL $$' 'set -- -fno-such-flag "$@"'; do
		not with_compiler "$fault" 2>&1 | grep 'cannot compile against'
		test ! -e "$features"
	done
	with_compiler :
	grep LM_HAVE_CONTENTION_TRACEPOINTS "$features"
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
	local own='attach|detach|missed|source_at|proof|add|visit|row' name module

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
	grep LM_HAVE_CONTENTION_TRACEPOINTS "$scratch/source/module/kernel-features.h"
	diff <(nm -u "$scratch/source/lockmon.ko") <(nm -u "$("$VM/build.sh" 6.12)")
}
