apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nodeclaims.karpenter.sh.spec.nodeclassref
spec:
  paramRef:
    name: nodeclasses
    parameterNotFoundAction: Deny
  policyName: nodeclaims.karpenter.sh.spec.nodeclassref
  validationActions:
  - Deny
