# For a managed PostgreSQL, Redis and S3, with workers that scale on the backlog.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - ../../base
  - network-policies.yaml

components:
  - ../../components/autoscaling

configMapGenerator:
  - {name: settings, namespace: botfray, behavior: merge, envs: [settings.env]}
  - {name: settings, namespace: botfray-workers, behavior: merge, envs: [settings.env]}

# Where you pushed the two images.
images:
  - {name: botfray-site, newName: example.org/botfray-site, newTag: 0.2.0}
  - {name: botfray-worker, newName: example.org/botfray-worker, newTag: 0.2.0}

patches:
  - target: {kind: Ingress}
    patch: |
      - {op: replace, path: /spec/rules/0/host, value: bots.example.org}
      - {op: replace, path: /spec/tls/0/hosts/0, value: bots.example.org}
  # An escape from the sandbox should find nothing else on its node.
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: worker, namespace: botfray-workers}
      spec:
        template:
          spec:
            nodeSelector: {botfray/workers: "true"}
            tolerations:
              - {key: botfray/workers, operator: Exists, effect: NoSchedule}
