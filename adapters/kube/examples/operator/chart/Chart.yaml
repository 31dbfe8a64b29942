apiVersion: v2
name: example-operator
description: An operator that survives bad configuration
version: 0.1.0
