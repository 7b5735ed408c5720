apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
  namespace: botfray-workers
spec:
  # No replicas here, or each apply would undo the autoscaler's choice.
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: botfray, app.kubernetes.io/component: worker}
    spec:
      terminationGracePeriodSeconds: 300
      # Kubernetes unmasks /proc only in a pod with a user namespace of its own.
      hostUsers: false
      containers:
        - name: botfray
          image: botfray-worker
          args: [worker, --slots, "2"]
          # What bubblewrap needs. docs/kubernetes.md gives the reason for each.
          securityContext:
            seccompProfile: {type: Unconfined}
            appArmorProfile: {type: Unconfined}
            procMount: Unmasked
          resources:
            # A core for each slot. No CPU limit: throttling would keep the referee waiting.
            # The disk holds its caches of bots and of libraries, and an installation for each slot.
            requests: {cpu: "2", memory: 3Gi, ephemeral-storage: 10Gi}
            # Two matches of four bots and two people's of three, each bot with the 1,024 MB that an
            # organiser may allow, and the worker itself.
            limits: {memory: 16Gi}
          startupProbe:
            exec:
              command: [botfray-server, alive, worker]
            periodSeconds: 5
            timeoutSeconds: 20
            failureThreshold: 36
          livenessProbe:
            exec:
              command: [botfray-server, alive, worker]
            periodSeconds: 60
            timeoutSeconds: 20
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: worker
  namespace: botfray-workers
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/component: worker}
