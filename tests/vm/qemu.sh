# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Starting QEMU.

# Guests disturb each other's timing, so a machine runs one at a time. The lock
# is held until the calling shell, and all that it started, are gone.
take_guest_lock()
{
	local file=/tmp/lockmon-guest.lock

	[[ -z ${guest_lock:-} ]] || return 0
	[[ -e $file ]] || touch "$file"
	exec {guest_lock}<"$file"
	flock -n "$guest_lock" && return
	note "waiting for another guest to finish"
	flock "$guest_lock"
}

# kvm_usable IMAGE
# /dev/kvm can exist and still not run a guest, so boot as far as the panic
# over the missing root.
kvm_usable()
{
	local verdict

	[[ -w /dev/kvm && $(uname -m) == x86_64 && -z ${LOCKMON_NO_KVM:-} ]] || return 1
	verdict=$CACHE/kvm-$(</proc/sys/kernel/random/boot_id)
	if [[ ! -f $verdict ]]; then
		timeout 10 qemu-system-x86_64 -accel kvm -cpu host -m 512 -nodefaults \
			-display none -no-reboot -kernel "$1" -append panic=-1 \
			&>/dev/null && echo yes >"$verdict" || echo no >"$verdict"
	fi
	[[ $(<"$verdict") == yes ]]
}

# qemu_command ARCH IMAGE HYPERVISOR_BIT ICOUNT
# Sets the array "qemu" to a machine with no devices. The last two are yes or no.
qemu_command()
{
	local bit=-hypervisor

	[[ $3 == no ]] || bit=+hypervisor
	if [[ $1 == arm64 ]]; then
		qemu=(qemu-system-aarch64 -M virt -cpu cortex-a72)
	elif [[ $4 == no ]] && kvm_usable "$2"; then
		qemu=(qemu-system-x86_64 -accel kvm -cpu "host,$bit")
	else
		qemu=(qemu-system-x86_64 -cpu "qemu64,+rdrand,$bit")
	fi
	[[ $4 == no ]] || qemu+=(-icount 'shift=0,sleep=off')
	qemu+=(-nodefaults -display none -no-reboot)
}
