#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Removes what install.sh put on this host, which installs this script as
# lockmon-uninstall. With --for-upgrade, captures go on and the settings stay.

set -euo pipefail
PATH=$PATH:/usr/local/bin:/usr/sbin:/sbin

RECORD=/usr/local/share/lockmon/installed
SETTINGS=/etc/lockmon.conf
UNITS=(lockmon-metrics.timer lockmon.service)

die()
{
	echo "${0##*/}: $*" >&2
	exit 1
}

has_systemd()
{
	[[ -d /run/systemd/system ]]
}

# for_each_source VERB: see dkms.sh.
for_each_source()
{
	local path

	for path in "${paths[@]}"; do
		[[ $path != /usr/src/lockmon-*/scripts/dkms.sh || ! -x $path ]] || "$path" "$1"
	done
}

[[ $# == 0 || $* == --for-upgrade ]] || die "takes no arguments"
((EUID == 0)) || die "this needs root: run it with sudo"
[[ -f $RECORD ]] || die "install.sh has installed nothing here; packages go by apt or dnf"
# In reverse, so that a directory comes after what is in it.
mapfile -t paths < <(LC_ALL=C sort -ru "$RECORD")

if (($# == 0)); then
	! has_systemd || systemctl stop "${UNITS[@]}" || true
	! command -v systemctl >/dev/null || systemctl --quiet disable "${UNITS[@]}" || true
	for_each_source unload || true
fi
for_each_source remove

for path in "${paths[@]}"; do
	[[ -d $path || ($path == "$SETTINGS" && $# == 1) ]] || rm -f "$path"
done
(($#)) || rm "$RECORD"
for path in "${paths[@]}"; do
	# node_exporter's package may have come to rely on its directory since.
	[[ ! -d $path || ($path == /var/lib/prometheus* && -e /usr/bin/prometheus-node-exporter) ]] ||
		rmdir --ignore-fail-on-non-empty "$path"
done

if (($# == 0)); then
	! has_systemd || systemctl daemon-reload
	echo "lockmon is removed. The compiler, DKMS and kernel headers stay."
fi
