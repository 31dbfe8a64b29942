clusters:
- name: ""
  cluster: {server: "https://a.test"}
- name: no-scheme
  cluster:
    server: a.test # want error kubeconfig/invalid-address "no scheme"
- name: words
  cluster:
    server: see the wiki # want error kubeconfig/invalid-address "not a URL"
- name: password
  cluster:
    server: https://me:s3cret@a.test # want warning kubeconfig/invalid-address
- name: ftp
  cluster:
    server: ftp://me:s3cret@a.test # want error kubeconfig/invalid-address
- name: plain
  cluster:
    server: http://a.test:6443 # want warning kubeconfig/plain-http
- name: capital
  cluster: # want error kubeconfig/missing-field "cluster.server"
    Server: https://a.test # want warning kubeconfig/unknown-field
- name: addresses
  cluster:
    server: https://a.test
    proxy-url: me:s3cret@p:3128 # want error kubeconfig/invalid-address
    tls-server-name: a:443 # want error kubeconfig/invalid-address
- name: unverified
  cluster:
    server: https://a.test
    insecure-skip-tls-verify: true # want error kubeconfig/conflicting-fields
    certificate-authority: ca
- name: verified
  cluster: {server: "https://a.test", insecure-skip-tls-verify: false, certificate-authority: ca}
- name: home
  cluster:
    server: https://a.test
    certificate-authority: ~/ca.crt # want error kubeconfig/invalid-path
- name: viewed
  cluster:
    server: https://a.test
    certificate-authority-data: DATA+OMITTED # want error kubeconfig/redacted-value
- name: both
  cluster:
    server: https://a.test
    certificate-authority: ca # want error kubeconfig/conflicting-fields
    certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSDVNSUdzb0FNQ0FRSUNBUUV3QlFZREsyVndNQlV4RXpBUkJnTlZCQU1UQ210MVltVnlibVYwWlhNd0lCY04KTWpBd01UQXhNREF3TURBd1doZ1BNakV5TURBeE1ERXdNREF3TURCYU1CVXhFekFSQmdOVkJBTVRDbXQxWW1WeQpibVYwWlhNd0tqQUZCZ01yWlhBRElRQ0tpT1BkZEFueGxmMVMyeTA4dWwxeXltY0p2eDJVRWh2emRJZ0J0QTl2ClhLTWZNQjB3RHdZRFZSMFRBUUgvQkFVd0F3RUIvekFLQmdOVkhRNEVBd1FCQVRBRkJnTXJaWEFEUVFDOXlicXkKNXJGTDRMM0xDSWRFMGFERWR4K2dJbjEwMVlTOUdqVENBVU8vUUVSalA0dGY0ci9GdWgrYUowOUd5WjRRZi9JVgpRYUUzNGErK3VFcktFZm9PCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
- name: no-final-line-break
  cluster:
    server: https://a.test
    certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSDVNSUdzb0FNQ0FRSUNBUUV3QlFZREsyVndNQlV4RXpBUkJnTlZCQU1UQ210MVltVnlibVYwWlhNd0lCY04KTWpBd01UQXhNREF3TURBd1doZ1BNakV5TURBeE1ERXdNREF3TURCYU1CVXhFekFSQmdOVkJBTVRDbXQxWW1WeQpibVYwWlhNd0tqQUZCZ01yWlhBRElRQ0tpT1BkZEFueGxmMVMyeTA4dWwxeXltY0p2eDJVRWh2emRJZ0J0QTl2ClhLTWZNQjB3RHdZRFZSMFRBUUgvQkFVd0F3RUIvekFLQmdOVkhRNEVBd1FCQVRBRkJnTXJaWEFEUVFDOXlicXkKNXJGTDRMM0xDSWRFMGFERWR4K2dJbjEwMVlTOUdqVENBVU8vUUVSalA0dGY0ci9GdWgrYUowOUd5WjRRZi9JVgpRYUUzNGErK3VFcktFZm9PCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0=
- name: cut
  cluster:
    server: https://a.test
    certificate-authority-data: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSDVNSUdzb0FNQ0FRSUNBUUV3QlFZREsyVndNQlV4RXpBUkJnTlZCQU1UQ210MVltVnlibVYwWlhNd0lCY04KTWpBd01UQXhNREF3TURBd1doZ1BNakV5TURBeE1ERXdNREF3TURCYU1CVXhFekFSQmdOVkJBTVRDbXQxWW1WeQpibVYwWlhNd0tqQUZCZ01yWlhBRElRQ0tpT1BkZEFueGxmMVMyeTA4dWwxeXltY0p2eDJVRWh2emRJZ0J0QTl2ClhLTWZNQjB3RHdZRFZSMFRBUUgvQkFVd0F3RUIvekFLQmdOVkhRNEVBd1FCQVRBRkJnTXJaWEFEUVFDOXlicXkKNXJGTDRMM0xDSWRFMGFERWR4K2dJbjEwMVlTOUdqVENBVU8vUUVSalA0dGY0ci9GdWgrYUowOUd5WjRRZi9JVgpRYUUzNGErK3VFcktFZm9PCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLQ== # want error input/truncated
