# Lets function-versioned call other Functions, as a step of kind Pipeline does for an XR that waits. Name it in the Function's
# spec.runtimeConfigRef. The Secret is Crossplane's own client certificate, in the namespace where Functions run.
apiVersion: pkg.crossplane.io/v1beta1
kind: DeploymentRuntimeConfig
metadata:
  name: function-versioned
spec:
  deploymentTemplate:
    spec:
      replicas: 2
      selector: {}
      template:
        spec:
          containers:
          - name: package-runtime
            args: [--tls-client-certs-dir=/tls/client]
            volumeMounts:
            - {name: tls-client-certs, mountPath: /tls/client, readOnly: true}
            resources:
              requests: {cpu: 100m, memory: 256Mi}
              limits: {memory: 512Mi}
            readinessProbe:
              tcpSocket: {port: 9443}
          volumes:
          - name: tls-client-certs
            secret:
              secretName: crossplane-tls-client
