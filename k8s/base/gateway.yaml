apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  namespace: botfray
spec:
  # Never two: a bot's stream can be resumed only where it began. So it has no disruption budget,
  # which would block every drain of its node.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: gateway}
  template:
    metadata:
      labels: {app.kubernetes.io/name: botfray, app.kubernetes.io/component: gateway}
    spec:
      containers:
        - name: botfray
          image: botfray-site
          args: [gateway, --host, 0.0.0.0, --port, "50051", --relay-host, $(POD_IP), --relay-port, "50052"]
          env:
            - name: POD_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: relay, containerPort: 50052}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          startupProbe:
            exec:
              command: [botfray-server, alive, gateway]
            periodSeconds: 5
            timeoutSeconds: 20
            failureThreshold: 36
          livenessProbe:
            exec:
              command: [botfray-server, alive, gateway]
            periodSeconds: 60
            timeoutSeconds: 20
          readinessProbe:
            tcpSocket: {port: grpc}
---
# Workers do not use it: they find the pod's own address in the database.
apiVersion: v1
kind: Service
metadata:
  name: gateway
  namespace: botfray
  annotations:
    traefik.ingress.kubernetes.io/service.serversscheme: h2c
spec:
  selector: {app.kubernetes.io/component: gateway}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c}
