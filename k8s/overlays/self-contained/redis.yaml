apiVersion: apps/v1
kind: Deployment
metadata:
  name: redis
  namespace: botfray
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/component: redis}
  template:
    metadata:
      labels: {app.kubernetes.io/component: redis}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.4
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Nothing is saved: the database owns every match.
          args: [redis-server, --save, "", --requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: botfray, key: REDIS_PASSWORD}
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          readinessProbe:
            tcpSocket: {port: redis}
---
apiVersion: v1
kind: Service
metadata:
  name: redis
  namespace: botfray
spec:
  selector: {app.kubernetes.io/component: redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
