# kubectl apply -k deploy/kubernetes. See docs/deploy.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: warpcalc
resources: [namespace.yaml, base]

images:
  - name: warpcalc
    newName: registry.example/warpcalc
    newTag: latest

# Servers read these only at the start. Each name gets a hash, so a change rolls the pods.
secretGenerator:
  - name: warpcalc-tls
    type: kubernetes.io/tls
    files: [secrets/tls.crt, secrets/tls.key]
  - name: warpcalc-tokens
    files: [secrets/tokens]

# components: [prometheus-operator, keda]
