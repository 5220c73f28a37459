# The observed resource says which kind it is.
- name: config-map
  observed: {a: {apiVersion: v1, kind: ConfigMap}}
  input: &one {resources: [{name: a, base: {kind: Thing}}]}
  want: {ready.a: READY_TRUE}
- name: secret
  observed: {a: {apiVersion: v1, kind: Secret}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: being-deleted
  observed: {a: {apiVersion: v1, kind: ConfigMap, metadata: {deletionTimestamp: "2026-03-04T05:06:07Z"}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: role
  observed: {a: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: a-providers-role
  observed: {a: {apiVersion: iam.aws.upbound.io/v1beta1, kind: Role}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: a-providers-secret
  observed: {a: {apiVersion: secretsmanager.aws.upbound.io/v1beta1, kind: Secret}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: unknown-core-kind
  observed: {a: {apiVersion: v1, kind: Thing}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: provider-config
  observed: {a: {apiVersion: helm.crossplane.io/v1beta1, kind: ProviderConfig, status: {users: 1}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: cluster-provider-config
  observed: {a: {apiVersion: aws.m.upbound.io/v1beta1, kind: ClusterProviderConfig}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: provider-config-that-says-no
  observed: {a: {apiVersion: example.org/v1, kind: ProviderConfig, status: {conditions: [{type: Ready, status: "False"}]}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: environment-config
  observed: {a: {apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: service
  observed: {a: {apiVersion: v1, kind: Service, spec: {type: ClusterIP}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: new-load-balancer
  observed: {a: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {}}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: load-balancer
  observed: {a: {apiVersion: v1, kind: Service, spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: pending-claim
  observed: {a: {apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Pending}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: bound-claim
  observed: {a: {apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Bound}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: starting-pod
  observed: {a: {apiVersion: v1, kind: Pod, status: {phase: Running, conditions: [{type: Ready, status: "False"}]}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: running-pod
  observed: {a: {apiVersion: v1, kind: Pod, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: finished-pod
  observed: {a: {apiVersion: v1, kind: Pod, status: {phase: Succeeded, conditions: [{type: Ready, status: "False"}]}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: new-deployment
  observed: {a: {apiVersion: apps/v1, kind: Deployment}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: deployment
  observed: {a: {apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2}, spec: {replicas: 2},
    status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: deployment-just-edited
  observed: {a: {apiVersion: apps/v1, kind: Deployment, metadata: {generation: 3},
    status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: deployment-with-an-old-pod
  observed: {a: {apiVersion: apps/v1, kind: Deployment, status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: unavailable-deployment
  observed: {a: {apiVersion: apps/v1, kind: Deployment, status: {replicas: 1, updatedReplicas: 1}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: deployment-scaled-to-zero
  observed: {a: {apiVersion: apps/v1, kind: Deployment, spec: {replicas: 0}, status: {observedGeneration: 1}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: stateful-set
  observed: {a: {apiVersion: apps/v1, kind: StatefulSet, status: {readyReplicas: 1, updatedReplicas: 1, currentRevision: b, updateRevision: b}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: stateful-set-in-an-update
  observed: {a: {apiVersion: apps/v1, kind: StatefulSet, status: {readyReplicas: 1, currentRevision: a, updateRevision: b}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: stateful-set-at-its-partition
  observed: {a: {apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}},
    status: {readyReplicas: 3, updatedReplicas: 1, currentRevision: a, updateRevision: b}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: stateful-set-on-delete
  observed: {a: {apiVersion: apps/v1, kind: StatefulSet, spec: {updateStrategy: {type: OnDelete}},
    status: {readyReplicas: 1, currentRevision: a, updateRevision: b}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: new-daemon-set
  observed: {a: {apiVersion: apps/v1, kind: DaemonSet, metadata: {generation: 1}, status: {desiredNumberScheduled: 0}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: daemon-set
  observed: {a: {apiVersion: apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 2, numberAvailable: 2, updatedNumberScheduled: 2}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: daemon-set-in-an-update
  observed: {a: {apiVersion: apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 2, numberAvailable: 2, updatedNumberScheduled: 1}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: running-job
  observed: {a: {apiVersion: batch/v1, kind: Job, status: {active: 1}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: failed-job
  observed: {a: {apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Failed, status: "True"}]}}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: complete-job
  observed: {a: {apiVersion: batch/v1, kind: Job, status: {conditions: [{type: Complete, status: "True"}]}}}
  input: *one
  want: {ready.a: READY_TRUE}
- name: new-crd
  observed: {a: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition}}
  input: *one
  want: {ready.a: READY_UNSPECIFIED}
- name: crd
  observed: {a: {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, status: {conditions: [{type: Established, status: "True"}]}}}
  input: *one
  want: {ready.a: READY_TRUE}
