apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nodeclaims.karpenter.sh.spec.nodeclassref
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: object.?spec.?nodeClassRef.hasValue()
    name: has-reference
  - expression: oldObject == null || object.?spec.?nodeClassRef != oldObject.?spec.?nodeClassRef
    name: reference-changed
  matchConstraints:
    resourceRules:
    - apiGroups:
      - karpenter.sh
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - nodeclaims
  paramKind:
    apiVersion: refs.example.com/v1
    kind: KindRegistry
  validations:
  - expression: variables.ref.group.size() <= 253 && variables.ref.group.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$')
      && !variables.ref.group.matches(r'^v[0-9]+((alpha|beta)[0-9]+)?$')
    message: spec.nodeClassRef.group must be an API group without a version, such
      as apps, or empty for the core group (at most 253 characters)
  - expression: variables.ref.kind.size() <= 63 && variables.ref.kind.matches(r'^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$')
    message: spec.nodeClassRef.kind must be a kind in letters, digits and inner '-',
      with a letter first, such as ConfigMap (at most 63 characters)
  - expression: variables.ref.name.size() <= 253 && variables.ref.name.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
    message: spec.nodeClassRef.name must be a name in lower-case letters, digits,
      '-' and '.', with a letter or digit at each end and beside each dot (at most
      253 characters)
  - expression: variables.kind in variables.known
    message: 'spec.nodeClassRef: the kind is not registered'
    messageExpression: '''spec.nodeClassRef: '' + variables.kind + '' is not registered;
      '' + (variables.known.size() == 0 ? ''no kinds are'' : ''the known kinds are
      '' + variables.known.join('', ''))'
  - expression: variables.isNew || variables.ref.group == variables.old.group
    message: 'spec.nodeClassRef: the group is immutable'
  - expression: variables.isNew || variables.ref.kind == variables.old.kind
    message: 'spec.nodeClassRef: the kind is immutable'
  variables:
  - expression: '{''group'': string(object.?spec.?nodeClassRef.?group.orValue('''')),
      ''kind'': string(object.?spec.?nodeClassRef.?kind.orValue('''')), ''name'':
      string(object.?spec.?nodeClassRef.?name.orValue(''''))}'
    name: ref
  - expression: variables.ref.group
    name: group
  - expression: 'variables.ref.kind + (variables.group == '''' ? '''' : ''.'' + variables.group)'
    name: kind
  - expression: '[''EC2NodeClass.karpenter.k8s.aws''] + params.?spec.?kinds.orValue([]).map(k,
      k.group == '''' ? k.kind : k.kind + ''.'' + k.group)'
    name: known
  - expression: oldObject == null || !oldObject.?spec.?nodeClassRef.hasValue()
    name: isNew
  - expression: '{''group'': string(oldObject.?spec.?nodeClassRef.?group.orValue('''')),
      ''kind'': string(oldObject.?spec.?nodeClassRef.?kind.orValue('''')), ''name'':
      string(oldObject.?spec.?nodeClassRef.?name.orValue(''''))}'
    name: old
