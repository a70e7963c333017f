# promtool test rules alerts_test.yml
# Each case lists all the alerts that fire, so the instances left out must stay quiet.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a lost device, or a server that is down
    interval: 1m
    input_series:
      - {series: 'up{job="warpcalc", instance="dead"}', values: 1x4 0x20}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="dead", device="cuda:0"}', values: 1x4 stale}
      - {series: 'up{job="warpcalc", instance="fell-back"}', values: 1x25}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="fell-back", device="cuda:0"}', values: 1x4 stale}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="fell-back", device="cpu"}', values: _x5 1x20}
      - {series: 'up{job="warpcalc", instance="upgraded"}', values: 1x4 0 1x20}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="upgraded", device="cuda:0", version="1"}', values: 1x4 stale}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="upgraded", device="cuda:0", version="2"}', values: _x6 1x20}
      - {series: 'up{job="warpcalc", instance="scaled-in"}', values: 1x4 stale}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="scaled-in", device="cuda:0"}', values: 1x4 stale}
      - {series: 'up{job="warpcalc", instance="never-started"}', values: 0x25}
      - {series: 'up{job="other", instance="other"}', values: 0x25}
    promql_expr_test:
      - expr: &firing count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="WarpcalcDeviceLost", instance="dead"}', value: 1}
          - {labels: '{alertname="WarpcalcDeviceLost", instance="fell-back"}', value: 1}
          - {labels: '{alertname="WarpcalcDown", instance="never-started"}', value: 1}

  - name: no server at all
    interval: 1m
    input_series:
      - {series: 'up{job="warpcalc", instance="a"}', values: 1x4 stale}
      - {series: 'up{job="other", instance="other"}', values: 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 8m, exp_samples: []}
      - expr: *firing
        eval_time: 11m
        exp_samples: [{labels: '{alertname="WarpcalcMissing"}', value: 1}]

  - name: restarts
    interval: 1m
    input_series:
      - &up {series: 'up{job="warpcalc", instance="any"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="warpcalc", instance="steady"}', values: 1x60}
      - {series: 'process_start_time_seconds{job="warpcalc", instance="once"}', values: 1x4 stale 300x55}
      - {series: 'process_start_time_seconds{job="warpcalc", instance="thrice"}', values: 1 60 120 180x57}
      - {series: 'process_start_time_seconds{job="other", instance="other"}', values: 0+60x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="WarpcalcRestarted", instance="once"}', value: 1}
          - {labels: '{alertname="WarpcalcRestarted", instance="thrice"}', value: 1}
          - {labels: '{alertname="WarpcalcCrashLooping", instance="thrice"}', value: 1}
      - {expr: *firing, eval_time: 40m, exp_samples: []}

  - name: saturation
    interval: 1m
    input_series:
      - *up
      - {series: 'warpcalc_queued_work_seconds{job="warpcalc", instance="behind"}', values: 15x30}
      - {series: 'warpcalc_queued_work_seconds{job="warpcalc", instance="busy"}', values: 8x30}
      - {series: 'warpcalc_queued_work_seconds{job="warpcalc", instance="burst"}', values: 0x12 100 0x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples: [{labels: '{alertname="WarpcalcSaturated", instance="behind"}', value: 1}]

  - name: refusals and errors, but not bad input
    interval: 1m
    input_series:
      - *up
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="full", code="OK"}', values: 0+94x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="full", code="UNAVAILABLE"}', values: 0+3x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="full", code="DEADLINE_EXCEEDED"}', values: 0+3x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="faulty", code="OK"}', values: 0+98x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="faulty", code="INTERNAL"}', values: 0+2x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="sound", code="INVALID_ARGUMENT"}', values: 0+959x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="sound", code="UNAVAILABLE"}', values: 0+40x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="sound", code="INTERNAL"}', values: 0+1x30}
      - {series: 'warpcalc_requests_total{job="warpcalc", instance="idle", code="INTERNAL"}', values: 5x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="WarpcalcRefusingCalls", instance="full"}', value: 1}
          - {labels: '{alertname="WarpcalcErrors", instance="faulty"}', value: 1}

  - name: connections
    interval: 1m
    input_series:
      - *up
      - {series: 'warpcalc_connections_refused_total{job="warpcalc", instance="crowded"}', values: 0x9 3x20}
      - {series: 'warpcalc_connections_refused_total{job="warpcalc", instance="calm"}', values: 7x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="WarpcalcRefusingConnections", instance="crowded"}', value: 1}
      - {expr: *firing, eval_time: 20m, exp_samples: []}

  - name: memory pressure
    interval: 1m
    input_series:
      - *up
      - {series: 'warpcalc_build_info{job="warpcalc", instance="tight", device="cuda:0"}', values: 1x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="tight", state="in_use"}', values: 95x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="tight", state="limit"}', values: 100x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="tight", state="free"}', values: 40x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="tight", state="total"}', values: 1000x30}
      - {series: 'warpcalc_request_memory_bytes{job="warpcalc", instance="tight", state="in_use"}', values: 80x30}
      - {series: 'warpcalc_request_memory_bytes{job="warpcalc", instance="tight", state="limit"}', values: 100x30}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="roomy", device="cuda:0"}', values: 1x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="roomy", state="in_use"}', values: 85x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="roomy", state="limit"}', values: 100x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="roomy", state="free"}', values: 60x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="roomy", state="total"}', values: 1000x30}
      - {series: 'warpcalc_request_memory_bytes{job="warpcalc", instance="roomy", state="in_use"}', values: 70x30}
      - {series: 'warpcalc_request_memory_bytes{job="warpcalc", instance="roomy", state="limit"}', values: 100x30}
      - {series: 'warpcalc_build_info{job="warpcalc", instance="no-card", device="cpu"}', values: 1x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="no-card", state="free"}', values: 10x30}
      - {series: 'warpcalc_device_memory_bytes{job="warpcalc", instance="no-card", state="total"}', values: 1000x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="WarpcalcDevicePoolFull", instance="tight"}', value: 1}
          - {labels: '{alertname="WarpcalcCardMemoryLow", instance="tight"}', value: 1}
          - {labels: '{alertname="WarpcalcRequestMemoryFull", instance="tight"}', value: 1}
