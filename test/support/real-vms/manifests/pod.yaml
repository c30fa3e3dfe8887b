# It tolerates nothing, so it runs only on a worker that has lost every taint.
apiVersion: v1
kind: Pod
metadata:
  name: greeter
spec:
  restartPolicy: Never
  containers:
    - name: greeter
      image: vm.test/tools:1
      command: [cat, /greeting]
      volumeMounts:
        - { name: greeting, mountPath: /greeting }
  volumes:
    - { name: greeting, hostPath: { path: /etc/greeting, type: File } }
