#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install.sh [--no-deps]
#
# Installs lockmon on this host: what it needs to build, the module through
# DKMS, and the tool under /usr/local. Nothing then refers to the checkout, and
# lockmon-uninstall removes it all. Running it again upgrades.

set -euo pipefail
umask 022
PATH=$PATH:/usr/sbin:/sbin

top=$(cd "$(dirname "$0")/.." && pwd)
# What was installed, for the uninstaller: files, and directories that were new.
RECORD=/usr/local/share/lockmon/installed
SETTINGS=/etc/lockmon.conf

die()
{
	echo "install.sh: $*" >&2
	exit 1
}

apt_has()
{
	[[ $(apt-cache show "$1" 2>/dev/null) == *Filename:* ]]
}

# Prints the headers of each installed kernel. A metapackage's counterpart keeps
# them coming with later kernels; at the same version, it pulls in no new one.
debian_headers()
{
	local status package version

	# shellcheck disable=SC2016 # dpkg-query expands these
	dpkg-query -W -f '${db:Status-Status} ${Package} ${Version}\n' |
		while read -r status package version; do
		[[ $status == installed && $package == linux-image-* ]] || continue
		package=linux-headers-${package#linux-image-}=$version
		! apt_has "$package" || echo "$package"
	done
	package=linux-headers-$(uname -r)
	! apt_has "$package" || echo "$package"
}

install_dependencies()
{
	local headers

	if command -v apt-get >/dev/null; then
		# One broken third-party source must not stop this.
		apt-get -q update || true
		"$top/scripts/deps.sh" build
		mapfile -t headers < <(debian_headers)
		DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=600 \
			--no-install-recommends install dkms openssl "${headers[@]}"
	elif command -v dnf >/dev/null; then
		# shellcheck disable=SC2046 # one word for each package
		dnf -y install dkms openssl "kernel-devel-uname-r = $(uname -r)" \
			$(sed -n 's/^BuildRequires://p' "$top/packaging/lockmon.spec.in")
	else
		die "neither apt-get nor dnf is here: install what docs/install.md lists," \
			"and run this with --no-deps"
	fi
}

is_packaged()
{
	# shellcheck disable=SC2016 # dpkg-query expands this
	[[ $(dpkg-query -W -f ' ${db:Status-Status}' "$1" 2>/dev/null) == ' installed' ]] ||
		rpm -q "$1" &>/dev/null
}

# Copies the staged tree into place. Each path is recorded before it is made.
copy_in()
{
	local path

	mkdir -p "${RECORD%/*}"
	echo "${RECORD%/*}" >>"$RECORD"
	find "$work/stage" -mindepth 1 -printf '/%P\n' | while read -r path; do
		if [[ ! -d $work/stage$path ]]; then
			echo "$path" >>"$RECORD"
			[[ $path == "$SETTINGS" && -e $path ]] ||
				install -m "$(stat -c %a "$work/stage$path")" "$work/stage$path" "$path"
		elif [[ ! -d $path ]]; then
			echo "$path" >>"$RECORD"
			mkdir "$path"
		fi
	done
}

[[ $# == 0 || $* == --no-deps ]] || die "usage: install.sh [--no-deps]"
((EUID == 0)) || die "this needs root: run it with sudo"
for package in lockmon lockmon-dkms; do
	! is_packaged $package || die "the package $package is installed: upgrade or remove that"
done
(($#)) || install_dependencies
command -v dkms >/dev/null || die "dkms is not installed"

# All that can fail to build does so before an earlier installation is touched.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -s "-j$(nproc)" -C "$top/packaging" install "O=$work/build" "DESTDIR=$work/stage" \
	PREFIX=/usr/local
install -D "$top/scripts/uninstall.sh" "$work/stage/usr/local/sbin/lockmon-uninstall"
mkdir -p "$work/stage/var/lib/prometheus/node-exporter"

[[ ! -f $RECORD ]] || "$top/scripts/uninstall.sh" --for-upgrade
copy_in
[[ ! -d /run/systemd/system ]] || systemctl daemon-reload

# A spare kernel that gets no module is no failure; the running one is.
"/usr/src/$(basename "$work"/stage/usr/src/lockmon-*)/scripts/dkms.sh" add || true
if [[ -d /lib/modules/$(uname -r) ]]; then
	modinfo lockmon &>/dev/null || {
		/usr/local/bin/lockmon doctor >&2 || true
		die "the tool is installed, but the running kernel has no module"
	}
elif [[ $(dkms status lockmon) != *installed* ]]; then
	die "the tool is installed, but no kernel has the module"
fi
echo "lockmon is installed. 'sudo lockmon doctor' checks this host;" \
	"'sudo lockmon-uninstall' removes it."
