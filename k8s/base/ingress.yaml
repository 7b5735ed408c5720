# One name for the site and the gateway, through the cluster's default ingress class.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: botfray
  namespace: botfray
spec:
  tls:
    - hosts: [bots.example.org]
      secretName: botfray-tls
  rules:
    - host: bots.example.org
      http:
        paths:
          - path: /botfray.v1.BotService
            pathType: Prefix
            backend:
              service: {name: gateway, port: {name: grpc}}
          - path: /
            pathType: Prefix
            backend:
              service: {name: web, port: {name: http}}
