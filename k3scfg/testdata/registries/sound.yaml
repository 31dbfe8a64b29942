mirrors:
  "*":
  docker.io:
    endpoint: [https://cache.test, "registry-1.docker.io"]
    rewrite: {"^library/(.*)": "hub/$1"}
  ghcr.io:
    endpoint: ["harbor.test:8443/v2/ghcr", "http://[fd00::1]:5000"]
  own.test:
    endpoint: [https://own.test]
  quay.io:
    endpoint: [https://public.test]
configs:
  docker.io:
    tls: {ca_file: /etc/ssl/proxy.crt}
  quay.io:
    auth: {username: me, password: 123456}
  harbor.test:8443:
    tls: {cert_file: /a.crt, key_file: /a.key, insecure_skip_verify: yes}
  own.test:
    tls: {ca_file: /ca.crt}
  direct.test:
    auth: {identity_token: abc}
