# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Instructions in "dump --waiting", the module's and the tool's, with 10,000 tasks.
#
# vm-kernels: 5.10 newest
# vm-icount: yes
# vm-cpus: 1

. "$(dirname "$0")/lib.sh"

# scan LABEL COMMAND...: scans inside COMMAND. The guest's clock counts instructions.
scan()
{
	# shellcheck disable=SC2016 # the inner shell expands these
	"${@:2}" bash -c 'began=${EPOCHREALTIME/.}
		lockmon dump --waiting >report
		printf "%-32s %6d million\n" "$0" $(((${EPOCHREALTIME/.} - began) / 1000))' "$1"
}

printf '\nInstructions in dump --waiting, on %s\n' "$(uname -r)"
scan 'an idle host' env
scan '10,000 idle tasks' park -10000
scan '10,000 tasks behind one mutex' park 10000
grep -q '10000 tasks wait' report
