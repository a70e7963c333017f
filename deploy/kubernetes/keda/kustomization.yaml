apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [scaled-object.yaml]
# An apply asks for the most pods, and KEDA then takes away those that it does not need. A smaller
# count would cut a busy fleet down, and taking the count out would reset it to one pod.
replacements:
  - source: {kind: ScaledObject, name: warpcalc, fieldPath: spec.maxReplicaCount}
    targets:
      - select: {kind: Deployment, name: warpcalc}
        fieldPaths: [spec.replicas]
