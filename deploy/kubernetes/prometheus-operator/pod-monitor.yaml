apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: warpcalc
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: warpcalc
  jobLabel: app.kubernetes.io/name # gives job="warpcalc", which the alerts and the dashboard select
  podMetricsEndpoints:
    - port: http
      interval: 15s
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance}
