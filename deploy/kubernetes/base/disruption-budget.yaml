apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: warpcalc
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # a pod with a dead card must not hold up its node's drain
  selector:
    matchLabels:
      app.kubernetes.io/name: warpcalc
