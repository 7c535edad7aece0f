# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". Each test has a host or lock that must not alert.

rule_files:
  - ../../packaging/prometheus/lockmon.rules.yml

tests:
  - name: contention
    interval: 1m
    input_series:
      - series: lockmon_wait_seconds_total{instance="a",lock="mmap_lock",type="rwsem:R"}
        values: 0+360x30
      - series: lockmon_wait_seconds_total{instance="b",lock="mmap_lock",type="rwsem:R"}
        values: 0+60x30
      - series: lockmon_wait_seconds_total{instance="b",lock="zone_lock",type="spinlock"}
        values: 0+120x30
      - series: lockmon_wait_seconds_total{instance="a",lock="zone_lock",type="spinlock"}
        values: 0+6x30
      - series: lockmon_wait_seconds_total{instance="a",lock="other",type="mutex"}
        values: 0+9000x30
    promql_expr_test:
      - expr: lock_type:lockmon_wait_seconds:rate5m{lock!="zone_lock"}
        eval_time: 20m
        exp_samples:
          - labels: lock_type:lockmon_wait_seconds:rate5m{lock="mmap_lock",type="rwsem:R"}
            value: 7
    alert_rule_test:
      - alertname: KernelLockContended
        eval_time: 9m
      - alertname: KernelLockContended
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, lock: mmap_lock, type: "rwsem:R"}
            exp_annotations:
              summary: 6.0 tasks are waiting for mmap_lock (rwsem:R) on a
      - alertname: KernelSpinlockContended
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: b, lock: zone_lock, type: spinlock}
            exp_annotations:
              summary: 2.0 CPUs are spinning on zone_lock on b

  - name: a stuck wait
    interval: 1m
    input_series:
      - series: lockmon_oldest_wait_seconds{instance="a",lock="rtnl_mutex",type="mutex"}
        values: 0 30 90 0
    alert_rule_test:
      - alertname: KernelLockStuck
        eval_time: 1m
      - alertname: KernelLockStuck
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, lock: rtnl_mutex, type: mutex}
            exp_annotations:
              summary: >-
                A task has waited 1m 30s for rtnl_mutex on a.
                Run "lockmon dump --waiting" on that host to see it.
      - alertname: KernelLockStuck
        eval_time: 3m

  - name: stall
    interval: 1m
    input_series:
      - series: lockmon_longest_recent_wait_seconds{instance="a"}
        values: 0.2 12 0.2
      - series: lockmon_longest_recent_wait_timestamp_seconds{instance="a"}
        values: 1700000000 1700000051.2 1700000400
      - series: lockmon_longest_recent_wait_seconds{instance="b"}
        values: 1 1 1
      - series: lockmon_longest_recent_wait_timestamp_seconds{instance="b"}
        values: 1700000000 1700000000 1700000000
    alert_rule_test:
      - alertname: KernelLockStalled
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: >-
                A task on a waited over 5 s for a kernel lock. To see the culprit,
                run "lockmon stalls -v --since @1700000052 --until @1700000052" on that host.
      - alertname: KernelLockStalled
        eval_time: 2m

  - name: loss
    interval: 1m
    input_series:
      - series: lockmon_waits_total{instance="a",lock="x",type="mutex"}
        values: 0+1000x40
      - series: lockmon_lost_waits_total{instance="a",reason="missed"}
        values: 0+50x40
      - series: lockmon_waits_total{instance="b",lock="x",type="mutex"}
        values: 0+1000x40
      - series: lockmon_lost_waits_total{instance="b",reason="missed"}
        values: 0+5x40
    alert_rule_test:
      - alertname: LockmonLosingWaits
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: info, instance: a}
            exp_annotations:
              summary: lockmon is missing more than 1% of lock waits on a

  - name: stale metrics
    interval: 1m
    input_series:
      - series: node_textfile_mtime_seconds{instance="a",file="/var/lib/x/lockmon.prom"}
        values: 0+0x10
      - series: node_textfile_mtime_seconds{instance="b",file="/var/lib/x/lockmon.prom"}
        values: 0+60x10
      - series: node_textfile_mtime_seconds{instance="b",file="/var/lib/x/apt.prom"}
        values: 0+0x10
    alert_rule_test:
      - alertname: LockmonMetricsStale
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, file: /var/lib/x/lockmon.prom}
            exp_annotations:
              summary: >-
                lockmon's metrics on a have not been updated for 5 minutes.
                Check "journalctl -u lockmon-metrics" on that host.

  - name: stopped, running, and never installed
    interval: 1m
    input_series:
      - series: up{instance="a",job="node"}
        values: 1+0x40
      - series: lockmon_capture_duration_seconds{instance="a",job="node"}
        values: 0 60 120 stale
      - series: up{instance="b",job="node"}
        values: 1+0x40
      - series: lockmon_capture_duration_seconds{instance="b",job="node"}
        values: 0+60x40
      - series: up{instance="c",job="node"}
        values: 1+0x40
    alert_rule_test:
      - alertname: LockmonStopped
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, job: node}
            exp_annotations:
              summary: lockmon has stopped on a. Run "lockmon doctor" on that host.

  - name: lost detail and filters that match nothing
    interval: 1m
    input_series:
      - series: lockmon_wait_seconds_total{instance="a",lock="mmap_lock",type="mutex"}
        values: 0+60x40
      - series: lockmon_detail_lost_seconds_total{instance="a"}
        values: 0+12x40
      - series: lockmon_wait_seconds_total{instance="b",lock="mmap_lock",type="mutex"}
        values: 0+60x40
      - series: lockmon_detail_lost_seconds_total{instance="b"}
        values: 0+3x40
      - series: lockmon_filter_unmatched{instance="a",filter="cgroup"}
        values: 1x40
      - series: lockmon_filter_unmatched{instance="b",filter="cgroup"}
        values: 1x5 0x35
    alert_rule_test:
      - alertname: LockmonLosingDetail
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: info, instance: a}
            exp_annotations:
              summary: >-
                lockmon on a has no room for the callers or cgroups of over 10% of
                the time in lock waits. Give its capture more rows with -M.
      - alertname: LockmonFilterUnmatched
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, filter: cgroup}
            exp_annotations:
              summary: >-
                lockmon's filter on a names a cgroup that is not there.
                Run "lockmon status" on that host.
