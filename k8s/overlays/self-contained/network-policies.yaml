apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-the-services
  namespace: botfray
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: botfray}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: botfray}
      ports:
        - port: 5432
        - port: 6379
        - port: 8333
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-the-services
  namespace: botfray-workers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: botfray}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: botfray}
      ports:
        - port: 5432
        - port: 6379
        - port: 8333
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services
  namespace: botfray
spec:
  podSelector:
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: [postgres, redis, storage]}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchExpressions:
              - {key: kubernetes.io/metadata.name, operator: In, values: [botfray, botfray-workers]}
          podSelector:
            matchLabels: {app.kubernetes.io/name: botfray}
      ports:
        - port: 5432
        - port: 6379
        - port: 8333
    # KEDA, which counts the backlog.
    - from:
        - namespaceSelector:
            matchLabels: {botfray/monitoring: "true"}
      ports:
        - port: 5432
