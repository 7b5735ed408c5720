apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
  namespace: botfray
spec:
  serviceName: postgres
  selector:
    matchLabels: {app.kubernetes.io/component: postgres}
  template:
    metadata:
      labels: {app.kubernetes.io/component: postgres}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: postgres
          image: postgres:17
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          # Each worker takes a few for each slot, and the site one for each request.
          args: [-c, max_connections=300]
          env:
            - {name: POSTGRES_USER, value: botfray}
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: botfray, key: POSTGRES_PASSWORD}
            # Below the volume's root, which is not its user's own.
            - {name: PGDATA, value: /var/lib/postgresql/data/botfray}
          ports:
            - {name: postgres, containerPort: 5432}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          readinessProbe:
            exec:
              command: [pg_isready, --host, 127.0.0.1, --username, botfray]
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /var/run/postgresql}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: socket, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
  namespace: botfray
spec:
  selector: {app.kubernetes.io/component: postgres}
  ports:
    - {name: postgres, port: 5432, targetPort: postgres}
