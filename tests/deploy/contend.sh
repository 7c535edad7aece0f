# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# In a guest: 37 waits on the fixture's mutex, and the metrics that show them.

set -e
modprobe lockfix
lockmon start
lockfix wait type=mutex count=37 us=2000
lockmon dump --capture default --by lock,type,cgroup --format prometheus --output /out/lockmon.prom
lockmon stop
