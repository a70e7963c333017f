# Headless: the name resolves to every ready pod, and clients balance each call themselves.
apiVersion: v1
kind: Service
metadata:
  name: warpcalc
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: warpcalc
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
