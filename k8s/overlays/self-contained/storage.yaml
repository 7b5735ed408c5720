apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: storage
  namespace: botfray
spec:
  serviceName: storage
  selector:
    matchLabels: {app.kubernetes.io/component: storage}
  template:
    metadata:
      labels: {app.kubernetes.io/component: storage}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: storage
          image: chrislusf/seaweedfs:4.18
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          command: [weed]
          # The master, volume and filer ask for no password, so they stay on the pod's loopback.
          args:
            - server
            - -dir=/data
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=1024
            - -volume.max=0
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port=8333
            - -s3.port.iceberg=0
          env:
            - name: AWS_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef: {name: botfray, key: AWS_ACCESS_KEY_ID}
            - name: AWS_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef: {name: botfray, key: AWS_SECRET_ACCESS_KEY}
          ports:
            - {name: s3, containerPort: 8333}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          readinessProbe:
            httpGet: {path: /healthz, port: s3}
            timeoutSeconds: 5
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: storage
  namespace: botfray
spec:
  selector: {app.kubernetes.io/component: storage}
  ports:
    - {name: s3, port: 8333, targetPort: s3}
