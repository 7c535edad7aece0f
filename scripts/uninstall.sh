#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Removes everything that install.sh installed, except /etc/lockmon.conf if that was
# edited. It is installed as lockmon-uninstall.
#
# install.sh passes --for-upgrade, which leaves the services running and the module loaded.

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

# for_each_source COMMAND: runs "dkms.sh COMMAND" in each installed copy of the source.
for_each_source()
{
	local path

	for path in "${paths[@]}"; do
		[[ $path != /usr/src/lockmon-*/scripts/dkms.sh || ! -x $path ]] || "$path" "$1"
	done
}

[[ $# == 0 || $* == --for-upgrade ]] || die "this command takes no arguments"
((EUID == 0)) || die "this must run as root. Use sudo."
[[ -f $RECORD ]] ||
	die "lockmon was not installed by install.sh. If it is a package, remove it with apt or dnf."
# Sort in reverse, so that each directory comes after its contents.
mapfile -t paths < <(LC_ALL=C sort -ru "$RECORD")

if (($# == 0)); then
	! has_systemd || systemctl stop "${UNITS[@]}" || true
	! command -v systemctl >/dev/null || systemctl --quiet disable "${UNITS[@]}" || true
	for_each_source unload || true
fi
for_each_source remove
(($#)) || for_each_source discard || true

! cmp -s "$SETTINGS" "${RECORD%/*}/${SETTINGS##*/}" || rm "$SETTINGS"
for path in "${paths[@]}"; do
	[[ -d $path || $path == "$SETTINGS" ]] || rm -f "$path"
done
(($#)) || rm "$RECORD"
for path in "${paths[@]}"; do
	# Keep the textfile directory if node_exporter is installed, as it reads from there.
	[[ ! -d $path || ($path == /var/lib/prometheus* && -e /usr/bin/prometheus-node-exporter) ]] ||
		rmdir --ignore-fail-on-non-empty "$path"
done

if (($# == 0)); then
	! has_systemd || systemctl daemon-reload
	echo "lockmon is removed. The compiler, DKMS and the kernel headers are still installed."
	[[ ! -e $SETTINGS ]] || echo "Your settings are still in $SETTINGS."
	[[ ! -d /var/lib/lockmon ]] || echo "The history is still in /var/lib/lockmon."
fi
