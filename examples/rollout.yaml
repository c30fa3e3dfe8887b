# A canary release on OpenShift. A new image gets 20% of the requests, and then either all of them or
# none, as the router's metrics decide. First apply workload-cluster/rollout-access.yaml and
# workload-cluster/rollout-app.yaml to the cluster, and make a kubeconfig for the ServiceAccount
# "slipway", as docs/workload-clusters.md says.
#
#   export KUBECONFIG_BASE64="$(base64 < shop.kubeconfig | tr -d '\n')"
#   export METRICS_TOKEN="$(oc create token slipway-metrics -n shop --duration=720h)"
#   export METRICS_URL="https://$(oc get route thanos-querier -n openshift-monitoring -o jsonpath='{.spec.host}')"
#   export METRICS_CA_BASE64="$(oc get configmap default-ingress-cert -n openshift-config-managed \
#     -o jsonpath='{.data.ca-bundle\.crt}' | base64 | tr -d '\n')"
#
#   IMAGE=registry.example.com/storefront:v1 slipway apply -f examples/rollout.yaml --wait
#   IMAGE=registry.example.com/storefront:v2 slipway apply -f examples/rollout.yaml
#   slipway rollout status storefront -n shop
apiVersion: v1
kind: Secret
metadata:
  name: workload-kubeconfig
  namespace: ${NAMESPACE:=shop}
data:
  kubeconfig: ${KUBECONFIG_BASE64}
---
# A Rollout acts on the WorkloadCluster named "default", unless it is annotated with another.
apiVersion: slipway.dev/v1alpha1
kind: WorkloadCluster
metadata:
  name: default
  namespace: ${NAMESPACE:=shop}
spec:
  kubeconfigSecretRef:
    name: workload-kubeconfig
  # Slipway is outside the cluster, where .svc names mean nothing.
  addresses:
    - from: https://thanos-querier.openshift-monitoring.svc:9091
      to: ${METRICS_URL}
      caBundle: ${METRICS_CA_BASE64}
---
# The whole value of the header: Slipway adds no prefix. Replace it before the token expires.
apiVersion: v1
kind: Secret
metadata:
  name: metrics-token
  namespace: ${NAMESPACE:=shop}
stringData:
  authorization: Bearer ${METRICS_TOKEN}
---
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: success-rate
  namespace: ${NAMESPACE:=shop}
spec:
  args:
    - name: namespace
    - name: service
    # At least four of Prometheus's scrapes, which on OpenShift are 30s apart.
    - name: window
    - name: interval
    - name: count
    - name: min-requests
      value: "20"
    - name: authorization
      valueFrom:
        secretKeyRef:
          name: metrics-token
          key: authorization
  metrics:
    - name: successRate
      # So that the first window holds this canary's requests, and not the previous one's.
      initialDelay: "{{args.window}}"
      interval: "{{args.interval}}"
      count: "{{args.count}}"
      # With too few requests the result is empty and neither condition holds. That is inconclusive,
      # and pauses the release for a person to decide.
      successCondition: len(result) > 0 && result[0] >= 0.95
      failureCondition: len(result) > 0 && result[0] < 0.95
      provider:
        prometheus:
          address: https://thanos-querier.openshift-monitoring.svc:9091
          headers:
            - key: Authorization
              value: "{{args.authorization}}"
          # Only the haproxy_server_* series tell the canary from the stable pods. A refused or hung
          # request has no response there, so it is added from the two error counters. Without
          # "or vector(0)", one absent series would empty the whole sum.
          query: |
            (sum(increase(haproxy_server_http_responses_total{exported_namespace="{{args.namespace}}",exported_service="{{args.service}}",code=~"[1-4]xx"}[{{args.window}}])) or vector(0))
            / (
                (sum(increase(haproxy_server_http_responses_total{exported_namespace="{{args.namespace}}",exported_service="{{args.service}}"}[{{args.window}}])) or vector(0))
              + (sum(increase(haproxy_server_connection_errors_total{exported_namespace="{{args.namespace}}",exported_service="{{args.service}}"}[{{args.window}}])) or vector(0))
              + (sum(increase(haproxy_server_response_errors_total{exported_namespace="{{args.namespace}}",exported_service="{{args.service}}"}[{{args.window}}])) or vector(0))
              >= {{args.min-requests}}
            )
---
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata:
  name: storefront
  namespace: ${NAMESPACE:=shop}
spec:
  replicas: 5
  selector:
    matchLabels:
      app: storefront
  template:
    metadata:
      labels:
        app: storefront
    spec:
      containers:
        - name: storefront
          # apply names each variable that it replaces in a pod, in case one was meant for a shell.
          image: ${IMAGE}
          ports:
            - name: http
              containerPort: 8080
          readinessProbe:
            tcpSocket:
              port: http
  strategy:
    canary:
      stableService: storefront-stable
      canaryService: storefront-canary
      trafficRouting:
        plugins:
          argoproj-labs/openshift:
            routes:
              - storefront
      # After the last step, the new version gets all the requests.
      steps:
        - setWeight: 20
        - analysis:
            templates:
              - templateName: success-rate
            args:
              - name: namespace
                valueFrom:
                  fieldRef:
                    fieldPath: metadata.namespace
              - name: service
                value: storefront-canary
              - name: window
                value: ${ANALYSIS_WINDOW:=2m}
              - name: interval
                value: ${ANALYSIS_INTERVAL:=30s}
              - name: count
                value: "${ANALYSIS_COUNT:=5}"
