apiVersion: platform.example.org/v1
kind: Network
metadata:
  name: prod
  namespace: shop
spec:
  subnets:
  - {name: web, cidr: 10.0.0.0/24, public: true}
  - {name: data, cidr: 10.0.1.0/24}
