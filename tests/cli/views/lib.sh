# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Starts a test of views, with shop.json, shop_later.json and hostile.json made
# from snapshots.jq.

# shellcheck source=tests/cli/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# from_snapshots JQ: prints from snapshots.jq's definitions.
from_snapshots()
{
	jq -n -L "$CLI/views" "include \"snapshots\"; $1"
}

for each in shop shop_later hostile; do
	from_snapshots "$each" >"$each.json" || exit 1
done
# shellcheck disable=SC2034 # for the tests
HOSTILE_NAMES=$(from_snapshots 'hostile_names | length')
