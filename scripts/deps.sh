#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# deps.sh GROUP...  installs any missing Debian packages that those make targets need
# deps.sh --mirror  prints the Debian mirror that this machine uses

set -euo pipefail

die()
{
	echo "deps.sh: $*" >&2
	exit 1
}

packages_of()
{
	case $1 in
	build)
		echo gcc make libc6-dev pkg-config libmnl-dev libjansson-dev \
			libelf-dev libdw-dev zlib1g-dev libncurses-dev \
			libiberty-dev ;;
	vm)
		echo binutils bubblewrap cpio debian-archive-keyring kmod rsync \
			xz-utils ;;
	demo | soak)
		packages_of build
		packages_of vm
		echo qemu-system-x86 jq ;;
	bench)
		packages_of demo
		echo time qemu-system-arm ;;
	test)
		packages_of demo
		echo libcmocka-dev g++ lld dwz
		# Go is needed only for "go tool pprof".
		echo tmux chromium-headless-shell golang-go ;;
	test-all)
		packages_of test
		echo qemu-system-arm openssl clang libclang-rt-dev
		echo debhelper lintian rpm mmdebstrap e2fsprogs git systemd ;;
	lint)
		packages_of build
		packages_of vm
		echo libcmocka-dev cppcheck shellcheck sparse perl ;;
	*)
		die "unknown group '$1'. The groups are: build vm demo test test-all soak bench lint" ;;
	esac
}

as_root()
{
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

apt_get()
{
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -q -y \
		-o DPkg::Lock::Timeout=600 --no-install-recommends "$@"
}

codename()
{
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

mirror()
{
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v a="$(codename)" '
			!found && ($1 == a || $1 == "stable") { print $2; found = 1 }
			END { exit !found }' ||
		die "found no Debian mirror in apt's sources"
}

installed_version()
{
	dpkg-query -W -f '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null |
		sed -n 's/^installed //p;T;q' || true
}

# QEMU must be version 10 or later. With multi-threaded emulation, QEMU 7 crashes
# a busy guest when a tracepoint is enabled.
is_usable()
{
	local version

	version=$(installed_version "$1")
	case $1 in
	qemu-system-*)	dpkg --compare-versions "$version" ge 1:10 ;;
	*)		[[ -n $version ]] ;;
	esac
}

install_from_backports()
{
	local suite=bookworm-backports source

	# shellcheck disable=SC2016 # apt expands this
	if [[ $(apt-get indextargets --no-release-info --format '$(RELEASE)') != *$suite* ]]; then
		source="deb $(mirror) $suite main"
		as_root tee "/etc/apt/sources.list.d/$suite.list" <<<"$source"
		apt_get update
	fi
	apt_get install -t "$suite" "$@"
}

(($#)) || die "usage: deps.sh GROUP... | --mirror"
if [[ $1 == --mirror ]]; then
	mirror
	exit
fi

wanted=$(for group; do packages_of "$group"; done)
command -v dpkg-query >/dev/null ||
	die "this works only on Debian 12 or 13. Install the equivalents of: ${wanted//$'\n'/ }"

missing=()
backported=()
for package in $wanted; do
	if is_usable "$package"; then
		continue
	elif [[ $package == qemu-system-* && $(codename) == bookworm ]]; then
		backported+=("$package")
	else
		missing+=("$package")
	fi
done
((${#missing[@]} + ${#backported[@]})) || exit 0

echo "Installing: ${missing[*]} ${backported[*]}"
# Carry on if the update fails: one broken third-party repository is enough for
# that. The install step still fails if a package is unavailable.
apt_get update || true
((${#missing[@]} == 0)) || apt_get install "${missing[@]}"
((${#backported[@]} == 0)) || install_from_backports "${backported[@]}"
