apiVersion: v1
kind: Namespace
metadata:
  name: botfray
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# Workers have one of their own, since no level below `privileged` lets bubblewrap start.
apiVersion: v1
kind: Namespace
metadata:
  name: botfray-workers
  labels:
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/audit: restricted
