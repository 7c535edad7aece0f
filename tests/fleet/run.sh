#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh [CASE]...: tests the packages and the installer on a real Debian system.
# Each case depends on the state that the previous one left. Nothing is installed
# on this machine, but creating the Debian system needs root.

# shellcheck source=tests/deploy/lib.sh
. "$(dirname "$0")/../deploy/lib.sh"
# shellcheck source=tests/deploy/builds.sh
. "$TOP/tests/deploy/builds.sh"
# shellcheck source=tests/vm/qemu.sh
. "$VM/qemu.sh"
# shellcheck source=tests/fleet/root.sh
. "$TOP/tests/fleet/root.sh"

PACKAGES=$FLEET/packages
VERSION=$(sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' "$TOP/dkms.conf")

set_version()
{
	sed -i "s/^PACKAGE_VERSION=.*/PACKAGE_VERSION=\"$1\"/" dkms.conf
}

dkms_of()
{
	echo "$(cached "dkms-$1" unpack "$1" amd64 . dkms)/usr/sbin/dkms"
}

# Also builds a later release for the upgrade tests. It has another version and
# another protocol number, so its tool cannot talk to the earlier module.
debs_pass_lintian()
{
	rm -rf "$PACKAGES"
	"$TOP/scripts/package.sh" dist "$PACKAGES"
	cd "$scratch"
	tar -xf "$PACKAGES/lockmon-$VERSION.tar.gz" --strip-components=1
	git init -q
	git add -f .
	git -c user.name=test -c user.email=test@localhost commit -q -m test
	git bundle create -q "$PACKAGES/source.bundle" HEAD
	scripts/package.sh deb "$PACKAGES"
	lintian --fail-on error,warning "$PACKAGES"/*.deb

	rm -rf .git
	set_version "$VERSION.1"
	sed -Ei 's/^(#define LOCKMON_PROTOCOL\s+)[0-9]+/\199/' include/uapi/*.h
	grep -E '^#define LOCKMON_PROTOCOL\s+99' include/uapi/*.h
	scripts/package.sh dist "$PACKAGES"
	scripts/package.sh deb "$PACKAGES"
	echo "$VERSION" >"$PACKAGES/old-version"
	echo "$VERSION.1" >"$PACKAGES/new-version"
}

# These are Enterprise Linux 8's compiler, glibc, kernel headers and libiberty, and Debian 10's elfutils.
make_old_system()
{
	micromamba create -q -y -p ./usr -c conda-forge gcc_impl_linux-64=8.5 sysroot_linux-64=2.28 \
		kernel-headers_linux-64=4.18 elfutils=0.176 zlib=1.2.11 ncurses
	unpack bullseye amd64 debian libmnl0 libmnl-dev libjansson4 libjansson-dev libiberty-dev
	rm debian/usr/lib/*/libiberty*.a
}

tool_builds_on_old_systems()
{
	local old libraries

	command -v micromamba || { echo "the old compiler comes from micromamba"; exit 77; }
	old=$(cached old-system make_old_system)
	libraries=$old/debian/usr/lib/x86_64-linux-gnu
	PKG_CONFIG_LIBDIR=$old/usr/lib/pkgconfig:$libraries/pkgconfig make -s "-j$(nproc)" -C "$TOP/user" \
		"O=$scratch" "CC=$old/usr/bin/x86_64-conda-linux-gnu-gcc" \
		"CPPFLAGS=-I$old/usr/include -I$old/debian/usr/include -Werror=implicit-function-declaration" \
		"LDFLAGS=-L$old/usr/lib -L$libraries -Wl,-rpath,$old/usr/lib:$libraries"
	nm "$scratch/lockmon" >"$scratch/symbols"
	grep -w dwfl_begin "$scratch/symbols"
	grep -w cplus_demangle_v3_callback "$scratch/symbols"
	not grep -w rust_demangle_callback "$scratch/symbols"
	LOCKMON=$scratch/lockmon "$TOP/tests/run-offline.sh" "$TOP"/tests/cli/{dump,formats,version-1}.sh
}

rpms_build()
{
	"$TOP/scripts/package.sh" rpm "$PACKAGES"
}

# Two releases for upgrades.sh. Their tool is a script that prints its version.
stub_packages_build()
{
	local version kind

	tar -xf "$("$TOP/scripts/package.sh" dist "$scratch")" -C "$scratch" --strip-components=1
	cd "$scratch"
	cat >user/Makefile <<-'EOF'
	VERSION := $(shell sed -n 's/^PACKAGE_VERSION=//p' ../dkms.conf)
	all:
	install: ; for file in bin/lockmon share/man/man8/lockmon.8 share/bash-completion/completions/lockmon; \
	do printf '#!/bin/sh\necho $(VERSION)\n' | install -D /dev/stdin $(DESTDIR)$(PREFIX)/$$file; done
	EOF
	mkdir -p "$PACKAGES"
	printf '%s\n' 9.1 9.2 >"$PACKAGES/stub-versions"
	for version in $(<"$PACKAGES/stub-versions"); do
		set_version "$version"
		for kind in dist deb rpm; do
			scripts/package.sh $kind "$PACKAGES"
		done
	done
}

installs_from_a_clone()
{
	fresh_root
	cp "$ROOT"/boot/vmlinuz-* "$FLEET/vmlinuz-first"
	ls "$ROOT/lib/modules" >"$PACKAGES/first-kernel"
	in_root_do from_clone
}

installs_from_a_tarball()	{ in_root_do from_tarball_twice; }
installs_with_dnf()		{ in_root_do with_dnf; }
rpms_install()			{ in_root_do from_rpms; }
debs_install()			{ in_root_do fetch_second_kernel; in_root_do from_debs; }
no_kernel_is_blocked()		{ in_root_do unsupported_kernels; }
debs_purge()			{ in_root_do purge_debs; }

installer_upgrades()		{ in_root_run upgrades.sh installer; }
debs_upgrade()			{ in_root_run upgrades.sh debs; }
rpms_upgrade()			{ in_root_run upgrades.sh rpms; }
upgrades_with_older_dkms()	{ DKMS=$(dkms_of bullseye) installer_upgrades; }
upgrades_with_newer_dkms()	{ DKMS=$(dkms_of trixie) installer_upgrades; }

# Uses Debian 12's DKMS. gcc is replaced by "false", so any use of it fails.
dkms_builds_with_clang()
{
	local headers release dkms

	headers=$(kernel clang)/build
	release=$(<"$headers/../release")
	dkms=$(dkms_of bookworm)
	make -s -C "$TOP/packaging" install-dkms "DESTDIR=$scratch"
	mkdir "$scratch"/{bin,state}
	ln -s /usr/bin/false "$scratch/bin/gcc"
	ln -s /usr/bin/false "$scratch/bin/ar"
	in_toolchain source env "PATH=$scratch/bin:/usr/bin:/usr/sbin" "$dkms" build \
		"lockmon/$VERSION" -k "$release" --kernelsourcedir "$headers" \
		--sourcetree "$scratch/usr/src" --dkmstree "$scratch/state"
	readelf -p .comment "$scratch/state/lockmon/$VERSION/$release"/*/module/lockmon.ko |
		grep clang
}

guest_installs()
{
	cp "$ROOT/root/test/vmlinuz-second" "$FLEET"
	make_disk
	boot first first_install
}

guest_loses_power()		{ boot first stalls_and_loses_power; }
guest_explains_stalls()		{ boot first explains_both_stalls; }
guest_upgrades_a_capture()	{ boot first upgrade; }
guest_gets_a_kernel()		{ boot first second_kernel; }
guest_boots_it_and_purges()	{ boot second purge; }
guest_installs_from_source()	{ boot first from_source; }

((EUID == 0)) || exec sudo --preserve-env=LOCKMON_NO_KVM "$0" "$@"
(($#)) || set -- debs_pass_lintian rpms_build stub_packages_build builds_on_a_backported_kernel \
	changed_members_cost_only_their_names module_lints_can_fail \
	tool_builds_on_old_systems dkms_builds_with_clang installs_from_a_clone \
	installer_upgrades debs_upgrade rpms_upgrade upgrades_with_older_dkms upgrades_with_newer_dkms \
	installs_from_a_tarball installs_with_dnf rpms_install debs_install no_kernel_is_blocked debs_purge \
	guest_installs guest_loses_power guest_explains_stalls guest_upgrades_a_capture \
	guest_gets_a_kernel guest_boots_it_and_purges guest_installs_from_source
mkdir -p "$FLEET"
run_cases "$@"
