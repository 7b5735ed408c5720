apiVersion: apps/v1
kind: Deployment
metadata:
  name: beat
  namespace: botfray
spec:
  # Two at once, as in a rolling update, are safe.
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: beat}
  template:
    metadata:
      labels: {app.kubernetes.io/name: botfray, app.kubernetes.io/component: beat}
    spec:
      containers:
        - name: botfray
          image: botfray-site
          args: [beat]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          startupProbe:
            exec:
              command: [botfray-server, alive, beat]
            periodSeconds: 5
            timeoutSeconds: 20
            failureThreshold: 36
          livenessProbe:
            exec:
              command: [botfray-server, alive, beat]
            periodSeconds: 60
            timeoutSeconds: 20
