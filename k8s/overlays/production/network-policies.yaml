# PostgreSQL, Redis, S3 and the workers' package index, anywhere but at a cloud's metadata address.
# Narrow these to your own.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-the-services
  namespace: botfray
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [169.254.0.0/16]
      ports:
        - port: 5432
        - port: 6379
        - port: 443
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-the-services
  namespace: botfray-workers
spec:
  podSelector: {}
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [169.254.0.0/16]
      ports:
        - port: 5432
        - port: 6379
        - port: 443
