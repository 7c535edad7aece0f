#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# sandbox.sh STAGE: installs and removes lockmon in the Debian system, without booting it.

# shellcheck source=tests/fleet/checks.sh
. "$(dirname "$0")/checks.sh"

HOOK=/etc/kernel/postinst.d/dkms-lockmon

from_clone()
{
	! command -v dkms || die "dkms is already installed, so this would not test the installer"
	git clone -q source.bundle clone
	install_from clone "$OLD"
	units_are_off
	lockmon-uninstall
	nothing_is_left
}

from_tarball_twice()
{
	install_from_tarball "$OLD"
	echo '# a setting' >>/etc/lockmon.conf
	systemctl enable lockmon.service lockmon-metrics.timer
	# The installer makes a trial build only for the running kernel.
	pretend_to_run "$FIRST_KERNEL"
	install_from_tarball "$NEW"
	systemctl is-enabled lockmon.service
	lockmon-uninstall | grep 'settings are still in /etc/lockmon.conf'
	grep 'a setting' /etc/lockmon.conf
	rm /etc/lockmon.conf
	nothing_is_left
}

# This dnf only keeps a log, and answers as on a new installation of AlmaLinux 8.
with_dnf()
{
	install /dev/stdin /usr/bin/dnf <<-'EOF'
	#!/bin/sh
	echo "$*" >>/root/dnf.log
	case $* in
	*'list dkms')	exit 1 ;;
	*repolist*)	printf '%s Name\n' 'repo id' ha powertools powertools-source ;;
	esac
	EOF
	mv /usr/bin/apt-get{,.away}
	echo 'Defaults    secure_path = /sbin:/bin:/usr/sbin:/usr/bin' >/etc/sudoers
	tar -xf "lockmon-$OLD.tar.gz"
	install_from "lockmon-$OLD" "$OLD"
	grep -x -e '-y install epel-release' /root/dnf.log
	grep -e "^-y --enablerepo=powertools install dkms .*/usr/src/kernels/$(uname -r) .*libmnl-devel" \
		/root/dnf.log
	env PATH=/sbin:/bin:/usr/sbin:/usr/bin sh -ec 'lockmon --version; lockmon-uninstall'
	nothing_is_left
	rm /usr/bin/dnf /etc/sudoers
	mv /usr/bin/apt-get{.away,}
}

# Downloads a second kernel's packages into second/, and installs only their dependencies.
fetch_second_kernel()
{
	local suite release

	suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)-backports
	release=$(apt-cache -t "$suite" depends linux-image-cloud-amd64 |
		sed -n 's/.*Depends: linux-image-\([0-9].*\)/\1/p')
	echo "$release" >second-kernel
	# These metapackages would be upgraded to depend on it, and then block its removal.
	dpkg --purge linux-{image,headers}-cloud-amd64
	apt-get -q -y -t "$suite" --no-install-recommends install "linux-image-$release" \
		"linux-headers-$release"
	mkdir -p second
	mv /var/cache/apt/archives/linux-*"$release"_*.deb second
	cp "/boot/vmlinuz-$release" vmlinuz-second
	remove_second_kernel
}

remove_second_kernel()
{
	local deb packages=()

	for deb in second/*.deb; do
		packages+=("$(dpkg-deb -f "$deb" Package)")
	done
	dpkg --purge "${packages[@]}"
}

from_debs()
{
	# If weak-modules exists, DKMS may use it to share one build between kernels.
	printf '#!/bin/sh\ntouch /root/lent\n' | install /dev/stdin /sbin/weak-modules
	install_packages "$OLD"
	units_are_off
	has_module "$FIRST_KERNEL" "$OLD"
	systemd-analyze verify --man=no lockmon{,-journal}.service lockmon-{metrics,history}.{service,timer}
	systemd-analyze security --offline=yes --threshold=30 lockmon.service \
		lockmon-{metrics,history,journal}.service
	! tar -xOf "lockmon-$OLD.tar.gz" "lockmon-$OLD/scripts/install.sh" |
		bash -s -- --no-deps 2>refusal || die "the installer overwrote a package"
	grep 'the package lockmon is installed' refusal

	install_packages "$NEW"
	same "DKMS's versions" "$(dkms status | cut -d, -f1)" "lockmon/$NEW"
	dpkg -i second/*.deb
	has_module "$(<second-kernel)" "$NEW"
	rm /sbin/weak-modules
	[[ ! -e /root/lent ]] || die "DKMS made weak-updates links"
}

# upgrade_with FILE SED_SCRIPT STATUS
# Edits a header so that the build fails for the second kernel. dpkg must exit with STATUS.
upgrade_with()
{
	local release file status=0

	release=$(<second-kernel)
	file=$(realpath "/lib/modules/$release/$1")
	sed -i.whole "$2" "$file"
	dpkg -i second/linux-image-*.deb 2>&1 | tee log || status=$?
	mv "$file.whole" "$file"
	same "dpkg's status" "$status" "$3"
	((status)) || grep "could not build the module for kernel $release" log
	! modinfo -k "$release" lockmon || die "the edit did not break the build"
}

unsupported_kernels()
{
	local release header=source/include/linux/tracepoint.h

	release=$(<second-kernel)
	dkms unbuild "lockmon/$NEW" -k "$release"
	upgrade_with build/.config /CONFIG_TRACEPOINTS=/d 0
	upgrade_with $header '1i #error a kernel of the future' 0

	# Without lockmon's hook, DKMS's own does fail the same kernel's installation.
	chmod -x $HOOK
	upgrade_with $header '1i #error a kernel of the future' 1
	chmod +x $HOOK

	dpkg --configure --pending
	has_module "$release" "$NEW"
}

purge_debs()
{
	remove_second_kernel
	same "DKMS's kernels" "$(dkms status | cut -d' ' -f2)" "$FIRST_KERNEL,"
	systemctl enable lockmon.service lockmon-metrics.timer
	dpkg --purge lockmon lockmon-dkms
	nothing_is_left
}

# Tests only the scriptlets. Dependencies are skipped, as rpm's database is empty here.
from_rpms()
{
	local rpms=("lockmon-$OLD"-*.x86_64.rpm "lockmon-dkms-$OLD"-*.noarch.rpm)

	rpm --force-debian --nodeps -i "${rpms[@]}"
	units_are_off
	rpm --force-debian --nodeps --reinstall "${rpms[@]}"
	has_module "$FIRST_KERNEL" "$OLD"
	rpm --force-debian --nodeps -e lockmon lockmon-dkms
	nothing_is_left
}

set -x
"$1"
