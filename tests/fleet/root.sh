# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A Debian system in a directory: first used in a sandbox, then booted in QEMU.

# Packages are built on this machine, so they are tested on the same Debian release.
SUITE=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
FLEET=$BUILDS/fleet
ROOT=$FLEET/root
# Builds in the sandbox fill ccache, so the slow guest has little to compile.
ROOT_PATH=/usr/lib/ccache:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
# There is no compiler and there are no headers, because the installer must install them.
ROOT_PACKAGES=systemd,systemd-sysv,tiny-initramfs,linux-image-cloud-amd64
ROOT_PACKAGES+=,ccache,git,jq,rpm,stress-ng

make_root()
{
	local mirror

	mirror=$("$TOP/scripts/deps.sh" --mirror)
	quietly mmdebstrap --mode=root --variant=apt "--include=$1" --dpkgopt=force-unsafe-io \
		"--aptopt=DPkg::Path \"$ROOT_PATH\"" "$SUITE" root \
		"deb $mirror $SUITE main" "deb $mirror $SUITE-backports main"
}

fresh_root()
{
	local base

	base=$(cached "fleet-$SUITE" make_root "$ROOT_PACKAGES")
	rm -rf "$ROOT"
	cp -a "$base/root" "$ROOT"
	cp -L /etc/resolv.conf /etc/hosts "$ROOT/etc/"
	printf '%s\n' cache_dir=/var/cache/ccache inode_cache=false \
		sloppiness=include_file_mtime,include_file_ctime,locale >"$ROOT/etc/ccache.conf"
}

# in_root COMMAND...: runs it with no /sys and without CAP_SYS_MODULE, so that it
# cannot load or unload modules on this machine.
in_root()
{
	bwrap --die-with-parent --bind "$ROOT" / --dev /dev --proc /proc --unshare-pid \
		--cap-add ALL --cap-drop CAP_SYS_MODULE --chdir /root \
		--setenv PATH "$ROOT_PATH" --setenv HOME /root --setenv LC_ALL C.UTF-8 \
		--unsetenv TMPDIR --unsetenv MAKEFLAGS \
		--setenv DEBIAN_FRONTEND noninteractive "$@"
}

# in_root_run SCRIPT [ARGUMENT]...: runs that script of this directory there, beside the packages.
# If DKMS is set, that program replaces the system's.
in_root_run()
{
	mkdir -p "$ROOT/root/test"
	cp "$TOP"/tests/fleet/*.sh "$FLEET"/packages/* "$ROOT/root/test"
	in_root ${DKMS:+--ro-bind "$DKMS" /usr/sbin/dkms} bash "/root/test/$1" "${@:2}"
}

# in_root_do STAGE: runs that function of sandbox.sh there.
in_root_do()
{
	in_root_run sandbox.sh "$1"
}

make_disk()
{
	cat >"$ROOT/etc/systemd/system/fleet-test.service" <<-EOF
	[Unit]
	After=multi-user.target
	SuccessAction=poweroff
	FailureAction=poweroff

	[Service]
	Environment=PATH=$ROOT_PATH LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive HOME=/root
	IgnoreSIGPIPE=no
	ExecStart=/bin/bash -c 'exec bash /root/test/guest.sh &>/dev/ttyS1'
	EOF
	rm -f "$FLEET/disk"
	mke2fs -q -t ext4 -d "$ROOT" "$FLEET/disk" 6G
}

# Copies the guest's output, and kills QEMU without warning if it is asked to.
cut_power_on_request()
{
	local line

	while IFS= read -r line; do
		echo "$line"
		[[ $line != 'cut the power' ]] || kill -KILL "$(<"$FLEET/pid")"
	done
}

# boot first|second STAGE: boots that kernel, and runs a function of guest.sh.
boot()
(
	local image=$FLEET/vmlinuz-$1 qemu
	local cmdline="root=/dev/nvme0n1 rootwait rw console=ttyS0 panic=-1 oops=panic quiet"

	cmdline+=" tsc=reliable no_timer_check cryptomgr.notests systemd.getty_auto=no"
	cmdline+=" systemd.default_timeout_start_sec=600 systemd.wants=fleet-test.service stage=$2"
	take_guest_lock
	qemu_command amd64 "$image" no no
	timeout 1800 "${qemu[@]}" -smp 2 -m 2048 -kernel "$image" -append "$cmdline" \
		-drive "file=$FLEET/disk,format=raw,if=none,id=disk,cache=unsafe" \
		-device nvme,drive=disk,serial=disk \
		-serial "file:$FLEET/console" -serial stdio -pidfile "$FLEET/pid" | sed -u 's|\r||' |
		tee "$FLEET/output" | cut_power_on_request || true
	grep -qxE "stage $2 passed|cut the power" "$FLEET/output" || { tail -n 15 "$FLEET/console"; false; }
)
