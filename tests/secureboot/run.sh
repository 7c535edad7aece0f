#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Takes a machine with Secure Boot from an unsigned module to a working one, as
# docs/secure-boot.md tells a person to. The firmware trusts Microsoft's keys,
# and starts Debian's signed shim, GRUB and kernel.

# shellcheck disable=SC2031 # the subshells of other files have variables of their own
# shellcheck source=tests/vm/guest.sh
. "$(dirname "$0")/../vm/guest.sh"

KERNEL=6.12
HERE=$TOP/tests/secureboot
# Must match the password in untrusted.sh.
PASSWORD=enrolment

make_key()
{
	quietly openssl req -new -x509 -newkey rsa:2048 -nodes -days 36500 \
		-subj '/CN=lockmon test key/' -addext extendedKeyUsage=codeSigning \
		-keyout "$work/mok.key" -outform DER -out "$work/signed/mok.der"
}

sign_modules()
{
	local part out module headers

	headers=$(kernel $KERNEL)/build
	for part in lockmon tests/kmod; do
		out=$(build_modules $KERNEL $part)
		cp "$out"/lock*.ko "$work/signed/"
	done
	for module in "$work"/signed/*.ko; do
		in_toolchain modules "$headers/scripts/sign-file" sha256 \
			"$work/mok.key" "$work/signed/mok.der" "$module"
	done
}

make_boot_partition()
{
	local efi=$work/esp/EFI

	install -D "$firmware/usr/lib/shim/shimx64.efi.signed" "$efi/BOOT/BOOTX64.EFI"
	cp "$firmware/usr/lib/shim/mmx64.efi.signed" "$efi/BOOT/mmx64.efi"
	cp "$firmware/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed" "$efi/BOOT/grubx64.efi"
	cp "$(kernel $KERNEL)/vmlinuz" "$work/esp/"
	mkdir "$efi/debian"
	cp "$firmware/usr/share/OVMF/OVMF_VARS_4M.ms.fd" "$work/variables"
}

# Sets the array "qemu". The firmware's variables last from boot to boot.
secure_machine()
{
	local code=$firmware/usr/share/OVMF/OVMF_CODE_4M.secboot.fd

	qemu_command amd64 "$work/esp/vmlinuz" no no
	qemu+=(-M 'q35,smm=on' -global 'driver=cfi.pflash01,property=secure,value=on'
	       -drive "if=pflash,format=raw,readonly=on,file=$code"
	       -drive "if=pflash,format=raw,file=$work/variables"
	       -drive "if=virtio,format=raw,readonly=on,file=fat:$work/esp")
}

prepare()
{
	plan_boot $KERNEL "$work" "$HERE/$1.sh"
	cp "$HERE/lib.sh" "$work/stage/tests/secureboot/"
	stage_file "$work/stage" amd64 "$work/signed"
	make_initramfs $KERNEL "$work"
}

# secure_boot SCENARIO
secure_boot()
{
	prepare "$1"
	mv "$work/initramfs" "$work/esp/"
	printf '%s\n' "linux /vmlinuz $(kernel_cmdline $KERNEL)" 'initrd /initramfs' boot \
		>"$work/esp/EFI/debian/grub.cfg"
	watch_guest $KERNEL "$work" "${qemu[@]}" || true
	record_verdicts $KERNEL "$work" "$1"
}

# answer PROMPT KEYS: waits for PROMPT to appear in new output, then types KEYS.
answer()
{
	local deadline=$((SECONDS + 90)) fresh

	until fresh=$(tail -c "+$((seen + 1))" "$work/screen") && [[ $fresh == *"$1"* ]]; do
		((SECONDS < deadline)) || die "MokManager never showed '$1'"
		sleep 0.2
	done
	seen=$(stat -c %s "$work/screen")
	printf '%b' "$2" >&"$keyboard"
}

# Walks through shim's menus on the serial console.
enrol_key()
(
	local down='\e[B' enter='\r' seen=0 keyboard machine

	: >"$work/screen"
	exec {keyboard}> >(exec timeout 300 "${qemu[@]}" -m 512 -serial stdio >"$work/screen")
	machine=$!
	# shellcheck disable=SC2064 # the variable is gone by then
	trap "kill $machine 2>/dev/null || true" EXIT
	answer 'Press any key to perform MOK management' "$enter"
	answer 'Enroll MOK' "$down$enter"
	answer 'View key 0' "$down$enter"
	answer 'Enroll the key(s)?' "$down$enter"
	answer 'Password:' "$PASSWORD$enter"
	answer 'Reboot' "$enter"
	wait "$machine"
)

firmware=$(cached secure-boot unpack "$BASE_SUITE" amd64 . ovmf shim-signed \
	shim-helpers-amd64-signed grub-efi-amd64-signed)
work=$(mktemp -d "$CACHE/run.XXXXXX")
trap 'rm -rf "$work"' EXIT
[[ ${1:-} != --verbose ]] || options[verbose]=yes

options[allow-log]='lockdown_is_locked_down: .* callbacks suppressed'

mkdir "$work/signed"
make_key
sign_modules
make_boot_partition

# Build everything for the four boots first, so the guest lock is held only while booting.
prepare enrolled
NO_BUILD=yes
take_guest_lock
secure_machine

prepare lockdown
run_guest $KERNEL "$work" || true
record_verdicts $KERNEL "$work" lockdown

secure_boot untrusted
enrol_key
secure_boot enrolled
summarise "$work"
