apiVersion: tutorial.example.org/v1
kind: Site
metadata: {name: preview, namespace: default, labels: {stage: dev}}
spec: {host: preview.example.org, domain: preview.example.net}
---
apiVersion: tutorial.example.org/v1
kind: Site
metadata: {name: search, namespace: default}
spec: {host: search.example.org}
---
apiVersion: tutorial.example.org/v1
kind: Site
metadata: {name: orders, namespace: default}
spec: {host: orders.example.org}
