#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Filters that the kernel cannot apply stay with a named capture, for every reader.
#
# vm-kernels: 6.12

# shellcheck source=tests/guest/lib.sh
. "$(dirname "$0")/lib.sh"

load

lockmon start paths -L lockfix_closed -S fixture_path_3
lockmon start mixed -L 'lockfix_a,&dentry+0x10' --by cpu
lockmon start secret -L "$(address_of lockfix_a)"
lockfix miss count=100 paths=10 ',' wait lock=a count=2 ',' wait lock=b

dump --capture paths --by lock
check "-S" 'counts(.lock) == {"lockfix_closed": 10}'
dump --capture paths -S fixture_path_4
check "a reader's own filter narrows it further" '.count == 0'
dump --capture mixed --by lock -Y mutex
check "one -L that the kernel cannot take leaves all to the reader" \
	'counts(.lock) == {"lockfix_a": 2}'

lockmon status >list
shows "status gives the filters" '-S fixture_path_3' list
lacks "but no address" 'ffff' list
refused 'cannot keep' lockmon start leak -L "$(address_of lockfix_a),&dentry+0x10"
refused 'does not keep task' lockmon dump --capture paths --by task
refused 'temporary' lockmon dump --capture paths -J 1us@lockfix_a
refused 'cannot name a capture' lockmon start 'a b'
