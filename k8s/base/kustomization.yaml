# Botfray's roles, with no database, broker or storage. Apply one of ../overlays.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespaces.yaml
  - migrate.yaml
  - web.yaml
  - worker.yaml
  - beat.yaml
  - gateway.yaml
  - ingress.yaml
  - network-policies.yaml

# A pod can read only its own namespace's, so there are two.
configMapGenerator:
  - {name: settings, namespace: botfray, envs: [settings.env]}
  - {name: settings, namespace: botfray-workers, envs: [settings.env]}

patches:
  - path: every-role.yaml
    target: {kind: Deployment|Job}
  - path: after-migration.yaml
    target: {kind: Deployment}
