# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each case runs under "set -e", in a directory of its own beside the programs.

case_every_kind_of_build()
{
	local kind

	for kind in {ld,lld}-{pie,fixed} static lto dwarf4 debug-frame no-id; do
		expect "$PLAIN" -- "../subject-$kind" plain
	done
}

case_awkward_frames()
{
	expect "$NAMED;thread_body@$ANY;$FROM_THREAD" \
	       "$NAMED;realigned@$ANY;$FROM_MAIN" \
	       "$NAMED;huge_frame@$ANY;$CUT" \
	       "$NAMED;(recurse@$ANY;){126}$CUT" \
	       -- ../subject-ld-pie thread realigned huge deep
}

case_cplusplus()
{
	local frames='outer::Box<void [(*)]+>::open@nested.cc:11\(inlined\);outer::visit@nested.cc:21'

	expect "$NAMED;$frames;enter@$ANY;through_plugin@$ANY;$FROM_MAIN" \
		-- ../subject-ld-pie plugin ../nested.so
}

# demangles MAKE_ARGUMENT...: builds as the tool's Makefile does, and demangles one symbol.
demangles()
{
	make -s -C "$TOP/user" "O=$PWD/build" WERROR=1 "$PWD/build/ustack/demangle.o" "$@" || exit
	cat >main.c <<-EOF
	#include "ustack/demangle.h"
	int main(void) { char text[64]; return !demangle_symbol("_ZN1a1bEv", text, 64); }
	EOF
	# shellcheck disable=SC2016,SC2046 # make expands it, to one word for each library
	cc "-I$TOP/user" main.c build/ustack/demangle.o $(make -s -C "$TOP/user" "$@" \
		--eval 'print-libs: ; @echo $(LDFLAGS) $(libs)' print-libs) || exit
	./a.out
}

case_libiberty_is_optional()
{
	local missing

	mkdir -p broken/libiberty
	echo '#error not installed' >broken/libiberty/demangle.h
	echo 'not a library' >broken/libiberty.a
	demangles
	for missing in "CPPFLAGS=-I$PWD/broken" "LDFLAGS=-L$PWD/broken"; do
		! demangles "$missing" || return
	done
}

case_signal_handler()
{
	[[ $(uname -m) == x86_64 ]] || { echo "the trampoline has no unwind table"; exit 77; }
	expect "$NAMED;handler@$ANY;\[signal\];($ANY;)+$FROM_MAIN" -- ../subject-ld-pie signal
}

case_process_that_was_already_running()
{
	expect "$PLAIN" "$NAMED;in_child@$ANY;$FROM_MAIN" "$(plugin_stack alpha)" \
		-- --attach ../subject-lld-pie plain fork plugin ../plugin-alpha.so
	expect "$NAMED;orphan_body@$ANY;$FROM_THREAD" -- --attach ../subject-lld-pie orphan
}

# Both plugins load at one address, and so do both programs.
case_fork_exec_and_dlopen_after_all_have_ended()
{
	needs_events
	expect "$(plugin_stack alpha)" "$(plugin_stack gamma)" "$(plugin_stack alpha)" \
	       "$NAMED;in_child@$ANY;$FROM_MAIN" "${PLAIN/middle/centre}" \
	       -- --late ../subject-ld-fixed plugin ../plugin-alpha.so \
	       plugin ../plugin-gamma.so plugin ../plugin-alpha.so fork \
	       exec ../subject-renamed plain
}

# /proc/PID/maps shows gamma, which was not yet loaded at the first sample.
case_library_swapped_before_the_maps_scan()
{
	needs_events
	expect "$NAMED;$CUT" "$(plugin_stack gamma)" -- --attach --behind ../subject-ld-fixed \
		plugin ../plugin-alpha.so plugin ../plugin-gamma.so
}

case_exec_among_lost_events()
{
	needs_events
	expect "$PLAIN" "${PLAIN/middle/centre}" -- taskset -c 0 \
		../subject-ld-fixed plain flood exec ../subject-renamed resume plain
}

# More files than one ELF worker keeps open.
case_many_files()
{
	local i steps=() patterns=()

	needs_events
	for i in {1..300}; do
		cp ../plugin-alpha.so "$i.so"
		steps+=(plugin "./$i.so")
		patterns+=("$NAMED;in_alpha@.*;_start")
	done
	expect "${patterns[@]}" -- ../subject-ld-pie "${steps[@]}"
}

# Where two scans of the maps disagree, the stack must end and not use the wrong file.
case_without_events()
{
	local -x WRAPPER=../without-perf

	expect "$PLAIN" "$(plugin_stack alpha)" "$NAMED;$CUT" "$(plugin_stack gamma)" \
	       "$NAMED;in_child@$ANY;$FROM_MAIN" none "${PLAIN/middle/centre}" \
	       -- ../subject-ld-fixed plain plugin ../plugin-alpha.so \
	       plugin ../plugin-gamma.so plugin ../plugin-gamma.so fork \
	       exec ../subject-renamed plain plain
	expect none -- --late ../subject-ld-pie plain
}

case_deleted_or_replaced_while_running()
{
	cp ../subject-ld-pie prog
	expect "$PLAIN" -- ./prog sh 'rm prog' plain
	cp ../subject-ld-fixed prog
	cp ../subject-renamed next
	expect "$PLAIN" "${PLAIN/middle/centre}" \
		-- ./prog sh 'mv next prog' plain exec ./prog plain
}

case_ended_and_deleted_before_the_sample_comes()
{
	needs_events
	cp ../subject-ld-pie prog
	expect "$PLAIN" -- --late sh -c './prog plain; rm prog'
}

# One is in a stack, and the other was only opened in advance. The workers must let go too.
case_deleted_programs_are_closed_during_the_capture()
{
	needs_events
	((EUID == 0)) || { echo "the workers' descriptors need root"; exit 77; }
	cp ../subject-ld-pie prog
	cp ../subject-ld-fixed idle
	cat >steps <<-'END'
	./idle && ./prog plain && rm idle prog
	held()
	{
		for status in $(grep -slE "^P?Pid:.$PPID$" /proc/[0-9]*/status); do
			ls -l "${status%/*}/fd" && cat "${status%/*}/maps" || continue
		done 2>&1 | grep -E '/(idle|prog) \(deleted\)' >/dev/null
	}
	while held; do sleep 0.1; done
	../subject-renamed plain
	END
	expect "$PLAIN" "${PLAIN/middle/centre}" -- sh -e steps
}

case_unrelated_mounts_stay_free()
{
	needs_namespaces
	mkdir disk
	unshare -m sh -ec 'mount -t tmpfs disk disk; cp /bin/sleep disk
		../replay ../subject-ld-pie sh "disk/sleep 0.2 && umount disk" plain'
}

# Samples and perf events have the host's times, so the subject stays outside the namespace.
case_time_namespace()
{
	local offset

	needs_events
	unshare -T true || exit 77
	# shellcheck disable=SC2016 # the wrapper expands it
	printf '#!/bin/sh\nexec unshare -fT --monotonic "$OFFSET" "$@"\n' >shifted
	chmod +x shifted
	for offset in 86400 -5; do
		OFFSET=$offset WRAPPER=./shifted expect "$PLAIN" "$(plugin_stack alpha)" -- nsenter \
			"--time=/proc/$$/ns/time" ../subject-ld-pie plain plugin ../plugin-alpha.so
	done
}

# Without CAP_SETUID, root cannot become nobody. It must then parse nothing.
case_files_are_never_parsed_as_root()
{
	((EUID == 0)) || { echo "needs root"; exit 77; }
	# shellcheck disable=SC2016 # the subject's shell expands it
	expect "$PLAIN" -- sh -c '../subject-ld-pie plain &&
		cat $(grep -sl "^PPid:.$PPID$" /proc/[0-9]*/status) >children 2>/dev/null; :'
	# The worker that names frames may not have run yet, so this looks for the other.
	awk '/^Name:/ { name = $2 } /^Uid:/ && name == "lockmon-elf" { print $3 }' children | grep -x 65534
	# shellcheck disable=SC2016
	printf '#!/bin/sh\nexec setpriv --bounding-set "-$DROP" "$@"\n' >without
	chmod +x without
	for DROP in setuid setgid; do
		DROP=$DROP WRAPPER=./without expect "subject-ld-pie\+0x[0-9a-f]+;$CUT" \
			-- ../subject-ld-pie plain
	done
}

case_deleted_library()
{
	((EUID == 0)) || { echo "map_files needs root"; exit 77; }
	cp ../plugin-alpha.so .
	expect "$(plugin_stack alpha)" -- --attach env LD_PRELOAD=./plugin-alpha.so \
		../subject-ld-pie sh 'rm plugin-alpha.so' plugin ./plugin-alpha.so
}

case_overwritten_in_place()
{
	needs_events
	cp ../subject-ld-fixed prog
	expect "$BARE" "${PLAIN/middle/centre}" \
		-- sh -c './prog plain; cp ../subject-renamed prog; ./prog plain'
	cp ../subject-ld-fixed prog
	expect "$UNREACHED|$BARE" -- --late sh -c './prog plain; cp ../subject-renamed prog'
	cp ../subject-ld-fixed prog
	expect "$PLAIN" "$PLAIN" -- ./prog plain sh 'touch prog' plain
}

# The host has another program at the same path, and the namespace is gone before the report.
case_mount_namespace()
{
	local late

	needs_namespaces
	split_debug ld-fixed prog.debug
	objcopy --add-gnu-debuglink=prog.debug prog
	mkdir app
	cp ../subject-renamed app/prog
	for late in --attach --late; do
		expect "$PLAIN" -- "$late" unshare -m sh -c \
			'mount -t tmpfs app app && cp prog prog.debug app && app/prog plain'
	done
}

case_chroot_on_overlayfs()
{
	local late

	needs_namespaces
	grep -qw overlay /proc/filesystems || { echo "no overlayfs"; exit 77; }
	mkdir lower upper root
	cp ../subject-static lower/prog
	for late in --attach --late; do
		expect "$PLAIN" -- "$late" unshare -m sh -c 'mount -t tmpfs upper upper &&
			mount -t overlay -o lowerdir=upper:lower root root && chroot root /prog plain'
	done
}

# Like btrfs subvolumes, the layers give one device and inode number to different files.
case_files_with_one_inode_number_and_name()
{
	local late

	needs_namespaces
	grep -qw overlay /proc/filesystems || { echo "no overlayfs"; exit 77; }
	mkdir a b root
	cat >both <<-'END'
	mount -t tmpfs a a && mount -t tmpfs b b && mkdir a/a b/b
	cp ../subject-ld-fixed a/a/prog && cp ../subject-renamed b/b/prog
	mount -t overlay -o lowerdir=a:b,xino=off root root
	root/a/prog plain && root/b/prog plain && root/a/prog plain
	END
	for late in --attach --late; do
		expect "$PLAIN" "${PLAIN/middle/centre}" "$PLAIN" -- "$late" unshare -m sh -e both
	done
}

case_stripped()
{
	strip -o prog ../subject-lld-pie
	expect "$BARE" -- ./prog plain
	# addr2line accepts the offsets.
	[[ $(addr2line -fie ../subject-lld-pie "$(cut -d';' -f2 stacks | cut -d+ -f2)") == *middle* ]]
	strip -g -o prog ../subject-lld-pie
	expect "$SYMBOLS_ONLY" -- ./prog plain
}

case_symfs_layouts()
{
	local id path

	id=$(by_build_id ../subject-lld-pie)
	for path in "$id" "${id#usr/lib/debug/}" "$PWD"/prog{,.debug} prog{,.debug}; do
		rm -rf symfs
		split_debug lld-pie "symfs/$path"
		expect "$PLAIN" -- --symfs symfs/ ./prog plain
	done
}

case_symfs_supplies_unwind_tables()
{
	split_debug debug-frame symfs/prog.debug
	expect "$UNREACHED" -- ./prog plain
	expect "$PLAIN" -- --symfs symfs ./prog plain

	rm symfs/prog.debug
	cp ../subject-static symfs/prog
	objcopy --dump-section .eh_frame=tables ../subject-static
	truncate -s 0 zeros
	truncate -r tables zeros
	objcopy -S --update-section .eh_frame=zeros ../subject-static prog
	expect "$UNREACHED" -- ./prog plain
	expect "$PLAIN" -- --symfs symfs ./prog plain
}

case_debuglink()
{
	local kind

	for kind in ld-pie no-id; do
		split_debug "$kind" .debug/symbols
		objcopy --add-gnu-debuglink=.debug/symbols prog
		expect "$PLAIN" -- ./prog plain
	done
}

case_another_build_is_never_used()
{
	local kind

	for kind in ld-fixed:renamed no-id:renamed-no-id; do
		split_debug "${kind%:*}" prog.debug
		objcopy --add-gnu-debuglink=prog.debug prog
		objcopy --only-keep-debug "../subject-${kind#*:}" prog.debug
		install -D prog.debug "symfs/$(by_build_id ../subject-ld-fixed)"
		install -D "../subject-${kind#*:}" "symfs/$PWD/prog"
		expect "$BARE" -- --symfs symfs ./prog plain
	done
}

case_dwz()
{
	cp ../subject-dwarf4 prog
	objcopy --decompress-debug-sections prog
	cp prog twin
	dwz -m "$PWD/shared.debug" prog twin
	expect "$PLAIN" -- ./prog plain
	cp ../subject-renamed shared.debug
	expect "$SYMBOLS_ONLY" -- ./prog plain
}

case_debuginfod_is_not_asked()
{
	local id

	id=$(readelf -n ../subject-ld-pie | sed -n 's/.*Build ID: //p')
	split_debug ld-pie "server/buildid/$id/debuginfo"
	export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
	expect "$BARE" -- ./prog plain
	[[ ! -e cache ]]
}

case_debuglink_to_a_fifo_or_device()
{
	split_debug ld-pie prog.debug
	objcopy --add-gnu-debuglink=prog.debug prog
	rm prog.debug
	mkfifo prog.debug
	mkdir .debug
	ln -s /dev/zero .debug/prog.debug
	expect "$BARE" -- ./prog plain
}

case_dwarf_that_crashes_the_worker()
{
	expect "$NAMED;in_abyss;enter;through_plugin@$ANY;$FROM_MAIN" "$(plugin_stack alpha)" \
		-- ../subject-ld-pie plugin ../abyss.so plugin ../plugin-alpha.so
}

# scribble FILE FROM SIZE: corrupts some bytes in that range.
scribble()
{
	local i byte

	for ((i = 0; i < 6; i++)); do
		printf -v byte '\\x%x' $((RANDOM % 256))
		printf %b "$byte" |
			dd of="$1" bs=1 seek=$(($2 + RANDOM % $3)) conv=notrunc status=none
	done
}

# The library's frames may be lost, but the frames before them and the next sample must not be.
case_corrupt_library()
{
	local parts part offset size round i steps=() patterns=()

	RANDOM=6
	mapfile -t parts < <(readelf -SW ../plugin-alpha.so | sed 's/.*\] //' |
		awk '$1 ~ /^\.(debug_|eh_frame|.*tab$)/ { print "0x" $4, "0x" $5 }')
	parts+=("$(readelf -h ../plugin-alpha.so | awk '/Start of section/ { print $5 }') 2000")
	parts+=("40 8" "58 6")
	((${#parts[@]} > 10))
	for round in 1 2 3; do
		for part in "${parts[@]}"; do
			read -r offset size <<<"$part"
			i=$round-${#steps[@]}
			cp ../plugin-alpha.so "$i.so"
			scribble "$i.so" "$offset" "$size"
			steps+=(plugin "./$i.so")
			patterns+=("$NAMED;.+")
		done
	done
	expect "${patterns[@]}" "$(plugin_stack gamma)" \
		-- ../subject-ld-pie "${steps[@]}" plugin ../plugin-gamma.so
}
