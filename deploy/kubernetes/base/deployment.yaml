apiVersion: apps/v1
kind: Deployment
metadata:
  name: warpcalc
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: warpcalc
  # An extra pod would wait for ever where no GPU is spare.
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  minReadySeconds: 30 # for DNS, and then clients, to learn of a new pod
  template:
    metadata:
      labels:
        app.kubernetes.io/name: warpcalc
    spec:
      enableServiceLinks: false # they would set WARPCALC_ variables
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60 # preStop, the drain, and 15 s for the server to exit
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: warpcalc
      containers:
        - name: warpcalcd
          image: warpcalc
          env:
            - {name: WARPCALC_DEVICE, value: cuda}
            - {name: WARPCALC_HOST_MEMORY, value: 4GiB}
            - {name: WARPCALC_DRAIN_SECONDS, value: "30"}
            - {name: WARPCALC_MAX_CONNECTION_SECONDS, value: "60"}
            - {name: WARPCALC_LOG_FORMAT, value: json}
            - {name: WARPCALC_TLS_CERT, value: /etc/warpcalc/tls/tls.crt}
            - {name: WARPCALC_TLS_KEY, value: /etc/warpcalc/tls/tls.key}
            - {name: WARPCALC_TOKEN_FILE, value: /etc/warpcalc/tokens/tokens}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 9464}
          resources:
            requests: {cpu: "4", memory: 6Gi}
            limits: {memory: 6Gi, nvidia.com/gpu: 1}
          # A card that has no machine code in the image compiles the kernels first.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 300
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            preStop:
              sleep: {seconds: 10} # keeps serving while its address leaves the Service
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tls, mountPath: /etc/warpcalc/tls, readOnly: true}
            - {name: tokens, mountPath: /etc/warpcalc/tokens, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tls
          secret: {secretName: warpcalc-tls, defaultMode: 0440}
        - name: tokens
          secret: {secretName: warpcalc-tokens, defaultMode: 0440}
        - name: tmp
          emptyDir: {sizeLimit: 2Gi}
