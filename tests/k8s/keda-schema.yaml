# Not KEDA's own definitions: only the fields that Botfray uses, written from KEDA 2.16's
# "ScaledObject specification" and its page on the PostgreSQL scaler.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: scaledobjects.keda.sh
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: ScaledObject, plural: scaledobjects}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [scaleTargetRef, triggers]
              properties:
                scaleTargetRef: &reference
                  type: object
                  required: [name]
                  properties:
                    name: {type: string}
                minReplicaCount: {type: integer}
                maxReplicaCount: {type: integer}
                advanced:
                  type: object
                  properties:
                    horizontalPodAutoscalerConfig:
                      type: object
                      properties:
                        behavior:
                          type: object
                          properties:
                            scaleDown:
                              type: object
                              properties:
                                stabilizationWindowSeconds: {type: integer}
                triggers:
                  type: array
                  items:
                    type: object
                    required: [type, metadata]
                    properties:
                      type: {type: string, enum: [postgresql]}
                      authenticationRef: *reference
                      metadata:
                        type: object
                        required: [query, targetQueryValue]
                        properties:
                          query: {type: string}
                          targetQueryValue: {type: string}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: triggerauthentications.keda.sh
spec:
  group: keda.sh
  scope: Namespaced
  names: {kind: TriggerAuthentication, plural: triggerauthentications}
  versions:
    - name: v1alpha1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              properties:
                secretTargetRef:
                  type: array
                  items:
                    type: object
                    required: [parameter, name, key]
                    properties:
                      parameter: {type: string, enum: [connection]}
                      name: {type: string}
                      key: {type: string}
