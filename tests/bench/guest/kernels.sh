# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions added to a switch, a blocked wait and a mutex wait, on any kernel.
#
# vm-kernels: 5.10 6.12 newest fp arm64
# vm-icount: yes
# vm-cpus: 1

. "$(dirname "$0")/lib.sh"

added=()
for state in S D M; do
	alone=$(turn env $state)
	watched=$(turn named $state)
	added+=($((watched - alone)))
done
# A profiler that saw nothing would look cheap.
grep -E '^ *(39[0-9]{3}|40000) .* mutex .*relay_write' report >/dev/null || { cat report; exit 1; }
printf '\nInstructions added by "lockmon start", on %s %s\n' "$(uname -r)" "$(uname -m)"
printf '%8s %14s %12s\n' switch 'blocked wait' 'mutex wait' "${added[@]}"
