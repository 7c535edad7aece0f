# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cache that the guests are made from: Debian packages, fetched with
# private apt state and unpacked, never installed. Nothing here needs root.
# Sourced by every script of the rig.

set -euo pipefail
shopt -s inherit_errexit nullglob

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
VM=$TOP/tests/vm
CACHE=${LOCKMON_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lockmon}
PATH=$PATH:/usr/sbin:/sbin
mkdir -p "$CACHE"

# Compilers and guest programs come from this release, whatever the host runs.
BASE_SUITE=trixie

note()
{
	echo "$*" >&2
}

die()
{
	note "${0##*/}: $*"
	exit 1
}

# cached NAME COMMAND...
# Prints $CACHE/NAME, after running COMMAND inside it unless the same command
# has already succeeded there. Callers that race wait for the first.
cached()
(
	local name=$1 dir=$CACHE/$1
	shift

	exec {lock}>"$dir.lock"
	flock "$lock"
	if [[ ! -f $dir/.made || $(<"$dir/.made") != "$*" ]]; then
		note "preparing $name"
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir"
		"$@" >&2
		echo "$*" >"$dir/.made"
	fi
	echo "$dir"
)

# quietly COMMAND...: shows the output of COMMAND only if it fails.
quietly()
{
	local output

	output=$("$@" 2>&1) || die "$output"$'\n'"failed: $*"
}

# apt_for SUITE ARCH apt-get|apt-cache ARGUMENT...
# Runs apt as if on an empty machine of that suite and architecture.
apt_for()
(
	local suite=$1 arch=$2 tool=$3 state=$CACHE/apt/$1-$2 mirror each
	shift 3
	local options=(
		-o "Dir::Etc::SourceList=$state/sources.list"
		-o Dir::Etc::SourceParts=/dev/null -o Dir::Etc::Preferences=/dev/null
		-o Dir::Etc::PreferencesParts=/dev/null -o "Dir::State=$state"
		-o Dir::State::Status=/dev/null -o "Dir::Cache=$state"
		-o Dir::Cache::pkgcache=pkgcache.bin -o APT::Default-Release=
		-o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
		-o APT::Install-Recommends=false -o Acquire::Languages=none
		-o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true
	)

	mkdir -p "$state"/{lists,archives}/partial
	exec {lock}>"$state/lock"
	flock "$lock"
	# Superseded packages leave the mirror, so an old index is useless.
	if [[ -z $(find "$state" -maxdepth 1 -name updated -mmin -720) ]]; then
		mirror=$("$TOP/scripts/deps.sh" --mirror)
		for each in "$suite" "${suite%-backports}"; do
			echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
				"$mirror $each main"
		done | uniq >"$state/sources.list"
		quietly apt-get "${options[@]}" update --error-on=any
		touch "$state/updated"
	fi
	"$tool" "${options[@]}" "$@"
)

# unpack SUITE ARCH DIR PACKAGE...: these packages alone, into DIR.
unpack()
(
	local suite=$1 arch=$2 dir debs deb
	dir=$(realpath -m "$3")
	shift 3

	debs=$(mktemp -d "$CACHE/debs.XXXXXX")
	trap 'rm -rf "$debs"' EXIT
	mkdir -p "$dir"
	cd "$debs"
	quietly apt_for "$suite" "$arch" apt-get -t "$suite" download "$@"
	for deb in *.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$dir" --keep-directory-symlink --no-same-owner
	done
)

# merge_usr DIR: the top-level links of a Debian root.
merge_usr()
{
	local each

	for each in bin sbin lib lib64; do
		mkdir -p "$1/usr/$each"
		ln -sfn "usr/$each" "$1/$each"
	done
}

# unpack_root ARCH DIR PACKAGE...: these packages and all that they depend on.
unpack_root()
{
	local arch=$1 dir=$2 plan packages
	shift 2

	plan=$(apt_for "$BASE_SUITE" "$arch" apt-get --simulate install "$@")
	mapfile -t packages < <(awk '$1 == "Inst" { print $2 }' <<<"$plan")
	merge_usr "$dir"
	unpack "$BASE_SUITE" "$arch" "$dir" "${packages[@]}"
}
