apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  namespace: botfray
spec:
  # On a first install, the database and the storage may take minutes to start.
  backoffLimit: 10
  # A Job cannot be changed, so it must be gone before the next release is applied.
  ttlSecondsAfterFinished: 600
  template:
    metadata:
      labels: {app.kubernetes.io/name: botfray, app.kubernetes.io/component: migrate}
    spec:
      restartPolicy: Never
      containers:
        - name: botfray
          image: botfray-site
          args: [manage, prepare]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
