# For the workload cluster, not for Slipway: the Services and the Route of examples/rollout.yaml.
# Slipway narrows the selectors and sets the weights.
#
#   oc apply -n shop -f examples/workload-cluster/rollout-app.yaml
apiVersion: v1
kind: Service
metadata:
  name: storefront-stable
spec:
  selector:
    app: storefront
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: v1
kind: Service
metadata:
  name: storefront-canary
spec:
  selector:
    app: storefront
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: route.openshift.io/v1
kind: Route
metadata:
  name: storefront
  annotations:
    # A sticky cookie would keep a client on its pod, whatever the weights say.
    haproxy.router.openshift.io/disable_cookies: "true"
    # A hung request is counted only once the router gives up on it, by default after 30s. Keep this
    # above your slowest good answer, and well below the analysis's window.
    haproxy.router.openshift.io/timeout: 3s
spec:
  to:
    kind: Service
    name: storefront-stable
    weight: 100
  port:
    targetPort: http
