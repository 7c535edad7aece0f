#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# build.sh KERNEL [PART]... [VARIABLE=VALUE]...
#
# Builds modules for a kernel of the rig and prints their paths. A PART is
# lockmon (the default), lockmon-verify, tests/kmod or tests/bench/kmod.
# Variables go to kbuild.

# shellcheck source=tests/vm/builds.sh
. "$(dirname "$0")/builds.sh"

(($#)) || die "usage: build.sh KERNEL [PART]... [VARIABLE=VALUE]..."
name=$1
shift

parts=()
variables=()
for argument; do
	case $argument in
	*=*)	variables+=("$argument") ;;
	*)	parts+=("${argument%/}") ;;
	esac
done

for part in "${parts[@]:-lockmon}"; do
	out=$(build_modules "$name" "$part" "${variables[@]}")
	printf '%s\n' "$out"/*.ko
done
