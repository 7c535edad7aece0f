# SPDX-License-Identifier: GPL-2.0
# For checks on "lockmon dump --format json".

def sum(f): map(f) | add // 0;
def between(least; most): . >= least and . <= most;

# Given a report, these select rows.
def rows(condition): [.rows[] | select(condition)];
def on($lock; $type): rows(.lock == $lock and .type == $type);

# Given rows: whether their counts equal those in one of the fixture's tallies, and
# their time lies within its bounds. Sampled time is too coarse for that, and is left out.
def agree($tally):
	$tally.count > 0 and sum(.count) == $tally.count and sum(.failed) == $tally.failed and
	(sum(.total_ns - .sampled_ns) | between($tally.least; $tally.most));

# Given a report: whether no wait was lost. With kprobes there is one exception.
# The kernel skips a kprobe that fires inside another's handler, as when a lock in
# the kretprobe code is contended. That depends on timing and ignores the capture's
# filters, so a handful are allowed. Use "agree" to show that none was the fixture's.
def lossless:
	.lost == .lost_by_reason.missed and .lost <= if .by_kprobe == [] then 0 else 10 end;

# Given a report: an object that maps each value of "key" to its count of waits.
def counts(key): reduce .rows[] as $row ({}; .[$row | key | tostring] += $row.count);

# Given a stack: its function names, without offsets, modules or compiler suffixes.
def functions: map(sub("[.+ ].*"; ""));
def passes($function): functions | index($function) != null;

# Given rows: the part of their time that is in those which meet the condition.
def share(condition): (map(select(condition)) | sum(.total_ns)) / sum(.total_ns);

# Given a timestamp: seconds since 1970.
def seconds: (.[0:19] + "Z" | fromdate) + ("0" + .[19:-1] | tonumber);
