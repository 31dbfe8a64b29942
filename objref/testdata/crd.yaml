apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kindregistries.refs.example.com
spec:
  group: refs.example.com
  names:
    kind: KindRegistry
    plural: kindregistries
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              kinds:
                description: The kinds that references may have. Each provider applies
                  its own entries.
                items:
                  properties:
                    group:
                      description: Must be an API group without a version, such as
                        apps, or empty for the core group.
                      maxLength: 253
                      not:
                        pattern: ^v[0-9]+((alpha|beta)[0-9]+)?$
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$
                      type: string
                    kind:
                      description: Must be a kind in letters, digits and inner '-',
                        with a letter first, such as ConfigMap.
                      maxLength: 63
                      pattern: ^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                  required:
                  - group
                  - kind
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - group
                - kind
                x-kubernetes-list-type: map
            type: object
        type: object
    served: true
    storage: true
