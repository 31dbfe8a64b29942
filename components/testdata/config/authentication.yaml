apiVersion: apiserver.config.k8s.io/v1
kind: AuthenticationConfiguration
jwt:
- issuer:
    url: http://login.example.com # want error components/field-value "https"
    audiences: [a, b] # want error components/missing-field "MatchAny"
    certificateAuthority: /etc/kubernetes/pki/ca.crt # want error components/field-value "PEM"
  claimMappings:
    username:
      claim: email # want error components/missing-field "prefix"
- issuer: {url: "https://login.example.com", audiences: [a]}
  claimMappings:
    username:
      expression: claims.email # want error components/missing-field "email_verified"
    extra:
    - {key: team, valueExpression: claims.team} # want error components/field-value
anonymous:
  conditions: [{path: /livez}] # want error components/missing-field "enabled"
