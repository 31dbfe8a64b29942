apiVersion: v2
name: dns
version: 0.1.0
