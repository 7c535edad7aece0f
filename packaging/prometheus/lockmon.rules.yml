# SPDX-License-Identifier: GPL-2.0
#
# Example rules for lockmon's metrics. Adjust the thresholds for your fleet.

groups:
  - name: lockmon
    rules:
      # Seconds waited per second, which is the average number of waiters.
      # "other" is excluded. When the capture is full, an idle lock's whole total
      # is moved into "other", which would look like a burst of waiting.
      - record: instance_lock_type:lockmon_wait_seconds:rate5m
        expr: rate(lockmon_wait_seconds_total{lock!="other"}[5m])

      - record: lock_type:lockmon_wait_seconds:rate5m
        expr: sum by (lock, type) (instance_lock_type:lockmon_wait_seconds:rate5m)

      - alert: KernelLockContended
        expr: instance_lock_type:lockmon_wait_seconds:rate5m{type!~"spinlock|rwlock:.*"} > 4
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | printf "%.1f" }} tasks are waiting for {{ $labels.lock }}
            ({{ $labels.type }}) on {{ $labels.instance }}

      # The threshold is lower here, because each waiter keeps a CPU busy.
      - alert: KernelSpinlockContended
        expr: instance_lock_type:lockmon_wait_seconds:rate5m{type=~"spinlock|rwlock:.*"} > 0.5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | printf "%.1f" }} CPUs are spinning on {{ $labels.lock }}
            on {{ $labels.instance }}

      # A wait is counted only when it ends, so the rules above miss a stuck lock.
      - alert: KernelLockStuck
        expr: lockmon_oldest_wait_seconds > 60
        labels:
          severity: critical
        annotations:
          summary: >-
            A task has waited {{ $value | humanizeDuration }} for {{ $labels.lock }}
            on {{ $labels.instance }}. Run "lockmon dump --waiting" on that host to see it.

      # The value is a moment during the stall, for the command in the text.
      - alert: KernelLockStalled
        expr: >-
          lockmon_longest_recent_wait_timestamp_seconds + 1
          and lockmon_longest_recent_wait_seconds > 5
        labels:
          severity: warning
        annotations:
          summary: >-
            A task on {{ $labels.instance }} waited over 5 s for a kernel lock. To see the culprit,
            run "lockmon stalls -v --since @{{ $value | printf "%.0f" }}
            --until @{{ $value | printf "%.0f" }}" on that host.

      - alert: LockmonLosingWaits
        expr: >-
          sum without (reason) (rate(lockmon_lost_waits_total[15m]))
          > 0.01 * sum without (lock, type) (rate(lockmon_waits_total{lock!="other"}[15m]))
        for: 15m
        labels:
          severity: info
        annotations:
          summary: lockmon is missing more than 1% of lock waits on {{ $labels.instance }}

      - alert: LockmonLosingDetail
        expr: >-
          rate(lockmon_detail_lost_seconds_total[15m])
          > 0.1 * sum without (lock, type) (rate(lockmon_wait_seconds_total{lock!="other"}[15m])) + 0.001
        for: 15m
        labels:
          severity: info
        annotations:
          summary: >-
            lockmon on {{ $labels.instance }} has no room for the callers or cgroups of over 10% of
            the time in lock waits. Give its capture more rows with -M.

      - alert: LockmonFilterUnmatched
        expr: lockmon_filter_unmatched == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            lockmon's filter on {{ $labels.instance }} names a {{ $labels.filter }} that is not there.
            Run "lockmon status" on that host.

      - alert: LockmonMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?lockmon.prom"} > 300
        labels:
          severity: warning
        annotations:
          summary: >-
            lockmon's metrics on {{ $labels.instance }} have not been updated for 5 minutes.
            Check "journalctl -u lockmon-metrics" on that host.

      # The usual cause is a reboot into a kernel for which the module was not built.
      - alert: LockmonStopped
        expr: >-
          up == 1
          and on (instance, job) count_over_time(lockmon_capture_duration_seconds[1d])
          unless on (instance, job) lockmon_capture_duration_seconds
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: lockmon has stopped on {{ $labels.instance }}. Run "lockmon doctor" on that host.
