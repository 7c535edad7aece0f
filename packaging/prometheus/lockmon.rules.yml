# SPDX-License-Identifier: GPL-2.0
#
# Example rules for lockmon's metrics. Fit the thresholds to your fleet.

groups:
  - name: lockmon
    rules:
      # Seconds waited per second, which is the average number of waiters.
      # "other" is left out: it jumps when it takes over an idle lock's sum.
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

      # These waiters keep their CPU busy.
      - alert: KernelSpinlockContended
        expr: instance_lock_type:lockmon_wait_seconds:rate5m{type=~"spinlock|rwlock:.*"} > 0.5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value | printf "%.1f" }} CPUs are spinning on {{ $labels.lock }}
            on {{ $labels.instance }}

      # The counters learn of a wait only when it ends.
      - alert: KernelLockStuck
        expr: lockmon_oldest_wait_seconds > 60
        labels:
          severity: critical
        annotations:
          summary: >-
            A task has waited {{ $value | humanizeDuration }} for {{ $labels.lock }}
            on {{ $labels.instance }}; "lockmon dump --waiting" there shows it

      - alert: LockmonLosingWaits
        expr: >-
          sum without (reason) (rate(lockmon_lost_waits_total[15m]))
          > 0.01 * sum without (lock, type) (rate(lockmon_waits_total{lock!="other"}[15m]))
        for: 15m
        labels:
          severity: info
        annotations:
          summary: lockmon fails to count over 1% of the waits on {{ $labels.instance }}

      - alert: LockmonMetricsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?lockmon.prom"} > 300
        labels:
          severity: warning
        annotations:
          summary: >-
            lockmon's metrics on {{ $labels.instance }} are stale;
            see "journalctl -u lockmon-metrics" there

      # As after a boot into a kernel that got no module.
      - alert: LockmonStopped
        expr: >-
          up == 1
          and on (instance, job) present_over_time(lockmon_capture_duration_seconds[1d])
          unless on (instance, job) lockmon_capture_duration_seconds
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: lockmon has stopped on {{ $labels.instance }}; run "lockmon doctor" there
