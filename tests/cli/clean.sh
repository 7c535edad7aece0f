#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make clean" in a directory that is not the tool's alone.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "$0")/lib.sh"

mkdir -p out/{kernel,ustack,unit}
touch out/{lockmon,main.o,kernel/{link.o,link.d,fork.o},ustack/cursor.o,unit/text}
env -u MAKEFLAGS make -s -C "$CLI/../../user" "O=$PWD/out" clean
check "it removes what was built, and nothing else" prints out/kernel/fork.o \
	find out -type f -o -empty
