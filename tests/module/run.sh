#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh [TEST]...: builds and runs unit tests of the module's logic, on the host.

set -eu
cd "$(dirname "$0")"

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT

(($#)) || set -- *.c
programs=("${@%.c}")
programs=("${programs[@]/#/$build/module/}")

make -s "-j$(nproc)" "O=$build" "${programs[@]}"
../run-offline.sh "${programs[@]}"
