# Nothing passes but what is listed. Each overlay adds the way to its database, broker and storage.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns
  namespace: botfray
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    # To anywhere, since a cluster's resolver may be a pod or the node.
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: only-dns
  namespace: botfray-workers
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    # To anywhere, since a cluster's resolver may be a pod or the node.
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
  namespace: botfray
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: web}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {botfray/ingress: "true"}
        - namespaceSelector:
            matchLabels: {botfray/monitoring: "true"}
      ports:
        - port: 8000
  egress:
    # Mail.
    - ports:
        - port: 465
        - port: 587
    # Single sign-on, over HTTPS to public addresses. Add your provider's, if that is private.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock:
            cidr: 2000::/3
      ports:
        - port: 443
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
  namespace: botfray
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: gateway}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {botfray/ingress: "true"}
      ports:
        - port: 50051
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: botfray-workers}
      ports:
        - port: 50052
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-the-relay
  namespace: botfray-workers
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: botfray}
          podSelector:
            matchLabels: {app.kubernetes.io/component: gateway}
      ports:
        - port: 50052
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: mail-and-webhooks
  namespace: botfray-workers
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/component: worker}
  policyTypes: [Egress]
  egress:
    # Mail.
    - ports:
        - port: 465
        - port: 587
    # Webhooks, over HTTPS to public addresses. Add any network that BOTFRAY_WEBHOOK_NETWORKS names.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock:
            cidr: 2000::/3
      ports:
        - port: 443
