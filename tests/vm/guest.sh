# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One boot: assembles the guest, runs it and judges what it reports. The boot
# is described by the associative array "boot" (see plan.sh for the keys).

# shellcheck source=tests/vm/builds.sh
. "$(dirname "${BASH_SOURCE[0]}")/builds.sh"
# shellcheck source=tests/vm/image.sh
. "$VM/image.sh"
# shellcheck source=tests/vm/qemu.sh
. "$VM/qemu.sh"
# shellcheck source=tests/vm/perf.sh
. "$VM/perf.sh"
# shellcheck source=tests/vm/plan.sh
. "$VM/plan.sh"

# stage_modules STAGE KERNEL PART
stage_modules()
{
	local out dir

	out=$(build_modules "$2" "$3")
	dir=$1/lib/modules/$(<"$(kernel "$2")/release")/extra
	# It has lockmon's own module name, so modprobe must not find it.
	[[ $3 != lockmon-verify ]] || dir=$1/root
	install -D -m 644 -t "$dir" "$out"/*.ko
}

# stage_programs STAGE ARCH DIR|MAKEFILE
stage_programs()
{
	local bin base

	bin=$(build_programs "$2" "$3")
	base=$(base_layer "$2")
	mkdir -p "$1/usr/local/bin"
	cp -r "$bin/." "$1/usr/local/bin/"
	add_libraries "$1" "" "$base/root" "$bin"/* /dev/null
}

# stage_part STAGE KERNEL PART: one of the things that "needs" can name.
stage_part()
{
	local stage=$1 name=$2 arch path

	arch=$(kernel_arch "$name")
	case $3 in
	module)
		stage_modules "$stage" "$name" lockmon ;;
	verify)
		stage_modules "$stage" "$name" lockmon-verify ;;
	tool)
		path=$(build_tool "$arch")
		stage_file "$stage" "$arch" "$path:/usr/local/bin/lockmon" ;;
	fixtures)
		stage_modules "$stage" "$name" tests/kmod ;;
	progs)
		stage_programs "$stage" "$arch" tests/guest/progs ;;
	bench)
		stage_modules "$stage" "$name" tests/bench/kmod
		stage_programs "$stage" "$arch" tests/bench/progs
		stage_file "$stage" "$arch" "$TOP/tests/bench/guest:/tests/bench/guest" ;;
	perf)
		path=$(perf_with_bpf)
		LIBRARY_ROOT=$(toolchain source) stage_file "$stage" "$arch" "$path" ;;
	perf-test)
		path=$(kernel_scripts)/tools/perf/tests/shell/lock_contention.sh
		stage_file "$stage" "$arch" "$path:/root/lock_contention.sh" ;;
	*)
		die "a guest cannot have '$3'" ;;
	esac
}

# make_initramfs KERNEL WORK: WORK/initramfs, from WORK/stage and "boot".
make_initramfs()
{
	local name=$1 stage=$2/stage dir release arch layers each

	dir=$(kernel "$name")
	release=$(<"$dir/release")
	arch=$(kernel_arch "$name")
	layers=("$(base_layer "$arch")/layer.cpio")
	for each in ${boot[packages]}; do
		layers+=("$(package_layer "$arch" "$each")/layer.cpio")
	done

	merge_usr "$stage"
	install "$VM/init" "$stage/init"
	install -D -m 644 "$dir/config" "$stage/boot/config-$release"
	mkdir -p "$stage/tests" "$stage/lib/modules/$release"
	[[ ! -d $TOP/tests/guest ]] || cp -r "$TOP/tests/guest" "$stage/tests/"
	! grep -qx CONFIG_DEBUG_KMEMLEAK=y "$dir/config" || touch "$stage/scan-for-leaks"
	for each in ${boot[needs]}; do
		[[ " ${boot[without]} " == *" $each "* ]] || stage_part "$stage" "$name" "$each"
	done
	for each in ${boot[build]}; do
		stage_programs "$stage" "$arch" "$each"
	done
	for each in ${boot[files]}; do
		stage_file "$stage" "$arch" "$each"
	done
	# shellcheck disable=SC2086 # one word for each module
	[[ -z ${boot[modules]// } ]] || stage_stock_modules "$stage" "$dir" ${boot[modules]}
	quietly depmod -b "$stage" "$release"
	archive "$stage" | cat "${layers[@]}" - >"$2/initramfs"
}

# judge KERNEL WORK: reads the guest's reports from stdin. Appends a word to
# WORK/verdicts for each, and fails unless the guest got to its end.
judge()
{
	local name=$1 work=$2 line scenario started verdict reason
	local deadline=$((SECONDS + 120)) sink=$2/output blank=

	: >"$work/output"
	while ((SECONDS < deadline)) && IFS= read -r -t $((deadline - SECONDS)) line; do
		case $line in
		@@begin*)
			read -r _ scenario deadline <<<"$line"
			started=$SECONDS
			deadline=$((SECONDS + deadline + 30))
			: >"$work/output" ;;
		@@end*)
			read -r _ verdict reason <<<"$line"
			[[ $verdict != skip ]] || reason=$(grep . "$work/output" | tail -n 1 || true)
			[[ $verdict != fail || ${boot[verbose]} == yes ]] ||
				tail -n 60 "$work/output" | sed 's/^/    /'
			[[ $verdict == pass && ${boot[quiet]} == yes ]] ||
				echo "${verdict^^} $name $scenario ($((SECONDS - started)) s)${reason:+: $reason}"
			echo "$verdict" >>"$work/verdicts"
			: >"$work/output" ;;
		@@files)
			deadline=$((SECONDS + 300))
			sink=$work/files ;;
		@@finished)
			return ;;
		'')
			# The guest puts a newline before each report.
			[[ -z $blank || ${boot[verbose]} == no ]] || echo
			blank=yes
			continue ;;
		*)
			printf '%s\n' "$line" >>"$sink"
			[[ ${boot[verbose]} == no || $sink == */files ]] ||
				printf '%s%s\n' "${blank:+$'\n'}" "$line" ;;
		esac
		blank=
	done
	tail -n 30 "$work/output" "$work/console" | sed 's/^/    /'
	echo "FAIL $name ${scenario:-boot}: the guest hung or died"
	echo fail >>"$work/verdicts"
	return 1
}

# record_verdicts KERNEL WORK FILE...: what a dead guest never ran has failed.
record_verdicts()
{
	local name=$1 work=$2 file
	shift 2

	cat "$work/verdicts" >>"$work/all-verdicts"
	for file in "${@:$(wc -l <"$work/verdicts") + 1}"; do
		echo "FAIL $name $(basename "$file" .sh): not run"
		echo fail >>"$work/all-verdicts"
	done
}

# summarise WORK: prints the closing line, and fails if any scenario did.
summarise()
{
	awk -v quiet="${boot[quiet]}" '
		{ count[$1]++ }
		END {
			if (quiet == "no")
				printf "%d passed, %d failed, %d skipped\n",
					count["pass"], count["fail"], count["skip"]
			exit count["fail"] > 0
		}' "$1/all-verdicts"
}

# An emulated CPU can go on running a breakpoint that another has patched out, and
# the guest then dies. That takes very hot code, as spin_unlock() is, which the kernel
# patches whenever contended_release gains its first probe or loses its last. So the
# tracepoint is switched on for good before the other CPUs start. Benchmarks are
# left alone: they use it only with -icount, which runs one CPU at a time.
pin_hot_code()
{
	if [[ " ${boot[needs]} " != *" bench "* ]] &&
		grep -q __tracepoint_contended_release "$(kernel "$1")/build/Module.symvers"; then
		echo trace_event=lock:contended_release
	fi
}

# An x86 guest measures its TSC as it boots. If the host is busy then, the result can be
# out by a factor of three, and so is the guest's clock. The TSC is the host's, so give
# its rate, which is half of the host's BogoMIPS.
tsc_rate()
{
	[[ $(kernel_arch "$1") == amd64 && ${boot[icount]} != yes ]] || return 0
	awk '$1 == "bogomips" { printf "tsc_early_khz=%d", $3 * 500; exit }' /proc/cpuinfo
}

kernel_cmdline()
{
	local console=ttyS0

	[[ $(kernel_arch "$1") == amd64 ]] || console=ttyAMA0
	echo "console=$console loglevel=5 panic=-1 oops=panic tsc=reliable no_timer_check" \
		"cryptomgr.notests random.trust_cpu=on $(tsc_rate "$1") $(pin_hot_code "$1")" \
		"KERNEL=$(kernel_like "$1") ${boot[cmdline]}"
}

# watch_guest KERNEL WORK QEMU_COMMAND...: runs and judges it, then ends it.
watch_guest()
(
	local name=$1 work=$2 machine reports
	shift 2

	exec {reports}< <(exec "$@" -smp "${boot[cpus]}" -m "${boot[memory]}" \
		-serial "file:$work/console" -serial stdio </dev/null)
	machine=$!
	# shellcheck disable=SC2064 # the variable is gone by then
	trap "kill -KILL $machine 2>/dev/null || true" EXIT
	judge "$name" "$work" <&"$reports"
)

# run_guest KERNEL WORK: boots WORK/initramfs.
run_guest()
(
	local name=$1 work=$2 image qemu

	image=$(kernel "$name")/vmlinuz
	take_guest_lock
	qemu_command "$(kernel_arch "$name")" "$image" "${boot[hypervisor]}" "${boot[icount]}"
	[[ ${boot[parallel]} == yes || ${qemu[*]} == *kvm* ]] || qemu+=(-accel 'tcg,thread=single')
	# shellcheck disable=SC2086 # one word for each argument
	watch_guest "$name" "$work" "${qemu[@]}" ${boot[qemu]} -kernel "$image" \
		-initrd "$work/initramfs" -append "$(kernel_cmdline "$name")"
)
