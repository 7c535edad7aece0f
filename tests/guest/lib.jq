# SPDX-License-Identifier: GPL-2.0
# For checks on "lockmon dump --format json".

def sum(f): map(f) | add // 0;
def between(least; most): . >= least and . <= most;

# Rows, from a report.
def rows(condition): [.rows[] | select(condition)];
def on($lock; $type): rows(.lock == $lock and .type == $type);

# Of rows: they have just the waits in one of the fixture's tallies.
def agree($tally):
	$tally.count > 0 and sum(.count) == $tally.count and sum(.failed) == $tally.failed and
	(sum(.total_ns) | between($tally.least; $tally.most));

# Of a report. A kprobe that is missed does not say for which lock, so such a
# loss can be anybody's.
def lossless: .lost == .lost_by_reason.missed;

# Of a report: an object of counts, by a key of each row.
def counts(key): reduce .rows[] as $row ({}; .[$row | key | tostring] += $row.count);

# Of a stack: its functions, without offsets, modules or compilers' suffixes.
def functions: map(sub("[.+ ].*"; ""));
def passes($function): functions | index($function) != null;
