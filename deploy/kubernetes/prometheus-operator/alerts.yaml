# The spec is deploy/prometheus/alerts.yml, indented. A test keeps the two alike.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: warpcalc
spec:
  groups:
    - name: warpcalc
      rules:
        # A device fault ends the process before the next scrape, so it shows as a restart, or as a
        # GPU server that does not come back as one.
        - alert: WarpcalcDeviceLost
          expr: |
            group by (job, instance) (
              last_over_time(warpcalc_build_info{job="warpcalc", device!="cpu"}[1d])
            )
            and on (instance) up{job="warpcalc"}
            unless on (instance) warpcalc_build_info{job="warpcalc", device!="cpu"}
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.instance }} had a GPU, and is now down or computing on the CPU"
            description: >-
              Look in its log for "the device was lost" or "no usable GPU", and in dmesg for Xid
              errors. If nvidia-smi does not list the card, drain the host and reboot it.

        - alert: WarpcalcDown
          expr: |
            up{job="warpcalc"} == 0
            unless on (instance)
              last_over_time(warpcalc_build_info{job="warpcalc", device!="cpu"}[1d])
          for: 2m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.instance }} does not answer"
            description: >-
              The last line of its log says why it stopped; exit status 2 means a bad setting. If it
              is running, check that Prometheus can reach its --http-listen.

        - alert: WarpcalcMissing
          expr: absent(up{job="warpcalc"})
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Prometheus knows of no server
            description: >-
              Check that pods are scheduled, since each needs a free GPU, and that the scrape job is
              named warpcalc.

        - alert: WarpcalcRestarted
          expr: changes(process_start_time_seconds{job="warpcalc"}[15m]) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} has restarted"
            description: >-
              Unless that was planned, read the end of the earlier log. "the device was lost" names
              the error and the kernels. No message at all suggests the out-of-memory killer: lower
              --host-memory, or raise the container's limit.

        - alert: WarpcalcCrashLooping
          expr: changes(process_start_time_seconds{job="warpcalc"}[30m]) >= 3
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.instance }} has restarted {{ $value }} times in half an hour"
            description: >-
              On one host alone, suspect the card and take it out of service. On several, suspect a
              request: the log names the kernels, and the id and client of each call that was running.

        - alert: WarpcalcSaturated
          expr: avg_over_time(warpcalc_queued_work_seconds{job="warpcalc"}[5m]) > 10
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} has {{ $value | humanizeDuration }} of work waiting"
            description: >-
              If all servers are busy, add one. If others are idle, have clients use round_robin and
              set --max-connection-seconds. One very long job also looks like this.

        - alert: WarpcalcRefusingCalls
          expr: |
            sum by (job, instance) (
              rate(warpcalc_requests_total{job="warpcalc", code=~"UNAVAILABLE|DEADLINE_EXCEEDED"}[5m])
            )
            / sum by (job, instance) (rate(warpcalc_requests_total{job="warpcalc"}[5m])) > 0.05
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} refuses or is late for {{ $value | humanizePercentage }} of calls"
            description: >-
              The clients' errors name the limit. With much queued work, add servers; with request
              memory near its limit, raise --host-memory; with neither, deadlines are too short. The
              dashboard shows who is refused, and who is using the device.

        - alert: WarpcalcRefusingConnections
          expr: increase(warpcalc_connections_refused_total{job="warpcalc"}[5m]) > 0
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} has reached its limit on connections"
            description: >-
              Its log has the addresses that were refused. Look for a program that opens a client
              for each call, or add servers. A small --host-memory or limit on open files lowers the limit.

        - alert: WarpcalcErrors
          expr: |
            sum by (job, instance) (
              rate(warpcalc_requests_total{job="warpcalc", code=~"INTERNAL|UNKNOWN|DATA_LOSS"}[5m])
            )
            / sum by (job, instance) (rate(warpcalc_requests_total{job="warpcalc"}[5m])) > 0.01
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: "{{ $labels.instance }} fails {{ $value | humanizePercentage }} of calls"
            description: >-
              These are the server's faults, not bad input. Read its log and the clients' errors,
              check the card's free memory, and restart it.

        - alert: WarpcalcDevicePoolFull
          expr: |
            avg_over_time(warpcalc_device_memory_bytes{job="warpcalc", state="in_use"}[5m])
            / ignoring (state) warpcalc_device_memory_bytes{job="warpcalc", state="limit"} > 0.9
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its device pool"
            description: >-
              Work waits for memory, or runs in smaller slices. Raise --device-memory if the card
              has room.

        - alert: WarpcalcCardMemoryLow
          expr: |
            warpcalc_device_memory_bytes{job="warpcalc", state="free"}
            / ignoring (state) warpcalc_device_memory_bytes{job="warpcalc", state="total"} < 0.05
            and on (instance) warpcalc_build_info{job="warpcalc", device!="cpu"}
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The card of {{ $labels.instance }} has {{ $value | humanizePercentage }} of its memory free"
            description: >-
              The pool may be unable to grow to its limit. Look for other processes with nvidia-smi
              and move them, or lower --device-memory.

        # Heavy clients are refused from seven eighths of the limit.
        - alert: WarpcalcRequestMemoryFull
          expr: |
            avg_over_time(warpcalc_request_memory_bytes{job="warpcalc", state="in_use"}[5m])
            / ignoring (state) warpcalc_request_memory_bytes{job="warpcalc", state="limit"} > 0.75
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its memory for requests"
            description: >-
              Large requests will be told to retry. Raise --host-memory, and the container's limit
              with it, or have clients keep fewer calls in flight.
