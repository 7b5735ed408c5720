# Merged into every Deployment. A new pod waits for the migration job, and the old ones serve on.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: after-migration
spec:
  template:
    spec:
      initContainers:
        - name: after-migration
          image: botfray-site
          # It fails while a migration is unapplied, and the kubelet tries it again.
          args: [manage, migrate, --check]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: botfray}
          resources:
            requests: {cpu: 50m, memory: 192Mi}
            limits: {memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
