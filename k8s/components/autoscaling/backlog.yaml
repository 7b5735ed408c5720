apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
  namespace: botfray-workers
spec:
  scaleTargetRef: {name: worker}
  # Ladder matches are queued only for workers that are online, so none would never become one.
  minReplicaCount: 1
  maxReplicaCount: 20
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleDown: {stabilizationWindowSeconds: 300}
  triggers:
    # Not Redis: its messages only wake workers, and say nothing of running matches.
    - type: postgresql
      authenticationRef: {name: database}
      metadata:
        # Ladder matches fill whatever slots there are, so counting them would never scale down.
        query: >-
          SELECT count(*) FROM arena_match
          WHERE status IN ('queued', 'running') AND kind <> 'ladder'
          AND (status = 'running' OR NOT is_paused)
        # For each worker: its slots.
        targetQueryValue: "2"
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: database
  namespace: botfray-workers
spec:
  secretTargetRef:
    - {parameter: connection, name: botfray, key: DATABASE_URL}
