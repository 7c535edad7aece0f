# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Throughput lost by two threads on one mutex, beside perf.
#
# vm-kernels: newest
# vm-needs: perf
# vm-cpus: 2

. "$(dirname "$0")/lib.sh"

throughput 2 fpos 'perf lock contention -ab' 'lockmon dump -a'
