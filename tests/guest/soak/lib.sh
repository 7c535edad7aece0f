# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the soak's scenarios share.

# shellcheck source=tests/guest/lib.sh
. /tests/guest/lib.sh

requests=0

bad_requests()
{
	badreq "$requests" 200 >/dev/null
	requests=$((requests + 200))
}
