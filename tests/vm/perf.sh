# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# perf, to compare with, built from Debian's newest kernel source.

make_perf()
{
	local source

	source=$(kernel_source)
	mkdir objects
	quietly in_toolchain source make "-j$(nproc)" -C "$source/tools/perf" \
		"O=$PWD/objects" BUILD_BPF_SKEL=1 WERROR=0 NO_JEVENTS=1 NO_LIBPYTHON=1 \
		NO_LIBPERL=1 NO_SLANG=1 NO_LIBLLVM=1 NO_DEMANGLE=1 NO_RUST=1 NO_SHELLCHECK=1 \
		NO_PERF_READ_VDSO32=1 NO_PERF_READ_VDSOX32=1 perf
	strip -o perf objects/perf
	rm -r objects
}

# Prints the path of a perf that has "lock contention -b". Debian's has not.
perf_with_bpf()
{
	local dir

	dir=$(cached perf make_perf)
	echo "$dir/perf"
}
