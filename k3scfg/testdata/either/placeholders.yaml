cluster-cidr: ${PODS}
service-cidr: 10.42.0.0/16
node-ip: ${IP}
server: '{{ url }}'
profile: ${PROFILE}
datastore-endpoint: ${DATASTORE}
disable-apiserver: true
node-label:
node-taint: ''
