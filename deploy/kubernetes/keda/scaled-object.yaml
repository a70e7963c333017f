apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: warpcalc
spec:
  scaleTargetRef: {name: warpcalc}
  minReplicaCount: 2 # never 0: only a running server can report queued work
  maxReplicaCount: 8
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        # A running job does not move to a new pod, so its queue would ask for all of them at once.
        scaleUp:
          policies: [{type: Pods, value: 2, periodSeconds: 120}]
        scaleDown:
          stabilizationWindowSeconds: 600
  # Each threshold is for one pod, and the trigger that wants more pods wins.
  triggers:
    - type: prometheus
      name: queued-work
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        query: sum(avg_over_time(warpcalc_queued_work_seconds{job="warpcalc"}[1m]))
        threshold: "2"
    # A fleet that just keeps up has no queue. This stops it from shrinking.
    - type: prometheus
      name: busy-devices
      metadata:
        serverAddress: http://prometheus-operated.monitoring.svc:9090
        query: sum(rate(warpcalc_device_busy_seconds_total{job="warpcalc"}[2m]))
        threshold: "0.7"
