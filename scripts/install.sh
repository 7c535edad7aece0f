#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install.sh [--no-deps]
#
# Installs lockmon on this host: its build dependencies, the module through DKMS,
# and the tool under /usr/local. The source tree can be deleted afterwards, and
# lockmon-uninstall removes lockmon again.
#
# Run it from a newer source tree to upgrade. That reloads the module if it is
# loaded, and restarts lockmon.service if it is running. If the new module cannot
# be built for the running kernel, the old installation stays as it is.
#
# --no-deps  installs no packages. docs/install.md lists those that are needed.
#            libdw, libiberty and ncurses are optional.

set -euo pipefail
umask 022
PATH=$PATH:/usr/sbin:/sbin

top=$(cd "$(dirname "$0")/.." && pwd)
# Lists each file installed and each directory created, for the uninstaller.
RECORD=/usr/local/share/lockmon/installed
SETTINGS=/etc/lockmon.conf
# This path is fixed, so that a compiler cache can serve the build that is made there.
TRIAL=/var/cache/lockmon

die()
{
	echo "install.sh: $*" >&2
	exit 1
}

apt_has()
{
	[[ $(apt-cache show "$1" 2>/dev/null) == *Filename:* ]]
}

# Prints the headers package for each installed kernel package. That includes
# metapackages, so that future kernels arrive with their headers. Each is pinned to
# the installed version, so that installing it does not pull in a new kernel.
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

# Enterprise Linux keeps DKMS in EPEL, and libmnl's headers in a repository that is off by default.
install_with_dnf()
{
	local repositories

	if ! dnf -q list dkms &>/dev/null; then
		echo "install.sh: adding the EPEL repository, which has DKMS"
		dnf -y install epel-release ||
			die "DKMS is in the EPEL repository. Add that as your vendor describes, and run this again."
	fi
	mapfile -t repositories < <(dnf -q repolist --disabled | awk '
		tolower($1) ~ /^(crb|powertools|ol[0-9]+_codeready_builder|codeready-builder-.*-rpms)$/ &&
		$1 !~ /-(debug|source|eus)-/ { print "--enablerepo=" $1 }')
	# A kernel's flavour changes the name of the package with its headers, but not their path.
	# shellcheck disable=SC2046 # one word for each package
	dnf -y "${repositories[@]}" install dkms openssl "/usr/src/kernels/$(uname -r)" \
		$(sed -n 's/^BuildRequires://p' "$top/packaging/lockmon.spec.in")
}

install_dependencies()
{
	local headers

	if command -v apt-get >/dev/null; then
		# Carry on if the update fails: one broken third-party repository is enough for that.
		apt-get -q update || true
		"$top/scripts/deps.sh" build
		mapfile -t headers < <(debian_headers)
		DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=600 \
			--no-install-recommends install dkms openssl "${headers[@]}"
	elif command -v dnf >/dev/null; then
		install_with_dnf
	else
		die "found neither apt-get nor dnf. Install the dependencies that docs/install.md" \
			"lists (libdw, libiberty and ncurses are optional), then run this with --no-deps."
	fi
}

is_packaged()
{
	# shellcheck disable=SC2016 # dpkg-query expands this
	[[ $(dpkg-query -W -f ' ${db:Status-Status}' "$1" 2>/dev/null) == ' installed' ]] ||
		rpm -q "$1" &>/dev/null
}

# Builds the staged module for the running kernel, in a DKMS tree of its own.
try_build()
{
	rm -rf "$TRIAL"
	mkdir -p "$TRIAL"
	dkms build "lockmon/$version" -k "$(uname -r)" --sourcetree "$work/stage/usr/src" \
		--dkmstree "$TRIAL" && return
	tail -n 20 "$TRIAL/lockmon/$version/build/make.log" >&2 || true
	die "the new module does not build for the running kernel, so nothing was upgraded"
}

# Copies the staged tree into place. Each path is recorded before it is created,
# so that an interrupted installation can still be uninstalled.
copy_in()
{
	local path

	mkdir -p "${RECORD%/*}"
	echo "${RECORD%/*}" >>"$RECORD"
	find "$work/stage" -mindepth 1 -printf '/%P\n' | while read -r path; do
		if [[ ! -d $work/stage$path ]]; then
			echo "$path" >>"$RECORD"
			[[ $path == "$SETTINGS" && -e $path ]] ||
				cp --no-dereference --remove-destination "$work/stage$path" "$path"
		elif [[ ! -d $path ]]; then
			echo "$path" >>"$RECORD"
			mkdir "$path"
		fi
	done
}

[[ $# == 0 || $* == --no-deps ]] || die "usage: install.sh [--no-deps]"
((EUID == 0)) || die "this must run as root. Use sudo."
for package in lockmon lockmon-dkms; do
	! is_packaged $package ||
		die "the package $package is installed. Upgrade it with apt or dnf, or remove it first."
done
(($#)) || install_dependencies
command -v dkms >/dev/null || die "dkms is not installed"

version=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$top/dkms.conf")

# Build the tool first, so that a failure leaves an earlier installation as it was.
work=$(mktemp -d)
trap 'rm -rf "$work" "$TRIAL"' EXIT
make -s "-j$(nproc)" -C "$top/packaging" install "O=$work/build" "DESTDIR=$work/stage" \
	PREFIX=/usr/local
install -D "$top/scripts/uninstall.sh" "$work/stage/usr/local/sbin/lockmon-uninstall"
# The uninstaller compares the settings with this copy, to learn whether they were edited.
cp "$work/stage$SETTINGS" "$work/stage${RECORD%/*}"
mkdir -p "$work/stage/var/lib/prometheus/node-exporter"
# On Enterprise Linux, sudo does not look under /usr/local.
if grep -s '^Defaults.*secure_path' /etc/sudoers | grep -qv /usr/local/bin; then
	mkdir "$work/stage/usr/sbin"
	ln -s /usr/local/bin/lockmon /usr/local/sbin/lockmon-uninstall "$work/stage/usr/sbin"
fi

if [[ -f $RECORD ]]; then
	[[ ! -e /lib/modules/$(uname -r)/build/Makefile ]] || try_build
	"$top/packaging/preinst"
	"$top/scripts/uninstall.sh" --for-upgrade
fi
copy_in
[[ ! -d /run/systemd/system ]] || systemctl daemon-reload

dkms_script=/usr/src/lockmon-$version/scripts/dkms.sh
"$dkms_script" add || {
	/usr/local/bin/lockmon doctor >&2 || true
	die "the tool is installed, but the module could not be built"
}
echo "lockmon is installed. Run 'sudo lockmon doctor' to check this host," \
	"or 'sudo lockmon-uninstall' to remove lockmon."
# The installation is complete even if this fails. It then prints what to do.
"$dkms_script" reload || true
