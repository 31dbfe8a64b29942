apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: agents.operator.example.com
spec:
  group: operator.example.com
  scope: Namespaced
  names: {kind: Agent, plural: agents}
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: Heartbeat, type: string, jsonPath: .status.timeouts.heartbeatInterval}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                zones:
                  type: array
                  items:
                    type: object
                    required: [name, servers]
                    properties:
                      name: {type: string, minLength: 1}
                      servers: {type: array, minItems: 1, items: {type: string}}
            status:
              type: object
              properties:
                timeouts:
                  description: The timeouts in effect.
                  type: object
                  additionalProperties: {type: string}
                conditions:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type: {type: string}
                      status: {type: string, enum: ["True", "False", "Unknown"]}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: {type: integer, format: int64}
